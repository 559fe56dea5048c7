"""Drop a fish, a foil or a particle into a 2-D flow, and train it to swim.

Importing this registers each task with Gymnasium, as `finwake/Prey-v0`, `finwake/KarmanFree-v0` and so on.
"""

import gymnasium

from . import _core
from ._commands import run, sweep
from ._errors import BadInput, BlowUp
from ._learning import Policy, evaluate, train
from ._simulation import Fields, Simulation
from .env import Env, VectorEnv

__all__ = [
    "TASKS",
    "BadInput",
    "BlowUp",
    "Env",
    "Fields",
    "Policy",
    "Simulation",
    "VectorEnv",
    "evaluate",
    "run",
    "sweep",
    "train",
]
__version__ = _core.VERSION

#: Each built-in task's name, with its name in Gymnasium.
TASKS = {name: f"finwake/{name.title().replace('-', '')}-v0" for name in _core.TASKS}

for _name, _id in TASKS.items():
    gymnasium.register(_id, "finwake.env:Env", vector_entry_point="finwake.env:VectorEnv", kwargs={"task": _name})
