"""finwake.Simulation."""

import csv
import os
import signal
import subprocess
import sys
import threading
import time
import tomllib
from pathlib import Path

import h5py
import numpy as np
import pytest
from conftest import ROOT, STREET

from finwake import BadInput, BlowUp, Simulation

COARSE = {"domain.cell": 0.04}


def swimmers(worlds=2, **options):
    return Simulation("swim", worlds, settings=COARSE, **options)


def test_a_file_and_a_dict_give_the_command_s_own_fields_and_readings(finwake):
    finwake("run", "small.toml", "--set", "time.end=5", "--out", "run")
    with h5py.File("run/fields.h5") as stored:
        expected = {name: stored[name][-1] for name in ("velocity", "pressure", "vorticity")} | {"x": stored["x"][:]}
    probe = list(csv.DictReader(Path("run/probes.csv").read_text().splitlines()))[-1]
    tables = tomllib.loads(STREET)
    tables["body"][0] |= {"position": np.array([2.5, 2.7]), "density": None}
    for case in ("small.toml", Path("small.toml"), tables):
        simulation = Simulation(case, settings={"time.end": np.int64(5)})
        simulation.step(5.0)
        for name, values in expected.items():
            np.testing.assert_allclose(getattr(simulation.fields(), name), values, atol=1e-3 * abs(values).max())
        assert simulation.probe("wake")["vx"][0] == pytest.approx(float(probe["vx"]), rel=1e-5)
        assert simulation["cylinder.fx"][0] > 0


def test_each_world_has_its_own_clock_gait_and_start():
    tank = swimmers(4)
    tank.reset([3], settings={"body.fish.position": [3.0, 1.0]})
    tank.set("body.fish.gait.period", [1, 3], worlds=[0, 1])
    tank.step([2, 2, 0, 2])
    np.testing.assert_allclose(tank.time, [2, 2, 0, 2], atol=tank.time_step)
    swum = [3.5, 3.5, 3.5, 3.0] - tank["fish.x"]
    assert swum[0] > 0.1 and abs(swum[1]) < swum[0] / 2 and swum[2] == pytest.approx(0, abs=1e-6)
    assert swum[3] == pytest.approx(swum[0], rel=0.05)
    assert np.ptp(tank.outline("fish", 2)[:, 0]) == pytest.approx(1, abs=0.03)


def test_a_motion_can_be_set():
    foil = Simulation(tomllib.loads(STREET), settings={"body.cylinder.motion.y.speed": 0.0})
    foil.set("body.cylinder.motion.y.offset", -0.5, blend_time=2.0)
    foil.step(3.0)
    assert foil["cylinder.y"][0] == pytest.approx(2.2, abs=1e-3)


def test_a_force_is_the_mean_over_a_step_however_long():
    # So many worlds cut one step into several pieces.
    many, one = (Simulation(tomllib.loads(STREET), worlds) for worlds in (64, 1))
    many.step(steps=[600] + [0] * 63)
    forces = [one.step(steps=100) or one["cylinder.fx"][0] for _ in range(6)]
    assert many["cylinder.fx"][0] == pytest.approx(np.mean(forces), rel=1e-5)


@pytest.mark.parametrize("device", ["cpu", "software-gpu"])
def test_a_restored_state_carries_on_to_the_same_bytes(device):
    first, second = swimmers(device=device), swimmers(device=device, threads=1)
    first.reset([1], settings={"body.fish.density": 2})
    first.set("body.fish.gait.bend", [0.5, -0.5], blend_time=1)
    first.step(steps=40)
    second.restore(first.save())
    assert second["fish.fy"].tobytes() == first["fish.fy"].tobytes()
    for tank in (first, second):
        tank.step(steps=40)
    assert first.fields(1).velocity.tobytes() == second.fields(1).velocity.tobytes()
    assert first["fish.x"].tobytes() == second["fish.x"].tobytes()


def test_a_state_moves_between_devices():
    cpu, gpu = swimmers(device="cpu"), swimmers(device="software-gpu")
    cpu.step(steps=200)
    gpu.restore(cpu.save())
    for tank in (cpu, gpu):
        tank.step(steps=20)
    np.testing.assert_allclose(gpu.fields().velocity, cpu.fields().velocity, atol=1e-3)


