"""The tasks of the path, vehicle, aircraft and gripper papers, the surrogate, and `reproduce`."""

import csv
import math
import random
import tomllib
from pathlib import Path

import pytest

# A fish in millimetres and seconds, on a grid coarse enough to measure in a few seconds.
EEL = """\
[domain]
size = [400, 200]
cell = 4

[fluid]
density = 0.001
kinematic_viscosity = 8

[time]
end = 1

[[body]]
name = "post"
shape = { kind = "disc", diameter = 30 }
position = [60, 100]

[[body]]
name = "elver"
shape = { kind = "naca", code = "0015", length = 80 }
position = [300, 100]
gait = { kind = "anguilliform", period = 0.4 }
"""

MEASURED = """\
Bench of 3 March;;;;
Object;Voltage (V);Fingers;Current (mA);Lifted
egg;2,0;2;;no
egg;3,0;2;20,0;yes
egg;3,0;2;;no
egg;2,0;3;35,0;yes
egg;3,0;3;30,0;yes

bead;2,0;2;10,0;yes
bead;2,0;2;14,0;yes
bead;3,0;2;7,0;yes
brick;3,0;3;;no
"""


def rows(path):
    with open(path, newline="") as file:
        return list(csv.DictReader(file))


def grips(folder):
    return {row["object"]: row for row in rows(f"{folder}/results.csv")}


@pytest.mark.parametrize(
    ("task", "picture"), [("path", "paths"), ("auv", "pitch"), ("morphing", "axis-y"), ("gripper", "power")]
)
def test_the_shipped_policy_succeeds_where_a_random_one_fails(finwake, task, picture):
    assert finwake.json("eval", task, "--episodes", 30, "--seed", 7, "--out", "shipped")["success_rate"] >= 0.9
    assert finwake.json("eval", task, "--episodes", 30, "--policy", "random")["success_rate"] <= 0.1
    assert Path(f"shipped/{picture}.svg").exists()


@pytest.mark.parametrize("task", ["auv", "gripper"])
def test_default_training_succeeds(finwake, task):
    finwake("train", task, "--seed", 11, "--out", "trained")
    assert finwake.json("eval", "trained")["success_rate"] >= 0.9


def test_a_fish_trained_in_stages_completes_the_unseen_star(finwake):
    summary = finwake.json("train", "path", "--seed", 11, "--out", "trained")
    assert [stage["name"] for stage in summary["stages"]] == ["line", "curve"]
    assert finwake.json("eval", "trained", "--set", "task.path=star", "--episodes", 200)["success_rate"] >= 0.98


def test_the_shipped_policy_swims_the_star_in_the_real_flow(finwake):
    words = "eval", "path", "--set", "task.path=star", "--episodes", 1
    flow, surrogate = finwake.json(*words, "--set", "task.flow=true", "--out", "flow"), finwake.json(*words)
    assert flow["success_rate"] == 1
    assert flow["mean_offset"] < 0.12
    assert flow["mean_length"] == pytest.approx(surrogate["mean_length"], rel=0.15)
    fish = [(float(row["x"]), float(row["y"])) for row in rows("flow/bodies.csv") if row["body"] == "fish"]
    # A star's tips are 6 apart, and it ends where it began.
    assert 4.5 < max(math.dist(fish[0], place) for place in fish) < 6.5
    assert math.dist(fish[0], fish[-1]) < 1


def test_the_fish_follows_random_paths_from_a_file(finwake):
    draw = random.Random(3)
    for number in range(5):
        x, y, heading, lines = draw.uniform(-500, 500), 0, draw.uniform(0, 6), ["x (mm),y (mm)"]
        for _ in range(6):
            lines.append(f"{x},{y}")
            heading, leg = heading + draw.uniform(-2, 2), draw.uniform(200, 400)
            x, y = x + leg * math.cos(heading), y + leg * math.sin(heading)
        Path(f"{number}.csv").write_text("\n".join(lines))
        summary = finwake.json("eval", "path", "--set", f"task.path={number}.csv", "--set", "task.scale=0.02")
        assert summary["success_rate"] >= 0.9
        assert summary["mean_length"] > 100


def test_a_training_finds_its_files_from_any_folder(finwake, monkeypatch):
    Path("hook.csv").write_text("0,0\n4,0\n4,3\n")
    finwake("train", "path", "--set", "task.path=hook.csv", "--set", "train.stages=", "--steps", 64, "--out", "trained")
    Path("other.csv").write_text("0,0\n3,0\n")
    finwake("eval", "trained", "--set", "task.path=other.csv", "--episodes", 1, "--out", "other")
    monkeypatch.chdir("trained")
    assert finwake.json("eval", ".", "--episodes", 1)["episodes"] == 1


