"""What a run leaves, however it ends."""

import csv
import json
import signal
import time
from pathlib import Path

import h5py
import numpy as np
import pytest

# A swimmer with a probe, in a window that follows it: every kind of state that a checkpoint must hold.
SWIMMER = [
    "run",
    "swim",
    *("--set", "domain.size=[3, 1.5]", "--set", "domain.cell=0.025", "--set", "domain.follow=fish"),
    *("--set", "body.fish.position=[1, 0.75]", "--set", "time.end=30", "--set", "output.fields_every=0.2"),
    *("--set", 'probe=[{ name = "nose", position = [0.5, 0.75], body = "fish" }]'),
]
RESULTS = ["bodies.csv", "probes.csv", "tails.csv", "fields.h5", "fields.xdmf", "vorticity.gif", "case.toml"]


def columns(path, name):
    rows = [row for row in csv.DictReader(Path(path).read_text().splitlines()) if name in row.values()]
    return {key: np.array([float(row[key]) for row in rows]) for key in rows[0] if key not in ("body", "probe")}


def wait_for_rows(process, path):
    """Returns once the table has grown well past its present size."""
    wanted = 20_000 + (path.stat().st_size if path.exists() else 0)
    while not (path.exists() and path.stat().st_size > wanted):
        assert process.poll() is None
        time.sleep(0.002)


def test_the_two_discs_draft_kiss_and_tumble(finwake):
    summary = finwake.json("run", "dkt")
    assert summary == json.loads(Path("runs/dkt/summary.json").read_text())
    assert (summary["cells"], summary["steps"], summary["time_step"]) == ([200, 800], 10_000, 0.0005)
    assert summary["relaxation_time"] == pytest.approx(0.65)
    upper, lower = (columns("runs/dkt/bodies.csv", name) for name in ("upper", "lower"))
    gap = np.hypot(upper["x"] - lower["x"], upper["y"] - lower["y"]) - 0.2
    assert gap.min() > 0
    assert 1.0 < upper["time"][np.argmax(gap < 0.02)] < 1.6
    assert 1.0 < summary["bodies"]["upper"]["contact"][0] < 1.6
    assert 2.0 < upper["time"][np.argmax(upper["y"] < lower["y"])] < 3.2
    # Wan and Turek (2006), read from their plot.
    assert np.interp([0.68, 1.01], lower["time"], lower["y"]) == pytest.approx([6.33, 5.92], abs=0.05)


def test_the_summary_agrees_with_the_rows(finwake):
    body = finwake.json("run", "small.toml", "--set", "output.average=[30, 50]")["bodies"]["cylinder"]
    rows = columns("runs/small/bodies.csv", "cylinder")
    late = rows["time"] >= 30
    scale = 0.5 * 3.0 * 2.0**2
    assert (body["window"], body["reference_speed"], body["reference_length"]) == ([30, 50], 2, 1)
    assert body["drag_coefficient"] == pytest.approx(rows["fx"][late].mean() / scale, rel=1e-3)
    assert body["rms_lift_coefficient"] == pytest.approx(rows["fy"][late].std() / scale, rel=1e-2)
    lift = rows["fy"][late] - rows["fy"][late].mean()
    spectrum = np.abs(np.fft.rfft(lift * np.hanning(len(lift)), 1 << 16))
    frequency = np.fft.rfftfreq(1 << 16, rows["time"][1])[spectrum.argmax()]
    assert body["strouhal"] == pytest.approx(frequency / 2.0, rel=5e-3)
    assert body["settled"] and body["efficiency"] is None

    halved = finwake.json("run", "small.toml", "--overwrite", "--set", "output.reference_speed=1")["bodies"]["cylinder"]
    assert halved["drag_coefficient"] == pytest.approx(4 * body["drag_coefficient"], rel=5e-3)


def test_a_towed_foil_has_the_thrust_and_efficiency_of_one_in_a_stream(finwake):
    common = ["run", "foil", "--set", "domain.cell=0.04", "--set", "time.end=13.332"]
    common += ["--set", "fluid.kinematic_viscosity=0.002"]
    held = finwake.json(*common)["bodies"]["foil"]
    sides = [f"--set=domain.{side}=" for side in ("left", "right")]
    towing = ["--set", "domain.follow=foil", "--set", "body.foil.motion.x={ speed = -1.0, ramp = 1.0 }"]
    towed = finwake.json(*common, *sides, *towing, "--out", "towed")["bodies"]["foil"]
    assert held["thrust_coefficient"] > 0.1
    assert held["efficiency"] == pytest.approx(held["thrust_coefficient"] * 0.5 / held["power"])
    for measure in ("thrust_coefficient", "efficiency", "strouhal"):
        assert towed[measure] == pytest.approx(held[measure], rel=0.15)
    # The trailing edge heaves by 0.5 and swings through 25 degrees on an arm of 0.667, a quarter of a cycle apart.
    assert held["strouhal"] == pytest.approx(2 * np.hypot(0.5, 0.667 * np.sin(np.radians(25))) / 3.333, rel=0.02)


def test_a_run_that_is_stopped_or_killed_resumes_to_the_same_bytes(finwake):
    whole = finwake.json(*SWIMMER, "--out", "whole")
    for stop in (signal.SIGINT, signal.SIGKILL, signal.SIGTERM, signal.SIGKILL):
        process = finwake.start(*SWIMMER, "--out", "broken", "--resume", "--threads", 1)
        wait_for_rows(process, Path("broken/bodies.csv"))
        process.send_signal(stop)
        assert process.wait() == (-stop if stop == signal.SIGKILL else 3)
        assert Path("broken/bodies.csv").read_text().endswith("\n")
        with h5py.File("broken/fields.h5") as part, h5py.File("whole/fields.h5") as all_of_it:
            frames = len(part["time"])
            assert 2 < frames < 151
            assert np.array_equal(part["velocity"][:frames], all_of_it["velocity"][:frames])
    resumed = finwake.json(*SWIMMER, "--out", "broken", "--resume")
    assert resumed["resumed_from_step"] > 0 and resumed["bodies"] == whole["bodies"]
    for name in RESULTS:
        assert Path("broken", name).read_bytes() == Path("whole", name).read_bytes(), name


