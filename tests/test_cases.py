"""The gallery, `--check`, and mistakes."""

import re
from pathlib import Path

import pytest

SECOND_BODY = '[2.5, 2.7]\n[[body]]\nname = "b"\nshape = { kind = "disc", diameter = 1 }\nposition = [3.2, 2.7]'
BOW_TIE = '{ kind = "outline", length = 1, points = [[0, 0], [10, 4], [10, 0], [0, 6]] }'

# What to replace, with what, the line that is then at fault, and words of the remedy.
MISTAKES = [
    ("kinematic_viscosity", "viscosty", 9, "Did you mean `kinematic_viscosity`?"),
    ("diameter", "diamter", 16, "Did you mean `diameter`?"),
    ("0.02", "-0.02", 9, "above zero"),
    ("50.0", "nan", 12, "finite"),
    ("0.1", "0,1", 3, "decimal point"),
    ("[2.5, 2.7]", "[2.5, 4.7]", 17, "outside the domain"),
    ("[2.5, 2.7]", SECOND_BODY, 21, "overlaps `cylinder`"),
    ("[2.5, 2.7]", "[2.5, 2.7]\nrepeat = { count = [2, 1], spacing = [0.9, 0] }", 17, "overlaps `cylinder_1`"),
    ("[2.5, 2.7]", "[2.5, 2.7]\nrepeat = { count = [999, 999], spacing = [2, 2] }", 18, "at most 20000"),
    ("[2.5, 2.7]", "[2.5, 2.7]\nmotion.y.speed = 0.1", 18, "through the top side at time 19"),
    ("diameter = 1.0", "diameter = 0.1", 16, "thinner than the grid resolves"),
    ('{ kind = "disc", diameter = 1.0 }', BOW_TIE, 16, "crosses itself at (6.0000, 2.4000)"),
    ("[2.5, 2.7]", '[2.5, 2.7]\ngait = { kind = "carangiform", period = 5 }', 18, "too thick to bend"),
    ('"outflow"', '"periodic"', 5, 'set left = "periodic" too'),
    ('"outflow"', '"wall"', 4, "no way out"),
    ("50.0", "50.0\nstep = 0.1", 13, "too long"),
    ("0.02", "1e-6", 9, "too high for this grid"),
    ("0.1", "0.0002", 3, "of memory"),
    ("50.0", "5e5\n[output]\nfields_every = 0.001", 14, "of disk"),
]


@pytest.mark.parametrize(("old", "new", "line", "remedy"), MISTAKES, ids=[mistake[3] for mistake in MISTAKES])
def test_a_mistake_is_refused_with_its_line_and_its_remedy(finwake, old, new, line, remedy):
    Path("small.toml").write_text(Path("small.toml").read_text().replace(old, new, 1))
    message = finwake.refusal("run", "small.toml", "--check")
    assert f"small.toml:{line}:" in message and remedy in message
    assert not Path("runs").exists()


@pytest.mark.parametrize(
    ("mistake", "advice", "key"),
    [
        ("fluid.kinematic_viscosity=0.0005", r"domain.cell to (\S+)", "domain.cell"),
        ("fluid.kinematic_viscosity=0.0005", r"viscosity to (\S+)", "fluid.kinematic_viscosity"),
        ("time.step=0.1", r"use (\S+) or less", "time.step"),
        ("body.cylinder.shape.diameter=0.33", r"domain.cell to (\S+)", "domain.cell"),
        ("domain.cell=0.22", r"such as (\S+)", "domain.cell"),
    ],
)
def test_a_case_that_takes_the_advice_is_accepted(finwake, mistake, advice, key):
    value = re.search(advice, finwake.refusal("run", "small.toml", "--set", mistake))[1]
    finwake("run", "small.toml", "--check", "--set", mistake, "--set", f"{key}={value}")


@pytest.mark.parametrize("shape", ["naca,code='0030',length=1", "ellipse,axes=[1,0.4]", "eel,length=1"])
@pytest.mark.parametrize("gait", ["carangiform", "anguilliform"])
def test_a_stout_swimmer_is_not_too_thick_to_bend(finwake, shape, gait):
    kind, sizes = shape.split(",", 1)
    changes = [f"shape={{kind='{kind}',{sizes}}}", f"gait.kind={gait}", "gait.bend=1"]
    finwake("run", "swim", "--check", *(f"--set=body.fish.{change}" for change in changes))


def test_check_gives_the_scales_and_writes_nothing(finwake):
    checked = finwake.json("run", "small.toml", "--check")
    assert not Path("runs").exists()
    assert (checked["cells"], checked["reynolds"]) == ([120, 50], pytest.approx(100))
    assert checked["mach"] == pytest.approx(2.0 * checked["time_step"] / 0.1 * 3**0.5)
    assert checked["bodies"]["cylinder"]["cells_across"] == pytest.approx(10)
    assert finwake.json("run", "small.toml")["steps"] == checked["steps"]
    assert 0.2 < sum(path.stat().st_size for path in Path("runs/small").iterdir()) / checked["disk_bytes"] < 2


def test_every_case_in_the_gallery_runs_from_the_file_that_new_prints(finwake):
    cases = finwake.json("list")["cases"]
    assert len(cases) == 7
    for name in cases:
        Path(f"{name}.toml").write_text(finwake("new", name).stdout)
        summary = finwake.json("run", f"{name}.toml", "--set", "time.end=0.02", "--set", "output.fields_every=1")
        assert summary["status"] == "done" and summary["bodies"]
