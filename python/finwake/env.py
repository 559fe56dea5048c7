"""Tasks as Gymnasium environments."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.utils import seeding
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from ._errors import BadInput
from ._settings import Settings, Source, assignments
from ._worlds import BLOWN_UP, RUNNING, TERMINATED, TRUNCATED, Floats, Pixels, Spaces, Task, VisibleWorlds

Info = dict[str, Any]
Mask = NDArray[np.bool_]
METADATA: Info = {"render_modes": ["rgb_array"], "render_fps": 10}


class Env(gymnasium.Env[Floats, Any]):
    """One world of a built-in task, a task file or a dict.

    As an episode ends, its info gives `is_success`, and `blown_up`, which counts as a truncation.
    """

    metadata = METADATA

    def __init__(
        self,
        task: Source,
        *,
        settings: Settings = None,
        device: str = "cpu",
        threads: int | None = 1,
        render_mode: str | None = None,
    ) -> None:
        self.render_mode = _render_mode(render_mode)
        self.task = Task(task, assignments(settings), device, threads)
        self.worlds = self.task.worlds(1)
        spaces = Spaces(self.worlds.spaces)
        self.observation_space, self.action_space = spaces.observation, spaces.action
        self.observation_names, self.action_names = spaces.observation_names, spaces.action_names
        self._started = self._running = False

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Floats, Info]:
        super().reset(seed=seed)
        observations = self.worlds.reset([_episode_seed(self.np_random)])
        self._started = self._running = True
        return observations[0], {}

    def step(self, action: Any) -> tuple[Floats, float, bool, bool, Info]:
        if not self._running:
            raise ResetNeeded("no episode is running; call reset first")
        observations, rewards, ends, successes = self.worlds.step(_rows(action, 1, self.action_names))
        end = int(ends[0])
        self._running = end == RUNNING
        info = {} if self._running else {"is_success": bool(successes[0]), "blown_up": end == BLOWN_UP}
        return observations[0], float(rewards[0]), end == TERMINATED, end >= TRUNCATED, info

    def render(self) -> Any:
        return _frames(self.worlds, 1, self._started)[0] if self.render_mode else None

    def __getstate__(self) -> Info:
        return {**vars(self), "worlds": self.worlds.save()}

    def __setstate__(self, state: Info) -> None:
        vars(self).update(state, worlds=state["task"].worlds(1))
        self.worlds.restore(state["worlds"])


class VectorEnv(gymnasium.vector.VectorEnv[Floats, Any, NDArray[Any]]):
    """Worlds of one task that step as a native batch. World `i` plays as an `Env` that was reset with `seed + i`."""

    metadata = METADATA | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        task: Source,
        num_envs: int = 1,
        *,
        settings: Settings = None,
        device: str = "auto",
        threads: int | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        render_mode: str | None = None,
    ) -> None:
        self.render_mode = _render_mode(render_mode)
        self.autoreset_mode = AutoresetMode(autoreset_mode)
        self.metadata = METADATA | {"autoreset_mode": self.autoreset_mode}
        self.task = Task(task, assignments(settings), device, threads)
        spaces = self.task.spaces()
        self.worlds, self.num_envs = self.make_worlds(num_envs), num_envs
        self.single_observation_space, self.single_action_space = spaces.observation, spaces.action
        self.observation_space = batch_space(spaces.observation, num_envs)
        self.action_space = batch_space(spaces.action, num_envs)
        self.observation_names, self.action_names = spaces.observation_names, spaces.action_names
        self._generators = [np.random.default_rng() for _ in range(num_envs)]
        self._started = False
        self._ended: Mask = np.ones(num_envs, bool)

    def make_worlds(self, count: int) -> VisibleWorlds:
        """Another batch of the task, in the same place."""
        return self.task.worlds(count)

    def reset(self, *, seed: int | list[int | None] | None = None, options: Info | None = None) -> tuple[Floats, Info]:
        """`options["reset_mask"]` chooses the worlds to reset; by default all."""
        mask = np.asarray((options or {}).get("reset_mask", np.ones(self.num_envs)), bool)
        if isinstance(seed, int | np.integer):
            super().reset(seed=int(seed))
            seed = [int(seed) + world for world in range(self.num_envs)]
        seeds = [None] * self.num_envs if seed is None else seed
        if not mask.shape == (len(seeds),) == (self.num_envs,):
            raise BadInput(f"a list of seeds or a reset_mask needs an entry for each of the {self.num_envs} worlds")
        if not (self._started or mask.all()):
            raise ResetNeeded("the first reset starts every world; leave out its reset_mask")
        for world, given in enumerate(seeds):
            if given is not None and mask[world]:
                self._generators[world], _ = seeding.np_random(given)
        self._started = True
        return self._reset(mask), {}

    def step(self, actions: Any) -> tuple[Floats, NDArray[np.float64], Mask, Mask, Info]:
        resting = self._ended
        if not self._started or (self.autoreset_mode == AutoresetMode.DISABLED and resting.any()):
            raise ResetNeeded(f"no episode is running in the worlds {np.flatnonzero(resting)}; call reset first")
        observations, rewards, ends, successes = self.worlds.step(_rows(actions, self.num_envs, self.action_names))
        ends = np.where(resting, RUNNING, ends)
        ended = ends != RUNNING
        info: Info = {}
        if ended.any():
            info = {"is_success": successes & ended, "blown_up": ends == BLOWN_UP}
            info |= {f"_{key}": ended.copy() for key in info}
            if self.autoreset_mode == AutoresetMode.SAME_STEP:
                last = np.full(self.num_envs, None, object)
                for world in np.flatnonzero(ended):
                    last[world] = observations[world]
                info = {"final_obs": last, "_final_obs": ended.copy(), "final_info": info, "_final_info": ended.copy()}
        self._ended = ended | resting
        due = ended if self.autoreset_mode == AutoresetMode.SAME_STEP else resting
        if due.any():
            observations = self._reset(due)
        return observations, np.where(resting, 0.0, rewards.astype(float)), ends == TERMINATED, ends >= TRUNCATED, info

    def render(self) -> Any:
        return self.frames() if self.render_mode else None

    def frames(self) -> tuple[Pixels, ...]:
        """A picture of each world, whatever the render mode."""
        return _frames(self.worlds, self.num_envs, self._started)

    def _reset(self, mask: Mask) -> Floats:
        pairs = zip(self._generators, mask, strict=True)
        observations = self.worlds.reset([_episode_seed(generator) if due else None for generator, due in pairs])
        self._ended = self._ended & ~mask
        return observations


def _episode_seed(generator: np.random.Generator) -> int:
    return int(generator.integers(2**61))


def _frames(worlds: VisibleWorlds, count: int, started: bool) -> tuple[Pixels, ...]:
    if not started:
        raise ResetNeeded("there is no episode to draw; call reset first")
    return tuple(worlds.render(world) for world in range(count))


def _render_mode(mode: str | None) -> str | None:
    if mode not in (None, "rgb_array"):
        raise BadInput(f"render_mode is {mode!r}; use 'rgb_array', which Gymnasium's HumanRendering can show")
    return mode


def _rows(actions: ArrayLike, worlds: int, names: list[str]) -> Floats:
    rows = np.asarray(actions, np.float32)
    if rows.size != worlds * len(names) or (worlds > 1 and len(rows) != worlds):
        raise BadInput(f"the actions have the shape {rows.shape}; give {names} for each of {worlds} worlds")
    return rows.reshape(worlds, -1)
