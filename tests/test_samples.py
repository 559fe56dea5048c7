"""Checkpoints and policies of each format version still open. Those of cases and fields are in test_fields.py."""

import shutil
from pathlib import Path

SAMPLES = Path(__file__).parent / "samples"


def test_a_stopped_run_of_version_1_resumes(finwake):
    shutil.copytree(SAMPLES / "run-1", "old")
    before = Path("old/bodies.csv").read_text()
    summary = finwake.json("run", "old/case.toml", "--out", "old", "--resume")
    assert summary["status"] == "done" and summary["resumed_from_step"] > 0
    assert Path("old/bodies.csv").read_text().startswith(before)


def test_a_training_of_version_1_resumes(finwake):
    shutil.copytree(SAMPLES / "training-1", "old")
    summary = finwake.json("train", "old/task.toml", "--out", "old", "--resume", "--steps", 400)
    assert (summary["resumed_from_step"], summary["steps"]) == (304, 400)


def test_a_policy_of_version_1_plays(finwake):
    shutil.copytree(SAMPLES / "training-1", "old")
    assert 8 < finwake.json("eval", "old", "--episodes", 5)["mean_return"] < 12
