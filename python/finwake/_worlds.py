"""The contract that every batch of worlds keeps, whether it is native, on Ray, or made of Gymnasium environments."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypeAlias

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from . import _core
from ._settings import Source

Floats: TypeAlias = NDArray[np.float32]
Pixels: TypeAlias = NDArray[np.uint8]
#: Observations, rewards, ends and successes, each with a row for every world.
Step: TypeAlias = tuple[Floats, Floats, NDArray[np.uint8], NDArray[np.bool_]]

#: How an episode stands. One that has blown up counts as truncated, at its last good observation.
RUNNING, TERMINATED, TRUNCATED, BLOWN_UP = range(4)


class Worlds(Protocol):
    """Nothing resets by itself, and an episode depends only on its seed and its actions."""

    def reset(self, seeds: Sequence[int | None]) -> Floats:
        """Starts an episode in each world that has a seed, and gives every world's observation."""

    def step(self, actions: Floats) -> Step:
        """Takes an action in each running world. The others rest, and give what they gave last."""

    def save(self) -> bytes: ...

    def restore(self, state: bytes) -> None: ...


class VisibleWorlds(Worlds, Protocol):
    def render(self, world: int) -> Pixels: ...


@dataclass(frozen=True)
class Task:
    """All that it takes to make worlds of a task, in any process."""

    source: Source
    assignments: list[str]
    device: str
    threads: int | None

    def worlds(self, count: int) -> _core.Worlds:
        return _core.Worlds(self.source, count, _core.Job(self.assignments, device=self.device, threads=self.threads))

    def spaces(self) -> "Spaces":
        return Spaces(_core.spaces(self.source, _core.Job(self.assignments)))


class Spaces:
    """A task's spaces, from their native form."""

    def __init__(self, text: str) -> None:
        self.text, native = text, json.loads(text)
        ((kind, actions),) = native["actions"].items()
        self.observation_names: list[str] = [quantity["name"] for quantity in native["observations"]]
        self.action_names: list[str] = [action["name"] for action in actions]
        self.observation: spaces.Space[Any] = _box(native["observations"])
        self.action: spaces.Space[Any]
        if kind == "continuous":
            self.action = _box(actions)
        elif len(actions) == 1:
            self.action = spaces.Discrete(actions[0]["choices"])
        else:
            self.action = spaces.MultiDiscrete([head["choices"] for head in actions])


def _box(quantities: list[dict[str, Any]]) -> spaces.Box:
    low, high = np.array([quantity["range"] or [-np.inf, np.inf] for quantity in quantities], np.float32).T
    return spaces.Box(low, high)
