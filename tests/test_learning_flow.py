"""Training and evaluation in the real flow."""

import re

import h5py
import numpy as np
import pytest
from conftest import ROOT
from PIL import Image
from test_learning import rows, run, summary

NO_FRAMES = "--set=output.fields_every=100"


@pytest.fixture
def riser(tmp_path):
    """The manual's example, as a user would save it."""
    path = tmp_path / "riser.toml"
    path.write_text(
        re.search(r'```toml title="riser.toml"\n(.*?)```', (ROOT / "docs/tasks.md").read_text(), re.DOTALL)[1]
    )
    return path


def test_the_shipped_fish_catches_food_and_its_wake_is_exported(tmp_path):
    result = summary("eval", "prey", "--episodes=1", "--set=task.bearing_deg=30", "--out", tmp_path)
    assert result["success_rate"] == 1 and result["cell"] <= 1 / 64
    bodies = rows(tmp_path / "bodies.csv")
    fish, food = ([[float(row["x"]), float(row["y"])] for row in bodies if row["body"] == n] for n in ["fish", "food"])
    line = np.subtract(food[0], fish[0])
    assert 1.5 <= np.hypot(*line) <= 3 and np.degrees(np.arctan2(-line[1], -line[0])) == pytest.approx(30)
    # The nose is 0.42 from the centroid.
    assert np.hypot(*np.subtract(food[-1], fish[-1])) < 0.42 + 0.15
    assert len(rows(tmp_path / "steps.csv")) == result["mean_length"] == float(bodies[-1]["time"]) / 0.5
    with h5py.File(tmp_path / "fields.h5") as fields:
        wake = fields["vorticity"][-1]
        assert fields["time"][-1] == float(bodies[-1]["time"]) and wake.min() < -5 and wake.max() > 5
        assert Image.open(tmp_path / "vorticity.gif").n_frames > 20
    assert "<svg" in (tmp_path / "paths.svg").read_text()


def test_a_short_training_catches_the_food_that_a_random_fish_misses(tmp_path):
    trained = summary("train", "prey", "--steps=3200", "--set=train.eval_episodes=4", "--out", tmp_path)
    played = ["eval", tmp_path, "--episodes=12", "--set=domain.cell=0.03125", "--set=domain.size=[2.5, 2.5]", NO_FRAMES]
    played += ["--set=task.bearing_deg=[-30, 30]", "--set=task.time_step_factor=2"]
    assert trained["blown_up"] == 0
    assert summary(*played)["success_rate"] > 0.8 and summary(*played, "--policy=random")["success_rate"] < 0.4


def test_the_manuals_task_learns_with_no_settings_for_its_learner(riser, tmp_path):
    run("train", riser, "--steps=2400", "--set=train.evaluations=2", "--out", tmp_path / "out")
    learned, still = (summary("eval", tmp_path / "out", NO_FRAMES, *extra) for extra in [[], ["--policy=still"]])
    assert still["mean_return"] / 2 < learned["mean_return"] < 0


def test_a_wrong_name_is_refused_at_its_line_before_any_work(riser, tmp_path):
    riser.write_text(riser.read_text().replace('"riser.vy"', '"riser.vyy"'))
    error = run("train", riser, "--out", tmp_path / "out", status=2).stderr
    assert "riser.vyy" in error and "riser.vy" in error and "riser.toml:" in error
    assert not (tmp_path / "out").exists()


def test_blow_ups_end_their_episodes_and_are_counted(riser, tmp_path):
    jerk = '--set=task.actions=[{ set = "body.riser.motion.x.offset", choices = [0, 1.5] }]'
    brief = ["--set=task.warm_up=", "--set=time.end=0.5", "--set=time.step=0.01", "--set=task.blend_time=0.05"]
    done = run("train", riser, jerk, *brief, "--steps=64", "--out", tmp_path / "out")
    blown = [row for row in rows(tmp_path / "out/episodes.csv") if row["blown_up"] == "1"]
    assert 16 < len(blown) < 48 and {row["success"] for row in blown} == {"0"}
    assert f"{len(blown)} of 64 episodes blew up" in done.stdout and "time.step" in done.stdout
    assert f'"blown_up": {len(blown)},' in (tmp_path / "out/summary.json").read_text()


def test_the_gpu_trains_the_episodes_that_the_cpu_does(riser, tmp_path):
    returns = []
    for device in ["cpu", "software-gpu"]:
        brief = ["--set=task.warm_up=[0.5, 1]", "--set=time.end=2", "--set=train.eval_episodes=1", "--envs=2"]
        run("train", riser, *brief, "--episodes=4", "--device", device, "--out", tmp_path / device)
        returns.append([float(row["return"]) for row in rows(tmp_path / device / "episodes.csv")])
    assert returns[1] == pytest.approx(returns[0], rel=0.02) and len(set(returns[0])) == 4


@pytest.mark.parametrize("task", ["prey-moving", "karman", "karman-free", "follow", "jets"])
def test_each_shipped_policy_beats_a_random_one(task, tmp_path):
    quick = {
        "prey-moving": ["domain.cell=0.03125"],
        "karman": ["domain.cell=0.0625", "time.end=90"],
        "karman-free": ["domain.cell=0.0625", "time.end=50"],
        "follow": ["domain.cell=0.03125", "time.end=10"],
        "jets": ["domain.cell=0.005", "time.end=5"],
    }
    words = ["eval", task, "--episodes=2", NO_FRAMES, *(f"--set={one}" for one in quick[task])]
    shipped = summary(*words, "--out", tmp_path / "shipped")
    random = summary(*words, "--policy=random", "--out", tmp_path / "random")
    assert shipped["success_rate"] == 1 and shipped["mean_return"] > random["mean_return"] + 1


def test_more_worlds_than_memory_holds_are_refused_at_once(tmp_path):
    assert "--envs" in run.refusal(
        "train", "prey", "--envs=60000", "--set=domain.cell=0.001", "--out", tmp_path / "out"
    )


def test_a_training_can_start_from_a_shipped_policy(finwake):
    brief = "train", "prey", "--steps=8", "--set=train.eval_episodes=4", "--set=time.end=20"
    assert finwake.json(*brief, "--set=train.start_from=prey", "--out=tuned")["best"]["success_rate"] == 1
    assert finwake.json(*brief, "--out=fresh")["best"]["success_rate"] < 1