def test_a_state_that_is_damaged_or_another_s_is_refused_and_changes_nothing():
    tank = swimmers()
    tank.step(steps=5)
    state, random = tank.save(), np.random.default_rng(0)
    flipped = [state[:at] + bytes([state[at] ^ 1]) + state[at + 1 :] for at in random.integers(len(state), size=20)]
    others = [swimmers(3), Simulation("swim", 2, settings={"domain.cell": 0.025}), Simulation(tomllib.loads(STREET), 2)]
    for bad in [b"", state[:-9], *flipped, *(other.save() for other in others)]:
        with pytest.raises(BadInput):
            tank.restore(bad)
    assert tank.save() == state


def test_a_world_that_blows_up_is_reported_and_spares_the_others():
    tank = swimmers()
    tank.set("body.fish.gait.period", 0.01, worlds=1)
    with pytest.raises(BlowUp, match="in world 1, the flow blew up"):
        tank.step(1.0)
    assert tank.failed.tolist() == [False, True] and tank.time[0] == pytest.approx(1, abs=tank.time_step)
    tank.reset(tank.failed)
    tank.step()
    assert not tank.failed.any()


@pytest.mark.parametrize(
    ("case", "key", "value"),
    [("swm", "time.end", 1), ("swim", "domain.cel", 1), ("swim", "body.cod.density", 2), ("dkt", "time.step", 0.5)],
)
def test_bad_input_raises_the_command_s_message(finwake, case, key, value):
    with pytest.raises(ValueError) as refusal:
        Simulation(case, settings={key: value})
    assert f"error: {refusal.value}\n" == finwake.refusal("run", case, "--set", f"{key}={value}")


@pytest.mark.parametrize(
    ("mistake", "named"),
    [
        (lambda tank: tank["fish.speed"], "fish.speed"),
        (lambda tank: tank.body("cod"), "fish"),
        (lambda tank: tank.fields(2), "2 worlds"),
        (lambda tank: tank.step(-0.0001), "from 0"),
        (lambda tank: tank.step(np.nan), "from 0"),
        (lambda tank: tank.step([1, 1, 1]), "each of the 2"),
        (lambda tank: tank.set("body.fish.gait.period", 0), "positive"),
        (lambda tank: tank.set("body.fish.density", 2), "cannot be changed"),
        (lambda tank: tank.reset(settings={"domain.cell": 0.025}), "share their grid"),
        (lambda _: swimmers(0), "from 1"),
        (lambda _: swimmers(device="tpu"), "not a device"),
        (lambda _: Simulation("dkt", 60_000), "memory"),
        (lambda _: Simulation({"domain": {"size": {1, 2}}}), "domain.size"),
    ],
)
def test_a_mistake_names_its_cause(mistake, named):
    with pytest.raises(BadInput, match=named):
        mistake(swimmers())


def test_other_threads_run_during_a_step_and_ctrl_c_ends_it():
    tank = Simulation("swim", threads=1)

    def interrupt():
        time.sleep(0.2)
        os.kill(os.getpid(), signal.SIGINT)

    threading.Thread(target=interrupt).start()
    with pytest.raises(KeyboardInterrupt):
        tank.step(steps=2**31 - 1)
    reached = tank.time[0]
    tank.step()
    assert tank.time[0] == pytest.approx(reached + tank.time_step)


def test_threads_follow_the_allocation(monkeypatch):
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, [min(cores)])
    try:
        assert "(1 thread" in swimmers(device="cpu").device
    finally:
        os.sched_setaffinity(0, cores)
    monkeypatch.setenv("SLURM_CPUS_PER_TASK", "1")
    assert "(1 thread" in swimmers(device="cpu").device
    assert "(3 threads" in swimmers(device="cpu", threads=3).device


def test_the_example_learns_without_loading_torch():
    script = f"import runpy, sys; runpy.run_path({str(ROOT / 'examples/hold_station.py')!r}); print(*sys.modules)"
    *lines, modules = subprocess.check_output([sys.executable, "-c", script], text=True).splitlines()
    returns = [float(line.split()[-1]) for line in lines]
    assert returns[-1] > returns[0] / 2 and "torch" not in modules.split()


def test_the_rust_example_drops_the_discs():
    last = subprocess.check_output([ROOT / "target/release/examples/two_discs"], text=True).splitlines()[-1]
    assert last.startswith("time 1.00") and float(last.split()[-1]) < 6.5
