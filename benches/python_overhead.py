"""What a step costs beyond its cost in Rust, from Python and over Ray.

python benches/python_overhead.py         the fish tasks, through Gymnasium
python benches/python_overhead.py ray     a task that costs next to nothing, on the cluster that RAY_ADDRESS names
"""

import sys
import time
from statistics import median
from typing import Any

import gymnasium

import finwake


def from_python(name: str, worlds: int, seconds: float = 1.0) -> str:
    """Rust's time is that of the very same steps, so a change in the machine's speed touches both alike."""
    task = finwake.TASKS[name]
    env: Any = gymnasium.make_vec(task, worlds, threads=1) if worlds > 1 else gymnasium.make(task)
    native, wholes, extras = env.unwrapped.worlds, list[float](), []
    env.reset(seed=0)
    while sum(wholes) < seconds:
        actions = env.action_space.sample()
        inside, start = native.native_seconds, time.perf_counter()
        _, _, terminated, truncated, _ = env.step(actions)
        wholes.append(time.perf_counter() - start)
        extras.append(wholes[-1] / (native.native_seconds - inside) - 1)
        if worlds == 1 and (terminated or truncated):
            env.reset()
    return f"{name:12} {worlds} worlds: {1e3 * median(wholes):6.2f} ms a step, {median(extras):.1%} more than in Rust"


def over_ray(actors: int, steps: int = 150) -> str:
    import finwake.ray

    # An episode of `pendulum` outlasts the timing, so no reset is in it.
    env = finwake.ray.VectorEnv("pendulum", 8 * actors, actors=actors)
    env.reset(seed=0)
    actions, times, start = env.action_space.sample(), [], time.process_time()
    for _ in range(steps):
        before = time.perf_counter()
        env.step(actions)
        times.append(time.perf_counter() - before)
    driver = (time.process_time() - start) / steps
    env.close()
    return f"{actors} actors: {1e3 * median(times):.2f} ms a step, and {1e3 * driver:.2f} ms of the driver's CPU"


if __name__ == "__main__":
    if sys.argv[1:] == ["ray"]:
        import ray

        ray.init()
        for actors in (1, 2, 4, 8):
            if actors <= ray.cluster_resources()["CPU"]:
                print(over_ray(actors))
    else:
        for name in ("prey", "prey-moving", "karman", "karman-free", "follow"):
            print(from_python(name, 1), from_python(name, 8), sep="\n")
