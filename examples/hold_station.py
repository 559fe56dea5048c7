"""A new task from a Simulation: a fish learns which tail beat holds its place in a stream."""

import numpy as np
from numpy.typing import NDArray

import finwake

FISH = {"name": "fish", "shape": {"kind": "naca", "code": "0012", "length": 1}, "position": [1.5, 0.5]}
CASE = {
    "domain": {"size": [4, 1], "cell": 1 / 32, "left": {"kind": "inflow", "speed": 0.1}, "right": "outflow"},
    "fluid": {"density": 1, "kinematic_viscosity": 2e-4},
    "time": {"end": 10, "step": 0.002},
    "body": [FISH | {"density": 1.05, "free": ["x"], "gait": {"kind": "carangiform", "period": 1, "amplitude": 0.1}}],
}
tank = finwake.Simulation(CASE, worlds=8)


def play(policies: NDArray[np.float64]) -> NDArray[np.float64]:
    """Plays one linear policy in each world, and gives their returns."""
    tank.reset()
    returns = np.zeros(tank.worlds)
    while tank.time[0] < tank.end:
        fish = tank.body("fish")
        observation = np.stack([np.ones(tank.worlds), 5 * (fish["x"] - 1.5), 10 * fish["vx"]], axis=1)
        action = np.tanh((policies * observation).sum(axis=1))
        tank.set("body.fish.gait.amplitude", 0.06 + 0.06 * action, blend_time=0.5)
        tank.step(0.5)
        returns -= abs(tank["fish.x"] - 1.5) + tank["fish.power"]
    return returns


# The cross-entropy method. World 0 plays the mean policy.
random, mean = np.random.default_rng(0), np.zeros(3)
for generation in range(6):
    policies = mean + random.normal(size=(tank.worlds, 3)) * (np.arange(tank.worlds) > 0)[:, None]
    returns = play(policies)
    mean = policies[returns.argsort()[-2:]].mean(axis=0)
    print(f"generation {generation}: return {returns[0]:.3f}")
