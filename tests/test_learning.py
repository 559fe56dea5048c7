"""`finwake train` and `finwake eval` as users run them, on tasks that take a moment."""

import csv
import json
import re
import signal
import statistics
import time
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from conftest import ROOT, Finwake
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

run = Finwake()
summary = run.json
SMALL = ["--set=learner.net_arch=[32]", "--set=train.evaluations=3", "--set=train.eval_episodes=4"]


def rows(path):
    with path.open() as file:
        return list(csv.DictReader(file))


def untimed(folder):
    return [row | {"seconds": None} for row in rows(folder / "episodes.csv")]


def interrupt(words, folder, how):
    """Sends a signal to a training once it has replaced its first checkpoint, and gives the exit status."""
    checkpoint, seen = folder / "checkpoint.bin", set()
    with run.start(*words, "--out", folder, "--resume") as training:
        while len(seen) < 2 and training.poll() is None:
            seen |= {checkpoint.stat().st_mtime_ns} if checkpoint.exists() else set()
            time.sleep(0.001)
        training.send_signal(how)
    return training.returncode


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """The folder of a short training, and its command."""
    folder, words = tmp_path_factory.mktemp("trained"), ["train", "cartpole", "--steps=3000", *SMALL]
    run(*words, "--out", folder)
    return folder, words


@pytest.mark.parametrize(
    "task, learner, steps, every",
    [
        ("cartpole", "dqn", 12000, 10),
        ("cartpole", "ppo", 20000, 20),
        ("pendulum", "sac", 3200, 4),
        ("prey", "dqn", 640, 8),
    ],
)
def test_a_training_that_is_killed_and_resumed_gives_the_same_episodes(tmp_path, task, learner, steps, every):
    words = ["train", task, f"--learner={learner}", f"--steps={steps}", f"--set=train.checkpoint_every={every}", *SMALL]
    words += ["--set=time.end=4", "--device=cpu"] if task == "prey" else []
    run(*words, "--out", tmp_path / "alone", "--threads=2")
    assert interrupt(words, tmp_path / "killed", signal.SIGKILL) == -signal.SIGKILL
    resumed = summary(*words, "--out", tmp_path / "killed", "--resume", "--threads=1")
    assert 0 < resumed["resumed_from_step"] < steps == resumed["steps"]
    assert untimed(tmp_path / "killed") == untimed(tmp_path / "alone")
    assert len({(tmp_path / name / "policy.safetensors").read_bytes() for name in ["alone", "killed"]}) == 1


def test_sigterm_stops_a_training_with_whole_files(tmp_path):
    words = ["train", "cartpole", "--steps=1e9", "--set=train.checkpoint_every=20", *SMALL]
    assert interrupt(words, tmp_path, signal.SIGTERM) == 3
    stopped = json.loads((tmp_path / "summary.json").read_text())
    assert not stopped["finished"] and stopped["episodes"] == len(rows(tmp_path / "episodes.csv"))
    assert summary("eval", tmp_path, "--episodes=2")["episodes"] == 2


