"""test_ray.py runs these beside its cluster, which has one CPU on each of two nodes."""

import os
import signal
import socket
from pathlib import Path

import gymnasium
import numpy as np
import pytest
import ray
from gymnasium.utils.env_checker import data_equivalence
from test_docs import run_examples

import finwake as local
import finwake.ray as spread

pytestmark = pytest.mark.usefixtures("finwake")


@pytest.fixture(scope="module", autouse=True)
def cluster():
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "run these through test_ray.py"
    ray.init()
    assert len(ray.nodes()) == 2


def ask(env, question):
    return ray.get([host.__ray_call__.remote(question) for host in env._actors.hosts.values()])


def kill(env, place):
    os.kill(ask(env, lambda _: os.getpid())[place], signal.SIGKILL)


def test_a_batch_over_two_nodes_equals_a_local_one_though_workers_are_killed():
    settings = {"time.end": 2.0}
    here = gymnasium.make_vec("finwake/Prey-v0", 5, settings=settings, device="cpu", render_mode="rgb_array")
    there = spread.VectorEnv("prey", 5, settings=settings, render_mode="rgb_array")
    assert len(set(ask(there, lambda _: ray.get_runtime_context().get_node_id()))) == 2
    assert data_equivalence(there.reset(seed=4), here.reset(seed=4), exact=True)
    with pytest.raises(local.BadInput, match="whole number"):
        there.step([0, 0, 0, 0, 0.5])
    for step, actions in enumerate(np.random.default_rng(0).integers(3, size=(14, 5))):
        if step == 1:
            # Episodes are then out of step with each other.
            for env in (here, there):
                env.reset(options={"reset_mask": np.arange(5) % 2 == 0})
        if step in (3, 9):
            kill(there, step // 9)
        assert data_equivalence(there.step(actions), here.step(actions), exact=True)
    assert data_equivalence(there.render(), here.render(), exact=True)
    assert max(len(share.past) for share in there.worlds._shares) < 10
    there.close()


def test_our_learner_on_ray_equals_a_local_one_through_a_resume_and_a_kill():
    options = {"learner": "ppo", "seed": 1, "settings": {"learner.ppo.n_steps": 4, "train.eval_episodes": 2}}
    settings = {"time.end": 3.0}
    local.train(
        gymnasium.make_vec("finwake/Prey-v0", 4, settings=settings, device="cpu"), steps=96, out="here", **options
    )
    env = spread.VectorEnv("prey", 4, settings=settings)
    local.train(env, steps=40, out="there", **options)
    kill(env, 0)
    assert local.train(env, steps=96, out="there", resume=True, **options)["resumed_from_step"] == 40
    env.close()
    assert Path("there/latest.safetensors").read_bytes() == Path("here/latest.safetensors").read_bytes()


def test_a_sweep_as_tasks_equals_a_local_one_though_a_worker_is_killed(monkeypatch, tmp_path):
    def dies_once(*arguments, **options):
        if not (tmp_path / "died").exists():
            (tmp_path / "died").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return local.run(*arguments, **options)

    vary, settings = {"fluid.density": [1, 2], "body.cylinder.position.y": [2.6, 2.7]}, {"time.end": 3}
    local.sweep("small.toml", vary, settings=settings, out="here", device="cpu")
    monkeypatch.setattr(local._commands, "run", dies_once)
    spread.sweep("small.toml", vary, settings=settings, out="there")
    assert Path("died").exists()
    for name in ("sweep.csv", "run-3/bodies.csv"):
        assert Path("there", name).read_text() == Path("here", name).read_text()
    with pytest.raises(local.BadInput, match="already holds results"):
        spread.sweep("small.toml", vary, out="there")


def test_seeds_as_tasks_equal_local_ones():
    here = local.train("cartpole", seeds=range(2), steps=1500, out="here")
    there = spread.train("cartpole", seeds=range(2), steps=1500, out="there")
    assert (there["best"], there["steps"], there["resumed_from_step"]) == (here["best"], here["steps"], 0)
    for name in ("seed-0/latest.safetensors", "seed-1/policy.safetensors"):
        assert Path("there", name).read_bytes() == Path("here", name).read_bytes()


def test_more_actors_than_there_is_room_for_are_refused():
    with pytest.raises(RuntimeError, match="fewer actors"):
        spread.VectorEnv("cartpole", 1, threads=2, patience=0.5)


def test_the_manual_s_examples_work():
    run_examples("cluster.md")
