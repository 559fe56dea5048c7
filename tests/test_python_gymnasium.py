"""The tasks as environments of Gymnasium and of Stable-Baselines3."""

import copy

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence
from gymnasium.vector import AutoresetMode
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import DummyVecEnv

from finwake import TASKS, BadInput, Env
from finwake.sb3 import VecEnv

# Gymnasium's advice on unbounded observations and on actions in their own units.
pytestmark = pytest.mark.filterwarnings("ignore:.*(Box observation space|symmetric and normalized)")
BRIEF = {"time.end": 1.5}


def play(env, seed, steps):
    env.action_space.seed(seed)
    seen = [env.reset(seed=seed)]
    while len(seen) <= steps:
        seen.append(env.step(env.action_space.sample()))
        if np.ndim(seen[-1][2]) == 0 and any(seen[-1][2:4]):
            seen.append(env.reset())
    return seen


def test_every_task_of_the_command_is_registered(finwake):
    assert list(TASKS) == list(finwake.json("list")["tasks"])
    assert (TASKS["prey"], TASKS["karman-free"]) == ("finwake/Prey-v0", "finwake/KarmanFree-v0")


@pytest.mark.parametrize("name", TASKS)
def test_a_task_passes_the_checker_draws_itself_and_forgets_its_past(name):
    env = gymnasium.make(TASKS[name], render_mode="rgb_array").unwrapped
    fresh = play(env, 5, 3)
    frame = env.render()
    check_env(env)
    env.reset(seed=5)
    start = env.render()
    assert start.shape == frame.shape == (544, 640, 3) and frame.std() > 5 and (start != frame).any()
    assert data_equivalence(play(env, 5, 3), fresh, exact=True)
    assert all(step[0] in env.observation_space for step in fresh)


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
@pytest.mark.parametrize(("name", "settings", "steps"), [("cartpole", {"task.max_steps": 15}, 80), ("prey", BRIEF, 8)])
def test_the_native_batch_equals_gymnasium_s_own(name, settings, steps, mode):
    native = gymnasium.make_vec(TASKS[name], 3, settings=settings, autoreset_mode=mode)
    theirs = gymnasium.make_vec(TASKS[name], 3, "sync", {"autoreset_mode": mode}, settings=settings)
    assert native.metadata["autoreset_mode"] == mode
    seen = play(native, 1, steps)
    assert any(step[3].any() for step in seen[1:])
    assert data_equivalence(seen, play(theirs, 1, steps), exact=True)


def test_without_auto_reset_a_mask_resets_the_worlds_that_ended():
    env = gymnasium.make_vec(TASKS["cartpole"], 4, autoreset_mode="Disabled")
    ended, _ = np.zeros(4, bool), env.reset(seed=0)
    while not ended.any():
        before, _, ended, _, _ = env.step([0, 1, 1, 1])
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step([0] * 4)
    after, _ = env.reset(options={"reset_mask": ended})
    assert ((after != before).any(axis=1) == ended).all()
    env.step([0] * 4)


@pytest.mark.parametrize("make", [gymnasium.make, gymnasium.make_vec])
def test_nothing_is_stepped_or_drawn_before_a_reset(make):
    env = make(TASKS["prey"], render_mode="rgb_array").unwrapped
    for early in (env.render, lambda: env.step(env.action_space.sample())):
        with pytest.raises(gymnasium.error.ResetNeeded):
            early()


def test_a_batch_on_the_gpu_follows_the_cpu():
    cpu, gpu = (play(gymnasium.make_vec(TASKS["prey"], 2, device=name), 0, 1) for name in ("cpu", "software-gpu"))
    np.testing.assert_allclose(gpu[-1][0], cpu[-1][0], atol=1e-3)


def test_an_environment_survives_a_copy_and_a_fork():
    env = Env("prey")
    play(env, 0, 2)
    assert data_equivalence(copy.deepcopy(env).step(0), env.step(0), exact=True)
    forked = gymnasium.vector.AsyncVectorEnv([lambda: env], context="fork")
    assert (forked.reset(seed=3)[0][0] == env.reset(seed=3)[0]).all()
    forked.close()


def test_a_bad_action_is_refused_and_changes_no_world():
    env, twin = (gymnasium.make_vec(TASKS["cartpole"], 2) for _ in range(2))
    assert data_equivalence(env.reset(seed=0), twin.reset(seed=0))
    for actions in ([0, 2], [0, 0.5], [0, np.nan], [0], [[0, 1], [1, 0]]):
        with pytest.raises(BadInput, match="action"):
            env.step(actions)
    assert data_equivalence(env.step([0, 1]), twin.step([0, 1]), exact=True)


def test_the_adapter_equals_stable_baselines_own_batch():
    settings = {"task.max_steps": 15}
    ours = VecEnv(gymnasium.make_vec(TASKS["cartpole"], 3, settings=settings))
    theirs = DummyVecEnv([lambda: Env("cartpole", settings=settings)] * 3)
    seen = []
    for env in (ours, theirs):
        env.seed(2)
        seen.append([env.reset(), *map(env.step, np.random.default_rng(0).integers(2, size=(80, 3)))])
    assert {info["TimeLimit.truncated"] for step in seen[0][1:] for info in step[3] if len(info) > 1} == {True, False}
    assert data_equivalence(*seen, exact=True)


def test_stable_baselines_learns_through_the_adapter():
    model = PPO("MlpPolicy", VecEnv(gymnasium.make_vec(TASKS["cartpole"], 16)), 2e-3, 32, 256, seed=0, device="cpu")
    env = Env("cartpole")

    def lasts(seed):
        observation, ended, steps = env.reset(seed=seed)[0], [], 0
        while not any(ended):
            observation, _, *ended, _ = env.step(model.predict(observation, deterministic=True)[0])
            steps += 1
        return steps

    model.learn(10_000)
    # Random actions last 22 steps.
    assert np.mean([lasts(seed) for seed in range(4)]) > 100
