"""Time Finwake's learners beside Stable-Baselines3's, with the same settings, on one thread and in one world.

    python benches/peers/sb3.py [dqn ppo ddpg] [--finwake target/release/finwake]

Needs stable-baselines3. Rates are steps for each second of CPU time, and leave out start-up and the random steps
before the first update. Stable-Baselines3 runs at its best, with fused Adam and subnormal numbers flushed.
"""

import argparse
import json
import resource
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from typing import Any

import numpy as np
import stable_baselines3 as sb3
import torch
from stable_baselines3.common.noise import NormalActionNoise


@dataclass
class Trial:
    task: str
    gymnasium_task: str
    warm_up: int
    timed: int
    net_arch: list[int]
    # Both libraries know these by the same names.
    settings: dict[str, Any]


REPLAY = {"buffer_size": 100_000, "gamma": 0.99, "train_freq": 1, "gradient_steps": 1}
TRIALS = {
    "dqn": Trial(
        "cartpole",
        "CartPole-v1",
        1100,
        6000,
        [128, 128, 128],
        REPLAY
        | {"learning_rate": 5e-4, "batch_size": 32, "learning_starts": 1000, "target_update_interval": 250}
        | {"tau": 1.0, "exploration_fraction": 0.1, "exploration_final_eps": 0.05, "max_grad_norm": 10.0},
    ),
    "ppo": Trial(
        "cartpole",
        "CartPole-v1",
        2048,
        20480,
        [64, 64],
        {"learning_rate": 3e-4, "n_steps": 2048, "batch_size": 64, "n_epochs": 10, "gamma": 0.99, "gae_lambda": 0.95}
        | {"clip_range": 0.2, "ent_coef": 0.0, "vf_coef": 0.5, "max_grad_norm": 0.5},
    ),
    "ddpg": Trial(
        "pendulum",
        "Pendulum-v1",
        420,
        600,
        [400, 400],
        REPLAY | {"learning_rate": 1e-3, "batch_size": 256, "learning_starts": 400, "tau": 0.005},
    ),
}


def time_peer(learner: str, trial: Trial) -> float:
    optimiser = {"fused": True, "eps": 1e-5 if learner == "ppo" else 1e-8}
    policy = {"net_arch": trial.net_arch, "optimizer_kwargs": optimiser}
    noise = {"action_noise": NormalActionNoise(np.zeros(1), np.full(1, 0.1))} if learner == "ddpg" else {}
    model = getattr(sb3, learner.upper())(
        "MlpPolicy", trial.gymnasium_task, policy_kwargs=policy, seed=0, device="cpu", **trial.settings, **noise
    )
    model.learn(trial.warm_up)
    started = time.process_time()
    model.learn(trial.timed, reset_num_timesteps=False)
    return time.process_time() - started


def time_finwake(program: str, learner: str, trial: Trial) -> float:
    """The CPU seconds of a long training, less those of one that ends just after the warm-up."""
    settings = trial.settings | {"net_arch": trial.net_arch, "normalize_observations": False, "normalize_reward": False}

    def seconds(steps: int) -> float:
        # Removing the task's own table for this learner leaves the defaults, which the settings then override.
        changes = [f"learner.{learner}=", "train.evaluations=1", "train.eval_episodes=1"]
        changes += [f"learner.{key}={json.dumps(value)}" for key, value in settings.items()]
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        with tempfile.TemporaryDirectory() as folder:
            command = [program, "train", trial.task, f"--learner={learner}", f"--steps={steps}", f"--out={folder}"]
            command += ["--envs=1", "--threads=1", "--device=cpu", "--quiet", *(f"--set={one}" for one in changes)]
            subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime

    return seconds(trial.warm_up + trial.timed) - seconds(trial.warm_up)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("learners", nargs="*", default=list(TRIALS), help="any of " + ", ".join(TRIALS))
    parser.add_argument("--finwake", default="target/release/finwake")
    parser.add_argument("--repeats", type=int, default=3, help="the median of this many is reported")
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    for learner in arguments.learners:
        trial = TRIALS[learner]
        pairs = [
            (time_finwake(arguments.finwake, learner, trial), time_peer(learner, trial))
            for _ in range(arguments.repeats)
        ]
        ours, theirs = (trial.timed / statistics.median(seconds) for seconds in zip(*pairs, strict=True))
        peer = f"stable-baselines3 {sb3.__version__}"
        print(
            json.dumps(
                {"learner": learner, "finwake": round(ours), peer: round(theirs), "ratio": round(ours / theirs, 2)}
            )
        )


if __name__ == "__main__":
    main()