@pytest.mark.parametrize(
    "damage, extra, cause",
    [
        (lambda data: data[: len(data) // 2], [], "cut off"),
        (lambda data: b"", [], "corrupt"),
        (lambda data: data[:5000] + bytes([data[5000] ^ 1]) + data[5001:], [], "corrupt"),
        (lambda data: data, ["--learner=ppo"], "learner.name"),
        (lambda data: data, ["--set=learner.gamma=0.5"], "gamma was 0.99"),
        (lambda data: data, ["--envs=3"], "train.envs"),
    ],
)
def test_a_bad_checkpoint_is_refused_by_name_and_nothing_changes(trained, tmp_path, damage, extra, cause):
    source, words = trained
    before = {path.name: path.read_bytes() for path in source.iterdir() if path.is_file()}
    before["checkpoint.bin"] = damage(before["checkpoint.bin"])
    for name, data in before.items():
        (tmp_path / name).write_bytes(data)
    error = run(*words, *extra, "--out", tmp_path, "--resume", status=2).stderr
    assert "checkpoint.bin" in error and cause in error
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_leaves_the_last_good_checkpoint(tmp_path):
    words = ["train", "cartpole", *SMALL, "--out", tmp_path, "--resume"]
    run(*words, "--steps=1200")
    good = (tmp_path / "checkpoint.bin").read_bytes()
    (tmp_path / "checkpoint.bin.partial").symlink_to("/dev/full")
    error = run(*words, "--steps=2400", status=1).stderr
    assert "checkpoint.bin" in error and "No space left" in error
    assert (tmp_path / "checkpoint.bin").read_bytes() == good
    assert summary(*words, "--steps=2400")["resumed_from_step"] == 1200


def test_tensorboard_reads_the_returns_that_the_table_holds(trained):
    events = EventAccumulator(str(trained[0])).Reload()
    last = events.Scalars("rollout/ep_rew_mean")[-1]
    recent = [float(row["return"]) for row in rows(trained[0] / "episodes.csv")[-100:]]
    assert (last.step, last.value) == (3000, pytest.approx(statistics.mean(recent)))
    assert len(events.Scalars("eval/mean_reward")) == 3 and events.Scalars("train/loss")


def test_the_best_policy_is_that_of_the_best_evaluation(trained):
    best = json.loads((trained[0] / "summary.json").read_text())["best"]
    top = max(EventAccumulator(str(trained[0])).Reload().Scalars("eval/mean_reward"), key=lambda e: (e.value, e.step))
    assert (best["steps"], best["mean_return"]) == (top.step, top.value)
    policy, latest = ((trained[0] / f"{name}.safetensors").read_bytes() for name in ["policy", "latest"])
    assert (policy == latest) == (top.step == 3000)


def test_the_saved_task_file_repeats_the_training(trained, tmp_path):
    log = run("train", trained[0] / "task.toml", "--out", tmp_path).stderr
    assert untimed(tmp_path) == untimed(trained[0])
    assert re.search(r"100 %.* return [\d.]+, success \d+ %", log) and "\x1b" not in log and "\r" not in log


def test_several_seeds_train_as_each_would_alone_and_give_their_median(trained, tmp_path):
    together = summary(*trained[1], "--seeds=0..3", "--out", tmp_path)
    assert untimed(tmp_path / "seed-0") == untimed(trained[0]) != untimed(tmp_path / "seed-1")
    returns = sorted(seed["best"]["mean_return"] for seed in together["seeds"])
    assert list(together["best"]["mean_return"].values()) == returns
    assert "<svg" in (tmp_path / "report.html").read_text()


def test_a_stage_hands_its_best_policy_to_the_task(tmp_path):
    stages = '--set=train.stages=[{ name = "short", set = ["task.max_steps=100", "train.steps=8000"] }]'
    words = ["train", "cartpole", "--learner=ppo", "--steps=8", stages, *SMALL]
    staged = summary(*words, "--out", tmp_path / "staged")
    plain = summary(*words, "--set=train.stages=", "--out", tmp_path / "plain")
    assert [stage["steps"] for stage in staged["stages"]] == [8000]
    assert staged["best"]["mean_return"] > 100 > plain["best"]["mean_return"]
    clash = stages.replace("task.max_steps=100", "learner.net_arch=[8]")
    assert "net_arch" in run(*words, clash, "--out", tmp_path / "clash", status=2).stderr
    assert not (tmp_path / "clash").exists()


def test_a_learner_that_does_not_fit_is_refused_with_those_that_do(tmp_path):
    error = run("train", "pendulum", "--learner=dqn", "--out", tmp_path / "out", status=2).stderr
    assert "ppo, a2c, ddpg, ddpg-entropy, td3, sac" in error
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("task, name", [("cartpole", "CartPole-v1"), ("pendulum", "Pendulum-v1")])
def test_each_step_is_the_one_that_gymnasium_takes(tmp_path, task, name):
    run("eval", task, "--policy=random", "--episodes=1", "--out", tmp_path)
    steps = np.loadtxt(tmp_path / "steps.csv", delimiter=",", skiprows=1)[:, 1:]
    world = gymnasium.make(name).unwrapped
    for index, (*seen, action, reward) in enumerate(steps):
        world.reset()
        world.state = np.array(seen if task == "cartpole" else [np.arctan2(seen[1], seen[0]), seen[2]])
        after, expected, fallen, _, _ = world.step(int(action) if task == "cartpole" else [action])
        assert reward == pytest.approx(expected, abs=1e-5)
        if index + 1 < len(steps):
            assert not fallen and steps[index + 1, :-2] == pytest.approx(after, abs=1e-5)
    assert fallen if task == "cartpole" else len(steps) == 200


@pytest.mark.parametrize(
    "task, learner", [("cartpole", "dqn"), ("cartpole", "ppo"), ("pendulum", "ppo"), ("pendulum", "sac")]
)
def test_the_manuals_pytorch_code_acts_as_the_policy_does(tmp_path, task, learner):
    manual = {}
    exec(re.search(r"```python\n(.*?)```", (ROOT / "docs/learning.md").read_text(), re.DOTALL)[1], manual)
    run("train", task, f"--learner={learner}", "--steps=2048", *SMALL, "--out", tmp_path)
    run("eval", tmp_path, "--episodes=1")
    steps = np.loadtxt(tmp_path / "eval/steps.csv", delimiter=",", skiprows=1)
    act = manual["load_policy"](tmp_path / "policy.safetensors")
    assert len(set(steps[:, -2])) > 1
    assert [act(step[1:-2])[0] for step in steps] == pytest.approx(steps[:, -2], abs=1e-4)
