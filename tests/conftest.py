"""Runs the program that `./x test` has built, each test in a folder of its own."""

import json
import os
import signal
import subprocess
from pathlib import Path

import pytest

# The networks are tiny, and torch's spare threads would spin against the solver's.
os.environ["OMP_NUM_THREADS"] = "1"
# A shell ignores Ctrl-C in its background jobs, and the programs that the tests start would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

ROOT = Path(__file__).parent.parent
PROGRAM = ROOT / "target" / "release" / "finwake"

# A cylinder that sheds vortices, on a grid that runs in a tenth of a second.
STREET = """\
[domain]
size = [12.0, 5.0]
cell = 0.1
left = { kind = "inflow", speed = 2.0 }
right = "outflow"

[fluid]
density = 3.0
kinematic_viscosity = 0.02

[time]
end = 50.0

[[body]]
name = "cylinder"
shape = { kind = "disc", diameter = 1.0 }
position = [2.5, 2.7]

[[probe]]
name = "wake"
position = [5.5, 2.5]
"""


class Finwake:
    def __call__(self, *words, status=0):
        done = subprocess.run([PROGRAM, *map(str, words)], capture_output=True, text=True, timeout=600)
        assert done.returncode == status, done.stdout + done.stderr
        return done

    def json(self, *words, status=0):
        return json.loads(self(*words, "--json", status=status).stdout)

    def refusal(self, *words):
        return self(*words, status=2).stderr

    def start(self, *words):
        return subprocess.Popen([PROGRAM, *map(str, words)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


@pytest.fixture
def finwake(tmp_path, monkeypatch):
    """The program, in a working folder that holds `small.toml`."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{PROGRAM.parent}{os.pathsep}{os.environ['PATH']}")
    Path("small.toml").write_text(STREET)
    return Finwake()
