"""Any Gymnasium environment, as worlds for our learners."""

import json
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from ._errors import BadInput
from ._worlds import BLOWN_UP, RUNNING, TERMINATED, TRUNCATED, Floats, Step

#: They give each value of a discrete observation a row, where a network takes it one-hot.
TABULAR = ("q", "multi-q")


class Translation:
    """Between an environment's spaces and the rows of numbers that a learner sees."""

    def __init__(self, observation: spaces.Space[Any], action: spaces.Space[Any], learner: str | None) -> None:
        if not observation.is_np_flattenable:
            raise BadInput(
                f"the observations, {observation}, have no fixed size; wrap the environment to give them one"
            )
        self._observation, self._action = observation, action
        self._indices = _indices(observation) if str(learner).lower() in TABULAR else None
        if self._indices:
            seen = _quantities("observation", 0 * self._indices[1], self._indices[1] - 1, whole=True)
        else:
            flat: Any = spaces.flatten_space(observation)
            seen = _quantities("observation", flat.low, flat.high)
        self._choices = _indices(action)
        chosen: dict[str, Any]
        if self._choices and not isinstance(action, spaces.Tuple):
            chosen = {"discrete": [{"name": f"action_{i}", "choices": int(n)} for i, n in enumerate(self._choices[1])]}
        elif isinstance(action, spaces.Box) and action.is_bounded():
            chosen = {"continuous": _quantities("action", action.low.ravel(), action.high.ravel())}
        else:
            raise BadInput(f"the actions are {action}; give Discrete, MultiDiscrete, MultiBinary or a bounded Box")
        self.widths = (len(seen), len(*chosen.values()))
        #: In their native form.
        self.spaces = json.dumps({"observations": seen, "actions": chosen, "mirror": None})

    def row(self, observation: Any) -> Floats:
        if self._indices:
            return np.asarray(np.ravel(observation) - self._indices[0], np.float32)
        return np.asarray(spaces.flatten(self._observation, observation), np.float32)

    def action(self, row: Floats) -> Any:
        values = row + self._choices[0] if self._choices else row
        action = values.astype(self._action.dtype).reshape(self._action.shape or ())
        return int(action) if isinstance(self._action, spaces.Discrete) else action


def _indices(space: spaces.Space[Any]) -> tuple[Any, Any] | None:
    """The first value and the number of values in each part of a discrete space."""
    match space:
        case spaces.Discrete():
            return np.ravel(space.start), np.ravel(space.n)
        case spaces.MultiDiscrete():
            return space.start.ravel(), space.nvec.ravel()
        case spaces.MultiBinary():
            return 0, np.full(space.shape, 2).ravel()
        case spaces.Tuple() if all(isinstance(part, spaces.Discrete) for part in space):
            parts: Any = space.spaces
            return np.array([part.start for part in parts]), np.array([part.n for part in parts])
    return None


def _quantities(name: str, lows: Any, highs: Any, whole: bool = False) -> list[dict[str, Any]]:
    # Some environments write the greatest float for no bound.
    ranges = [[float(low), float(high)] for low, high in zip(lows, highs, strict=True)]
    bounded = [ends if max(map(abs, ends)) < 1e37 else None for ends in ranges]
    return [{"name": f"{name}_{index}", "range": ends, "whole": whole} for index, ends in enumerate(bounded)]


class Foreign:
    """Makes batches of an environment, and leaves each copy to `closing`."""

    def __init__(self, make: Callable[[], gymnasium.Env[Any, Any]], learner: str | None, closing: ExitStack) -> None:
        self._make: Callable[[], gymnasium.Env[Any, Any]] = lambda: closing.enter_context(make())
        first = self._make()
        self._spare = [first]
        self.translation = Translation(first.observation_space, first.action_space, learner)
        self.name = first.spec.id.replace("/", "-") if first.spec else type(first.unwrapped).__name__

    def worlds(self, count: int) -> "ForeignWorlds":
        envs = [self._spare.pop() if self._spare else self._make() for _ in range(count)]
        if len({id(env.unwrapped) for env in envs}) < count:
            raise BadInput("the function gave the same environment twice; have it make a new one each time")
        return ForeignWorlds(envs, self.translation)


class ForeignWorlds:
    """Its saved state is each episode's seed and actions, which it plays again, so environments need not pickle."""

    def __init__(self, envs: list[gymnasium.Env[Any, Any]], translation: Translation) -> None:
        self._envs, self._translation = envs, translation
        self._observations = np.zeros((len(envs), translation.widths[0]), np.float32)
        self._rewards = np.zeros(len(envs), np.float32)
        self._ends = np.full(len(envs), TRUNCATED, np.uint8)
        self._successes = np.zeros(len(envs), bool)
        self._episodes: list[tuple[int, list[list[float]]] | None] = [None] * len(envs)

    def reset(self, seeds: Sequence[int | None]) -> Floats:
        for world, seed in enumerate(seeds):
            if seed is not None:
                self._reset(world, seed)
        return self._observations

    def step(self, actions: Floats) -> Step:
        for world in np.flatnonzero(self._ends == RUNNING).tolist():
            self._step(world, actions[world])
        return self._observations, self._rewards, self._ends, self._successes

    def save(self) -> bytes:
        return json.dumps(self._episodes).encode()

    def restore(self, state: bytes) -> None:
        for world, episode in enumerate(json.loads(state)):
            if episode:
                self._reset(world, episode[0])
                for action in episode[1]:
                    self._step(world, np.array(action, np.float32))
                    # An environment that does not follow its seed may end sooner this time.
                    if self._ends[world] != RUNNING:
                        self._reset(world, episode[0])

    def _reset(self, world: int, seed: int) -> None:
        # Older generators take only 32 bits.
        observation, _ = self._envs[world].reset(seed=int(np.random.SeedSequence(seed).generate_state(1)[0]))
        row = self._translation.row(observation)
        if row.shape != self._observations[world].shape or not np.isfinite(row).all():
            raise BadInput(f"the environment's reset gave {observation!r}; give finite numbers that fit its space")
        self._observations[world], self._ends[world], self._episodes[world] = row, RUNNING, (seed, [])

    def _step(self, world: int, action: Floats) -> None:
        observation, reward, terminated, truncated, info = self._envs[world].step(self._translation.action(action))
        row = self._translation.row(observation)
        if np.isfinite(row).all() and np.isfinite(np.float32(float(reward))):
            self._observations[world], self._rewards[world] = row, float(reward)
            self._ends[world] = TERMINATED if terminated else TRUNCATED if truncated else RUNNING
            self._successes[world] = info.get("is_success", info.get("success", False))
        else:
            self._rewards[world], self._ends[world], self._successes[world] = 0.0, BLOWN_UP, False
        if self._ends[world] != RUNNING:
            self._episodes[world] = None
        elif episode := self._episodes[world]:
            episode[1].append(action.tolist())
