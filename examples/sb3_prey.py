"""Stable-Baselines3's PPO learns to catch food, on the native batch. Give a seed, or none for 0."""

import sys

import gymnasium
from stable_baselines3 import PPO
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.vec_env import VecMonitor

import finwake.sb3

env = VecMonitor(finwake.sb3.VecEnv(gymnasium.make_vec("finwake/Prey-v0", 8)))
seed = int(sys.argv[1]) if sys.argv[1:] else 0
model = PPO("MlpPolicy", env, n_steps=64, batch_size=128, learning_rate=2e-3, gamma=0.95, seed=seed, device="cpu")


def judge() -> str:
    caught: list[bool] = []
    env.seed(1000)
    mean, _ = evaluate_policy(
        model, env, 24, callback=lambda seen, _: caught.append(seen["info"]["is_success"]) if seen["done"] else None
    )
    return f"caught {sum(caught)} of {len(caught)}, with a mean return of {mean:.2f}"


print("untrained:", judge())
model.learn(12_000)
print("trained:", judge())
