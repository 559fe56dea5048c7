"""Our learners from Python, and the command as the package gives it."""

import json
import signal
import subprocess
import sys
import time
import tomllib
from pathlib import Path

import gymnasium
import numpy as np
import pytest
import torch
from gymnasium import spaces

from finwake import BadInput, Policy, evaluate, sweep, train

pytestmark = pytest.mark.usefixtures("finwake")


class Echo(gymnasium.Env):
    """Pays for repeating the number that it shows, in spaces that do not start at zero."""

    observation_space = spaces.Dict({"shown": spaces.Discrete(3, start=5)})
    action_space = spaces.Discrete(3, start=5)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.shown = 5 + self.np_random.integers(3)
        return {"shown": self.shown}, {}

    def step(self, action):
        assert action in self.action_space
        return {"shown": self.shown}, float(action == self.shown), True, False, {"is_success": action == self.shown}


def latest(folder):
    return Path(folder, "latest.safetensors").read_bytes()


def test_a_task_trains_as_the_command_trains_it(finwake):
    threads = torch.get_num_threads()
    finwake("train", "cartpole", "--steps", 1500, "--seed", 3, "--set", "learner.gamma=0.9", "--out", "command")
    Path("task.toml").write_text(finwake("new", "cartpole").stdout)
    tables = tomllib.loads(Path("task.toml").read_text())
    for number, task in enumerate(["cartpole", Path("task.toml"), tables, gymnasium.make("finwake/Cartpole-v0")]):
        train(task, steps=1500, seed=3, settings={"learner.gamma": 0.9}, out=f"python-{number}")
        assert latest(f"python-{number}") == latest("command")
    assert (
        evaluate("python-2", episodes=5)["mean_return"]
        == finwake.json("eval", "command", "--episodes", 5)["mean_return"]
    )
    assert torch.get_num_threads() == threads


def test_ppo_learns_gymnasium_s_cartpole():
    summary = train("CartPole-v1", "ppo", steps=30_000, out="run")
    env = gymnasium.make("CartPole-v1")
    policy, (observation, _), ended, steps = Policy("run", env), env.reset(seed=0), [], 0
    while not any(ended):
        observation, _, *ended, _ = env.step(policy(observation))
        steps += 1
    # Random actions last 22 steps.
    assert summary["best"]["mean_return"] > 150 and steps > 100


@pytest.mark.parametrize("given", [Echo, Echo(), gymnasium.vector.SyncVectorEnv([Echo] * 4)])
def test_an_environment_of_one_s_own_is_learned(given):
    assert train(given, "ppo", steps=6000, out="run")["best"]["success_rate"] == 1
    batch = gymnasium.vector.SyncVectorEnv([Echo] * 3)
    assert Policy("run", batch)({"shown": np.array([7, 5, 6])}).tolist() == [7, 5, 6]


def test_a_table_has_a_row_for_each_discrete_observation():
    lake = gymnasium.make("FrozenLake-v1", is_slippery=False)
    assert train(lake, "q", steps=20_000, out="run")["best"]["mean_return"] == 1


def test_a_foreign_training_resumes_to_the_same_bytes():
    options = {"learner": "sac", "envs": 2, "settings": {"learner.net_arch": [16, 16], "train.evaluations": 1}}
    train("Pendulum-v1", steps=600, out="whole", **options)
    train("Pendulum-v1", steps=300, out="parts", **options)
    assert train("Pendulum-v1", steps=600, out="parts", resume=True, **options)["resumed_from_step"] == 300
    assert latest("parts") == latest("whole")


def test_an_environment_s_exception_comes_back_as_itself():
    class Broken(Echo):
        def step(self, action):
            raise ZeroDivisionError("of its own")

    with pytest.raises(ZeroDivisionError, match="of its own"):
        train(Broken, "dqn", out="run")


def test_a_mistake_in_training_raises_the_command_s_message(finwake):
    with pytest.raises(BadInput) as refusal:
        train("cartpole", "sarsa")
    assert f"error: {refusal.value}\n" == finwake.refusal("train", "cartpole", "--learner", "sarsa")
    with pytest.raises(BadInput, match="dqn"):
        train("Pendulum-v1", "dqn")
    assert not Path("runs").exists()


def test_a_sweep_gives_the_command_s_table(finwake):
    finwake("sweep", "small.toml", "--vary", "fluid.density=1,2.5", "--set", "time.end=2", "--out", "command")
    sweep("small.toml", {"fluid.density": [1, 2.5]}, settings={"time.end": 2}, out="python")
    assert Path("python/sweep.csv").read_text() == Path("command/sweep.csv").read_text()


@pytest.mark.parametrize(
    ("words", "sign", "status"),
    [
        (["-c", "import finwake; finwake.train('CartPole-v1', steps=10**9, out='run')"], signal.SIGTERM, 3),
        (["-c", "import finwake; finwake.run('small.toml', settings={'time.end': 1e5}, out='run')"], signal.SIGINT, -2),
        (["-m", "finwake", "run", "small.toml", "--set", "time.end=1e5", "--out", "run"], signal.SIGINT, 3),
    ],
)
def test_a_signal_leaves_a_checkpoint(words, sign, status):
    process = subprocess.Popen([sys.executable, *words], stderr=subprocess.DEVNULL)
    while process.poll() is None and not any(Path("run").glob("*.toml")):
        time.sleep(0.05)
    process.send_signal(sign)
    assert process.wait(120) == status
    assert Path("run/checkpoint.bin").exists() and json.loads(Path("run/summary.json").read_text())


def test_beside_another_torch_the_environments_work_and_the_learners_say_what_they_need():
    Path("torch-2.5.0.dist-info").mkdir()
    Path("torch-2.5.0.dist-info/METADATA").write_text("Name: torch\nVersion: 2.5.0\n")
    Path("torch.py").write_text("raise SystemExit('torch was imported')")
    script = "import finwake; finwake.Env('prey').reset(); print('reset'); finwake.train('prey')"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout == "reset\n" and "there is torch==2.5.0. Run `pip install 'finwake[learn]'`" in done.stderr
