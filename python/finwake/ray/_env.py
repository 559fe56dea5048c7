"""One vector environment whose native batches live in Ray actors.

An episode depends only on its seed and its actions. So the driver keeps the calls since the oldest episode began, and
a new actor that is given them stands exactly where a lost one stood.
"""

import io
import itertools
import os
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import ray
from ray.exceptions import OutOfMemoryError, RayActorError, RayTaskError

from .. import _core, env
from .._errors import BadInput
from .._settings import Source
from .._worlds import RUNNING, Floats, Pixels, Step, Task

#: A method of `_core.Worlds`, and its arguments.
Call = tuple[str, tuple[Any, ...]]
#: Actors that may die in a row on one call, before the call is taken to be what kills them.
MOST_LOSSES = 5


class VectorEnv(env.VectorEnv):
    """A `finwake.VectorEnv` over `actors` Ray actors, each of which takes `threads` CPUs and `gpus` GPUs.

    By default there are as many as the cluster now has room for. One that finds no room within `patience` seconds,
    at the start or in place of a lost one, is an error.
    """

    def __init__(
        self,
        task: Source,
        num_envs: int = 1,
        *,
        actors: int | None = None,
        threads: int = 1,
        gpus: float = 0,
        patience: float = 300,
        **options: Any,
    ) -> None:
        self._actors = _Actors(actors, {"num_cpus": threads, "num_gpus": gpus}, patience)
        super().__init__(located(task), num_envs, threads=threads, **{"device": "gpu" if gpus else "cpu", **options})

    def make_worlds(self, count: int) -> "_Worlds":
        if count < 1:
            raise BadInput(f"num_envs is {count}; give at least 1")
        return _Worlds(self._actors, self.task, count)

    def close_extras(self, **_: Any) -> None:
        self._actors.close()


def located(source: Any) -> Any:
    """Workers have another working folder."""
    return os.path.abspath(source) if not isinstance(source, Mapping) and os.path.isfile(source) else source


@ray.remote
class Host:
    """Holds a share of several batches, as a training has one for learning and one for judging."""

    def __init__(self) -> None:
        self._batches: dict[int, _core.Worlds] = {}

    def open(self, key: int, task: Task, count: int, past: list[Call]) -> None:
        self._batches[key] = task.worlds(count)
        for call in past:
            self.call(key, call)

    def call(self, key: int, call: Call) -> Any:
        return getattr(self._batches[key], call[0])(*call[1])

    def drop(self, key: int) -> None:
        self._batches.pop(key, None)


class _Actors:
    def __init__(self, count: int | None, needs: dict[str, float], patience: float) -> None:
        if count is not None and count < 1:
            raise BadInput(f"actors is {count}; give at least 1")
        self._count, self._needs, self._patience = count, needs, patience
        self.hosts: dict[int, Any] = {}
        self.keys = itertools.count()

    def count(self) -> int:
        if self._count is None:
            if not ray.is_initialized():
                ray.init()
            has, needs = ray.cluster_resources(), {"CPU": self._needs["num_cpus"], "GPU": self._needs["num_gpus"]}
            room = [has.get(name, 0) / needed for name, needed in needs.items() if needed]
            self._count = max(1, int(min(room)))
        return self._count

    def start(self, places: list[int]) -> None:
        fresh = [place for place in places if place not in self.hosts]
        self.hosts |= {place: Host.options(**self._needs).remote() for place in fresh}  # type: ignore[attr-defined]
        ready = [self.hosts[place].__ray_ready__.remote() for place in fresh]
        if ready and ray.wait(ready, num_returns=len(ready), timeout=self._patience)[1]:
            self.close()
            raise RuntimeError(
                f"in {self._patience} s, Ray found no room for {len(fresh)} more actors with {self._needs} each. Its "
                f"cluster has {ray.cluster_resources()}; ask for fewer actors, or add nodes"
            )

    def discard(self, place: int) -> None:
        ray.kill(self.hosts.pop(place))

    def close(self) -> None:
        for place in list(self.hosts):
            self.discard(place)


