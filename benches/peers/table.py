"""Print Finwake's speed beside its peers', as Markdown tables. `benches/compare` installs the peers and runs this."""

import argparse
import json
import subprocess
import sys
from pathlib import Path
from typing import Any

PEERS = Path(__file__).parent

# For each grid, the cases and the numbers of worlds that are set beside lbmpy's bare kernel on it.
WORK = {
    (500, 200): [("fluid", 1), ("street", 1), ("swim", 1), ("swim", 16)],
    (200, 800): [("dkt", 1)],
    (2048, 2048): [("fluid", 1)],
}


def output(*command: object) -> str:
    return subprocess.run([str(word) for word in command], check=True, stdout=subprocess.PIPE, text=True).stdout


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_heading(labels: list[str], numbers: list[str]) -> None:
    print_row(*labels, *numbers)
    print_row(*["---"] * len(labels), *["---:"] * len(numbers))


def compare_solvers(arguments: argparse.Namespace) -> None:
    print_heading(["Case", "Cells"], ["Worlds", "Threads", "Finwake, MLUPS", "lbmpy, MLUPS", "Ratio"])
    theirs: dict[str, Any] = {}
    busy = False
    for threads in arguments.threads:
        shared = [f"--threads={threads}", f"--seconds={arguments.seconds}"]
        for (nx, ny), cases in WORK.items():
            # lbmpy shares its time among three kernels, of which the fastest counts.
            peer = [PEERS / "lbmpy_kernel.py", f"--nx={nx}", f"--ny={ny}", f"--threads={threads}"]
            theirs = json.loads(output(arguments.lbmpy_python, *peer, f"--seconds={3 * arguments.seconds}"))
            busy |= theirs["cpu_per_wall"] < 0.9 * threads
            for name, worlds in cases:
                bench = ["bench", name, f"--cells={nx}x{ny}", f"--envs={worlds}", "--device=cpu", "--json", "--quiet"]
                ours = json.loads(output(arguments.finwake, *bench, *shared))
                rates = ours["median_mlups"], theirs["median_mlups"]
                figures = [f"{rate:,.0f}" for rate in rates]
                print_row(f"`{name}`", f"{nx} × {ny}", worlds, threads, *figures, f"{rates[0] / rates[1]:.2f}")
    print(f"\nMedians, beside {theirs['peer']}.")
    if busy:
        print("Other work took over a tenth of the processor's time: run it again on a quiet machine.")


def compare_learners(arguments: argparse.Namespace) -> None:
    options = [f"--finwake={arguments.finwake}", f"--repeats={arguments.repeats}"]
    lines = output(sys.executable, PEERS / "sb3.py", *options).splitlines()
    rows = [json.loads(line) for line in lines]
    peer = next(key for key in rows[0] if key.startswith("stable-baselines3"))
    print_heading(["Learner"], ["Finwake, steps/s", f"{peer}, steps/s", "Ratio"])
    for row in rows:
        print_row(f"`{row['learner']}`", f"{row['finwake']:,}", f"{row[peer]:,}", f"{row['ratio']:.2f}")


def main() -> None:
    tables = {"solver": compare_solvers, "learners": compare_learners}
    parser = argparse.ArgumentParser(prog="benches/compare", description=__doc__)
    parser.add_argument("tables", nargs="*", default=list(tables), help="solver, learners, or by default both")
    parser.add_argument("--finwake", required=True)
    parser.add_argument("--lbmpy-python", required=True)
    parser.add_argument("--threads", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--seconds", type=int, default=3, help="for each timing of a solver")
    parser.add_argument("--repeats", type=int, default=1, help="of each timing of a learner")
    arguments = parser.parse_args()
    if unknown := set(arguments.tables) - set(tables):
        parser.error(f"there is no table {unknown.pop()}; use solver or learners")
    for name in arguments.tables:
        tables[name](arguments)
        print()


if __name__ == "__main__":
    main()
