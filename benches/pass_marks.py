"""Train every learner on cartpole or pendulum with default settings, and compare it with the usual pass mark.

    python benches/pass_marks.py [cartpole/dqn pendulum/sac ...] [--finwake target/release/finwake]

A learner's figure is the median, over three seeds, of its best policy's mean return in 100 unseen episodes.
The exit status is 1 if any is below its mark.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
from typing import Any

MARKS = {"cartpole": 475.0, "pendulum": -200.0}
PAIRS = [f"cartpole/{learner}" for learner in ["dqn", "ppo", "a2c", "q", "multi-q"]]
PAIRS += [f"pendulum/{learner}" for learner in ["ppo", "a2c", "ddpg", "ddpg-entropy", "td3", "sac"]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("pairs", nargs="*", default=PAIRS)
    parser.add_argument("--finwake", default="target/release/finwake")
    parser.add_argument("--first-seed", type=int, default=0)
    arguments = parser.parse_args()

    def finwake(*words: str) -> Any:
        command = [arguments.finwake, *words, "--threads=1", "--json", "--quiet"]
        return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)

    passed = True
    for pair in arguments.pairs:
        task, learner = pair.split("/")
        trainings, returns = [], []
        for seed in range(arguments.first_seed, arguments.first_seed + 3):
            with tempfile.TemporaryDirectory() as folder:
                trainings.append(finwake("train", task, f"--learner={learner}", f"--seed={seed}", f"--out={folder}"))
                returns.append(round(finwake("eval", folder, "--episodes=100")["mean_return"], 1))
        median, seconds = statistics.median(returns), statistics.median(one["seconds"] for one in trainings)
        passed &= median >= MARKS[task]
        row = {"pair": pair, "steps": trainings[0]["steps"], "seconds": round(seconds, 1), "returns": returns}
        print(json.dumps(row | {"median": median, "mark": MARKS[task]}), flush=True)
    sys.exit(not passed)


if __name__ == "__main__":
    main()