class _Share:
    """The worlds of one actor, and the calls that lead to their state."""

    def __init__(self, first: int, end: int) -> None:
        self.rows, self.count = slice(first, end), end - first
        self.host: Any = None
        self.past: list[Call] = []
        #: For each world that has begun, the place in `past` of the call that began it.
        self._starts: dict[int, int] = {}

    def remember(self, call: Call) -> None:
        match call:
            case ("reset", (seeds,)):
                self._starts |= {world: len(self.past) for world, seed in enumerate(seeds) if seed is not None}
            case ("restore", _):
                self._starts = dict.fromkeys(range(self.count), len(self.past))
            case ("save" | "render", _):
                return
        self.past.append(call)
        if oldest := min(self._starts.values(), default=0):
            del self.past[:oldest]
            self._starts = {world: start - oldest for world, start in self._starts.items()}


class _Worlds:
    def __init__(self, actors: _Actors, task: Task, count: int) -> None:
        self._actors, self._task, self._key = actors, task, next(actors.keys)
        parts = min(actors.count(), count)
        self._shares = [_Share(count * part // parts, count * (part + 1) // parts) for part in range(parts)]
        self._spaces = task.spaces()
        self._observations = np.zeros((count, len(self._spaces.observation_names)), np.float32)
        self._running = np.zeros(count, bool)
        # A node that cannot make its worlds says so now, and not at the first step.
        self._call({place: ("reset", ([None] * share.count,)) for place, share in enumerate(self._shares)})

    def reset(self, seeds: Sequence[int | None]) -> Floats:
        due = [(place, seeds[share.rows]) for place, share in enumerate(self._shares)]
        calls = {place: ("reset", (own,)) for place, own in due if any(seed is not None for seed in own)}
        for place, observations in self._call(calls).items():
            self._observations[self._shares[place].rows] = observations
        self._running |= [seed is not None for seed in seeds]
        return self._observations.copy()

    def step(self, actions: Floats) -> Step:
        # A bad action must change no world, in any actor.
        _core.admit(self._spaces.text, actions[self._running])
        calls = {place: ("step", (actions[share.rows].copy(),)) for place, share in enumerate(self._shares)}
        observations, rewards, ends, successes = map(np.concatenate, zip(*self._call(calls).values(), strict=True))
        self._observations, self._running = observations.copy(), ends == RUNNING
        return observations, rewards, ends, successes

    def render(self, world: int) -> Pixels:
        place, share = next((place, share) for place, share in enumerate(self._shares) if world < share.rows.stop)
        pixels: Pixels = self._call({place: ("render", (world - share.rows.start,))})[place]
        return pixels.copy()

    def save(self) -> bytes:
        states = self._call(dict.fromkeys(range(len(self._shares)), ("save", ()))).values()
        file = io.BytesIO()
        np.savez(file, self._observations, self._running, *(np.frombuffer(state, np.uint8) for state in states))
        return file.getvalue()

    def restore(self, state: bytes) -> None:
        if not state.startswith(b"PK"):
            raise BadInput("its worlds were saved on one machine, and not on Ray; carry on there")
        observations, running, *states = np.load(io.BytesIO(state)).values()
        if len(states) != len(self._shares):
            raise BadInput(f"its worlds were saved over {len(states)} actors, not {len(self._shares)}; give as many")
        self._call({place: ("restore", (state.tobytes(),)) for place, state in enumerate(states)})
        self._observations, self._running = observations, running

    def __del__(self) -> None:
        if ray is not None and ray.is_initialized():
            for host in self._actors.hosts.values():
                host.drop.remote(self._key)

    def _call(self, calls: Mapping[int, Call]) -> dict[int, Any]:
        """Makes one call in each of these actors at once, and again in a new actor for each that is lost."""
        results: dict[int, Any] = {}
        for _ in range(MOST_LOSSES):
            waiting = [place for place in calls if place not in results]
            self._actors.start(waiting)
            for place, answers in [(place, self._send(place, calls[place])) for place in waiting]:
                try:
                    results[place] = ray.get(answers)[-1]
                    self._shares[place].remember(calls[place])
                except (RayActorError, OutOfMemoryError) as error:
                    loss = error
                    self._actors.discard(place)
                except RayTaskError as error:
                    # It may have stopped halfway, so the next call starts from what is remembered.
                    self._shares[place].host = None
                    raise error.cause from None
            if len(results) == len(calls):
                return {place: results[place] for place in calls}
        raise RuntimeError(f"{MOST_LOSSES} actors in a row died on one call") from loss

    def _send(self, place: int, call: Call) -> list[Any]:
        share, host, answers = self._shares[place], self._actors.hosts[place], []
        if share.host is not host:
            share.host = host
            answers.append(host.open.remote(self._key, self._task, share.count, share.past))
        return [*answers, host.call.remote(self._key, call)]