def test_resuming_keeps_what_is_finished_and_refuses_what_does_not_fit(finwake):
    assert finwake.json("run", "small.toml", "--max-time", 0, status=3)["status"] == "stopped"
    changed = finwake.refusal("run", "small.toml", "--resume", "--set", "fluid.density=4")
    assert "fluid.density was 3.0, and is now 4.0" in changed
    checkpoint = Path("runs/small/checkpoint.bin")
    good = checkpoint.read_bytes()
    checkpoint.write_bytes(good[:-100])
    assert "cut off" in finwake.refusal("run", "small.toml", "--resume")
    checkpoint.write_bytes(good)
    done = finwake.json("run", "small.toml", "--resume")
    assert finwake.json("run", "small.toml", "--resume")["seconds"] == pytest.approx(done["seconds"])
    assert "past time.end" in finwake.refusal("run", "small.toml", "--resume", "--set", "time.end=10")
    longer = finwake.json("run", "small.toml", "--resume", "--set", "time.end=60")
    assert (longer["resumed_from_step"], longer["time"]) == (done["steps"], 60)


def test_results_are_replaced_only_on_request_and_other_files_are_kept(finwake):
    finwake("run", "small.toml", "--set", "time.end=1")
    Path("runs/small/notes.txt").write_text("mine")
    assert "--overwrite" in finwake.refusal("run", "small.toml")
    finwake.refusal("run", "small.toml", "--overwrite", "--set", "time.end=-1")
    assert Path("runs/small/probes.csv").exists()
    finwake("run", "small.toml", "--overwrite", "--set", "time.end=1", "--set", "probe=")
    assert not Path("runs/small/probes.csv").exists() and Path("runs/small/notes.txt").read_text() == "mine"


def test_a_blow_up_names_its_time_place_and_remedy_and_keeps_finite_results(finwake):
    squeezed = ["--set", "body.cylinder.shape.diameter=4.4", "--set", "body.cylinder.position=[4, 2.5]"]
    done = finwake(
        "run", "small.toml", *squeezed, "--set", "time.step=0.008", "--set=output.fields_every=0.2", status=1
    )
    assert all(words in done.stderr for words in ("blew up at time", "near (", "time.step = 0.004"))
    summary = json.loads(Path("runs/small/summary.json").read_text())
    assert (summary["status"], summary["events"][0]["event"]) == ("failed", "blow_up")
    assert all(np.isfinite(values).all() for values in columns("runs/small/bodies.csv", "cylinder").values())
    with h5py.File("runs/small/fields.h5") as fields:
        assert len(fields["time"]) > 1 and np.isfinite(fields["velocity"][:]).all()


def test_a_body_that_leaves_by_the_outflow_is_named(finwake):
    done = finwake("run", "small.toml", "--set", "body.cylinder.density=3", "--set", "time.end=8")
    assert "cylinder left the domain by the right side" in done.stdout
    [event] = json.loads(Path("runs/small/summary.json").read_text())["events"]
    rows = columns("runs/small/bodies.csv", "cylinder")
    assert rows["time"][-1] == pytest.approx(event["time"], abs=0.05) and rows["x"][-1] > 11


def test_the_written_case_repeats_the_run(finwake):
    finwake(*SWIMMER, "--set", "time.end=2", "--out", "first")
    finwake("run", "first/case.toml", "--out", "second", "--threads", 1)
    for name in RESULTS:
        assert Path("first", name).read_bytes() == Path("second", name).read_bytes(), name


def test_a_sweep_gives_each_value_the_result_of_its_own_run(finwake):
    varied = ["--vary", "fluid.kinematic_viscosity=0.02,0.1", "--vary", "domain.size=[12,5],[10,5]"]
    finwake("sweep", "small.toml", "--set", "time.end=10", *varied)
    finwake("run", "small.toml", "--set", "time.end=10", "--set", "fluid.kinematic_viscosity=0.1")
    assert Path("runs/small-sweep/run-3/bodies.csv").read_bytes() == Path("runs/small/bodies.csv").read_bytes()
    rows = list(csv.DictReader(Path("runs/small-sweep/sweep.csv").read_text().splitlines()))
    drags = [float(row["drag_coefficient"]) for row in rows if row["name"] == "cylinder"]
    assert len(drags) == 4 and drags[2] > drags[0]
    assert "drag coefficient" in Path("runs/small-sweep/sweep.svg").read_text()
    assert "with time.end=-1" in finwake.refusal("sweep", "small.toml", "--vary", "time.end=1,-1", "--out", "none")
    assert not Path("none").exists()


def test_converge_reports_how_far_results_move(finwake):
    steady = ["--set", "fluid.kinematic_viscosity=0.1", "--set", "time.end=8", "--set", "domain.cell=0.2"]
    summary = finwake.json("run", "small.toml", *steady, "--converge")
    assert [run["summary"]["cells"] for run in summary["runs"]] == [[60, 25], [84, 35], [120, 50]]
    drag = summary["changes"]["cylinder"]["drag_coefficient"]
    assert drag["values"] == [run["summary"]["bodies"]["cylinder"]["drag_coefficient"] for run in summary["runs"]]
    assert drag["change"] == pytest.approx(drag["values"][2] - drag["values"][0]) and drag["change"] != 0
