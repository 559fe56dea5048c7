"""Past one machine, on Ray. Results equal those of one machine with the same kind of device."""

from ._env import VectorEnv
from ._tasks import sweep, train

__all__ = ["VectorEnv", "sweep", "train"]