def test_the_surrogate_of_any_fish_predicts_it_and_resumes_exactly(finwake):
    Path("eel.toml").write_text(EEL)
    words = "surrogate", "eel.toml", "--beats", 6, "--bend", 1.5
    summary = finwake.json(*words, "--out", "whole")
    assert 0.05 < summary["cruising_speed"] < 0.6
    assert summary["error"]["turn_deg"] < 0.7 * summary["error_of_table_alone"]["turn_deg"]
    halves = [float(row["turn_deg"]) for row in rows("whole/table.csv")]
    turns = [first + second for first, second in zip(halves[:25], halves[25:], strict=True)]
    assert turns[0] < turns[6] < -5 < turns[12] < 5 < turns[18] < turns[24]

    finwake(*words, "--out", "pieces", "--max-time", summary["seconds"] / 8, status=3)
    assert "other settings" in finwake.refusal(*words, "--out", "pieces", "--resume", "--seed", 1)
    finwake(*words, "--out", "pieces", "--resume")
    assert Path("pieces/surrogate.toml").read_text() == Path("whole/surrogate.toml").read_text()

    line = "eval", "path", "--policy", "still", "--episodes", 1, "--set", "task.surrogate=whole"
    finwake(*line, "--set", "task.path=[[0, 0], [2, 0]]", "--set", "task.flow=true", "--out", "flow")
    assert tomllib.loads(Path("flow/case.toml").read_text())["body"][0]["shape"]["length"] == 80


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("surrogate street", "no body has a gait"),
        ("surrogate swim --bend 0", "--bend"),
        ("surrogate swim --body trout", "those with a gait are fish"),
        ("eval path --set task.path=stra", "star"),
        ("eval path --set task.path=[[0,0],[0.1,0]]", "task.scale"),
        ("eval path --set task.radar=0.1", "task.radar"),
        ("eval path --set task.surrogate=small.toml", "no surrogate"),
        ("eval auv --set task.pitch_deg=45", "-30 to 30"),
        ("eval morphing --set task.conditions=[1,6]", "0 to 5"),
        ("train gripper --set task.table=missing.csv", "missing.csv"),
        ("reproduce pth", "path"),
        ("reproduce auv --set task.pitch=3", "pitch_deg"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(finwake, words, cause):
    assert cause in finwake.refusal(*words.split())
    assert not Path("runs").exists()


@pytest.mark.parametrize("pitch", [-20, 20])
def test_the_pid_holds_twenty_degrees_and_fixed_fins_do_not(finwake, pitch):
    words = "eval", "auv", "--policy", "still", "--episodes", 10, "--set", f"task.pitch_deg={pitch}"
    calm = "--set", "task.disturbance_moment=0"
    assert finwake.json(*words, *calm, "--set", "task.pid=true")["success_rate"] == 1
    assert finwake.json(*words, *calm)["steady_error_deg"] > 5


def test_the_vehicle_tracks_set_points_beyond_its_training(finwake):
    summary = finwake.json("eval", "auv", "--set", "task.pitch_deg=-18", "--set", "task.yaw_deg=40")
    assert summary["worst_steady_error_deg"] < 1
    assert 0.3 < summary["recovery_seconds"] < 5


def test_the_aircraft_takes_the_best_shapes_along_a_given_flight_path(finwake):
    conditions = [2, 0, 5, 1, 4, 3]
    finwake("eval", "morphing", "--set", f"task.conditions={conditions}", "--episodes", 1, "--out", "flight")
    for condition, row in zip(conditions, rows("flight/steps.csv")[24::25], strict=True):
        assert float(row["y"]) == pytest.approx(3 + math.cos(math.pi * condition / 2), abs=0.04)
        assert float(row["z"]) == pytest.approx(2 + 2 * math.exp(-condition / 2), abs=0.04)


def test_the_gripper_learns_a_measured_table_as_a_spreadsheet_saves_it(finwake):
    Path("bench.csv").write_text(MEASURED)
    finwake("train", "gripper", "--set", "task.table=bench.csv", "--out", "trained")
    finwake("eval", "trained", "--out", "shown")
    found = grips("shown")
    # The egg's cheapest grip dropped it once. The bead's repeats average 24 mW, against 21 at the higher voltage.
    assert [found["egg"][key] for key in ("fingers", "volts", "power (mW)")] == ["3", "2", "70.00"]
    assert [found["bead"][key] for key in ("fingers", "volts", "power (mW)")] == ["2", "3", "21.00"]
    assert found["brick"]["origin"] == "no grip lifts it"
    assert "does not fit" in finwake.refusal("eval", "gripper", "--set", "task.table=bench.csv")


def test_an_unknown_object_is_matched_within_a_tenth_of_the_current_or_learned_afresh(finwake):
    Path("bench.csv").write_text(MEASURED)
    lines = ["object,fingers,volts,current,lifted", "near,3,2,0.0384,1", "far,3,2,0.0386,1", "far,3,2.5,0.02,1"]
    Path("new.csv").write_text("\n".join(lines))
    finwake("train", "gripper", "--set", "task.table=bench.csv", "--set", "task.unknown=new.csv", "--out", "trained")
    finwake("eval", "trained", "--out", "shown")
    near, far = grips("shown")["near"], grips("shown")["far"]
    assert (near["origin"], near["volts"]) == ("matches egg", "2")
    assert (far["origin"], far["volts"]) == ("matches none, so learned afresh", "2.5")


def test_the_gripper_finds_the_least_power_in_a_random_table_of_a_thousand_objects(finwake):
    draw = random.Random(5)
    trials = [(f"o{n}", 2 + g % 2, 1 + g // 2 / 16, draw.uniform(0.01, 0.1)) for n in range(1000) for g in range(100)]
    lifting = {trial for trial in trials if draw.random() < 0.5}
    lines = [",".join(map(str, (*trial, int(trial in lifting)))) for trial in trials]
    Path("many.csv").write_text("\n".join(["object,fingers,volts,current,lifted", *lines]))
    finwake("train", "gripper", "--set", "task.table=many.csv", "--out", "trained")
    finwake("eval", "trained", "--out", "shown")
    best = {name: (fingers, volts) for name, fingers, volts, _ in sorted(lifting, key=lambda t: -t[2] * t[3])}
    assert {name: (int(row["fingers"]), float(row["volts"])) for name, row in grips("shown").items()} == best


def test_an_experiment_resumes_to_the_same_findings(finwake):
    whole = finwake.json("reproduce", "gripper", "--repeats", 2, "--out", "whole")
    assert whole["measurements"]["large_percent"] == [100, 100]
    assert "after round 50" in Path("whole/report.html").read_text()
    assert not finwake.json("reproduce", "gripper", "--max-time", 0, "--out", "pieces", status=3)["finished"]
    assert "--overwrite" in finwake.refusal("reproduce", "auv", "--out", "pieces", "--resume")
    finwake("reproduce", "gripper", "--repeats", 1, "--out", "pieces", "--resume")
    resumed = finwake.json("reproduce", "gripper", "--repeats", 2, "--out", "pieces", "--resume")
    assert resumed["claims"][:-1] == whole["claims"][:-1]


def test_the_discs_draft_kiss_and_tumble_in_turn_and_a_miss_is_reported(finwake):
    coarse = "reproduce", "dkt", "--set", "domain.cell=0.02", "--set", "time.step=0.001"
    times = finwake.json(*coarse, "--set", "time.end=3.5", "--out", "whole")["measurements"]
    assert 0.5 < times["drafting"] < times["kissing"] < times["tumbling"] < 3.5
    cut_short = finwake.json(*coarse, "--set", "time.end=1", "--out", "short")["claims"][-1]
    assert (cut_short["measured"], cut_short["verdict"]) == ("never", "differs")


def test_the_prey_report_sets_each_claim_beside_a_measurement(finwake):
    coarse = "domain.cell=0.04", "time.end=12", "task.distance=2"
    summary = finwake.json("reproduce", "prey", "--repeats", 1, *(f"--set={one}" for one in coarse), "--out", "prey")
    still = summary["measurements"]["still"]
    assert len(summary["claims"]) == 6 and len(still["caught"]) == 4
    assert len(still["path_over_shortest"]) == sum(still["caught"]) > 0
    assert all(1 <= ratio < 3 for ratio in still["path_over_shortest"])
    assert Path("prey/moving-paths.svg").exists() and Path("prey/report.html").read_text().count("image/png") == 8


def test_the_karman_report_finds_the_shedding_and_the_saving_in_work(finwake):
    brief = "domain.cell=0.0480769230769", "time.end=55", "train.steps=40", "train.eval_episodes=1"
    found = finwake.json("reproduce", "karman", *(f"--set={one}" for one in brief), "--out", "karman")["measurements"]
    assert 0.22 < found["shedding_frequency"] < 0.29
    fixed = found["fixed_periods"]
    assert found["still"]["work_rate"] == 0 < fixed["7.9"]["work_rate"] < fixed["2.3"]["work_rate"]
    assert all(gait["work_rate"] > 3 * fixed["3.9"]["work_rate"] for gait in found["free_stream"])
    assert all(Path(f"karman/{plot}.svg").exists() for plot in ("returns", "place", "power", "work"))
