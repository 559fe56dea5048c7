"""Our learners, on a task or on any Gymnasium environment. They alone need PyTorch."""

import copy
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import cache, partial
from importlib import metadata
from typing import Any, TypeAlias, Unpack

import gymnasium
import numpy as np
from gymnasium.vector.utils import iterate

from ._commands import carry_out
from ._errors import BadInput
from ._foreign import Foreign, Translation
from ._settings import Name, Options, Settings, Source, Summary, assignments
from ._worlds import Spaces, Task
from .env import Env, VectorEnv

AnyEnv: TypeAlias = gymnasium.Env[Any, Any]
AnyVectorEnv: TypeAlias = gymnasium.vector.VectorEnv[Any, Any, Any]


@cache
def _check_torch() -> None:
    """tch is built against one exact libtorch, and another may crash it."""
    wanted = next(line for line in metadata.requires("finwake") or [] if line.startswith("torch==")).split(";")[0]
    found = next((f"torch=={torch.version}" for torch in metadata.distributions(name="torch")), "no PyTorch")
    if found.split("+")[0] != wanted.strip():
        raise ImportError(
            f"Finwake's learners need {wanted}, and there is {found}. Run `pip install 'finwake[learn]'`, or use "
            "another library's learners on Finwake's environments, which work beside any version"
        )


@contextmanager
def _keeping_torch_threads() -> Iterator[None]:
    """The learners set torch to one thread, which would slow the caller's own networks afterwards."""
    import torch

    threads = torch.get_num_threads()
    try:
        yield
    finally:
        torch.set_num_threads(threads)


def load_learners() -> None:
    """Makes `finwake._learn` ready to import."""
    _check_torch()
    import torch  # noqa: F401 - it loads libtorch, wherever that is installed


def train(
    task: Source | AnyEnv | AnyVectorEnv | Callable[[], AnyEnv],
    learner: str | None = None,
    *,
    steps: int | None = None,
    episodes: int | None = None,
    envs: int | None = None,
    seeds: range | None = None,
    settings: Settings = None,
    **options: Unpack[Options],
) -> Summary:
    """`finwake train`, on a task or on a Gymnasium environment: its id, itself, or a function that makes it.

    It plays on copies, and leaves an environment that it is given as it is.
    """
    load_learners()
    from . import _learn

    source, changes, make = _as_own(task), assignments(settings), None
    if isinstance(source, gymnasium.vector.VectorEnv) and envs is None:
        envs = source.num_envs
    if isinstance(source, VectorEnv):
        # A batch that is not native, such as one on Ray, makes the learner's worlds.
        make = None if type(source) is VectorEnv else source.make_worlds
        source = source.task
    if make and not all(change.lower().startswith(("train", "learner", "eval")) for change in changes):
        raise BadInput("settings that change the task belong to the environment; give them where it is made")
    if isinstance(source, Task):
        changes, options = source.assignments + changes, {"device": source.device, **options}
        source = source.source
    if seeds is not None and options.get("seed") is not None:
        raise BadInput("give either seed or seeds")
    job, wishes = _learn.Job(changes, **options), (learner, envs, steps, episodes)

    with _keeping_torch_threads(), ExitStack() as envs_to_close:
        if isinstance(source, str | os.PathLike) and not make and not _is_gymnasium_id(source):
            work = partial(_learn.train, job, os.fspath(source), wishes, None if seeds is None else _span(seeds))
        elif seeds is not None:
            raise BadInput("seeds needs a built-in task or a task file; call train once for each seed")
        elif make or isinstance(source, Mapping):
            work = partial(_learn.train_task, job, source, wishes, make)
        else:
            foreign = Foreign(_maker(source), learner or (settings or {}).get("learner.name"), envs_to_close)
            work = partial(_learn.train_foreign, job, foreign.name, foreign.translation.spaces, wishes, foreign.worlds)
        return carry_out(job.stop, work)


def _span(seeds: range) -> tuple[int, int]:
    if not isinstance(seeds, range) or seeds.step != 1 or not 0 <= seeds.start < seeds.stop:
        raise BadInput(f"seeds is {seeds}; give a range such as range(5)")
    return seeds.start, seeds.stop


def _as_own(task: Any) -> Any:
    """One of our tasks in Gymnasium's dress is trained natively, with its own learner's settings."""
    if isinstance(task, str) and task.startswith("finwake/") and task in gymnasium.registry:
        return gymnasium.spec(task).kwargs["task"]
    plain = (gymnasium.wrappers.OrderEnforcing, gymnasium.wrappers.PassiveEnvChecker)
    inner = task
    while isinstance(inner, plain):
        inner = inner.env
    return inner.task if type(inner) is Env else task


def _is_gymnasium_id(name: Name) -> bool:
    """They end in a version, as `CartPole-v1` does."""
    stem, _, version = os.fspath(name).rpartition("-v")
    return name in gymnasium.registry or bool(stem and version.isdigit() and not os.path.isfile(name))


def _maker(given: Any) -> Callable[[], AnyEnv]:
    if isinstance(given, str):
        return partial(gymnasium.make, given)
    if isinstance(given, gymnasium.Env):
        return partial(copy.deepcopy, given)
    if isinstance(given, gymnasium.vector.SyncVectorEnv | gymnasium.vector.AsyncVectorEnv):
        return given.env_fns[0]
    if not callable(given):
        raise BadInput(f"cannot train on {given!r}; give a task, or one environment, its id or a function to make it")
    return given  # type: ignore[no-any-return]


def evaluate(
    target: Name,
    *,
    episodes: int | None = None,
    policy: Name | None = None,
    settings: Settings = None,
    **options: Unpack[Options],
) -> Summary:
    """`finwake eval`: plays the policy that was trained in a folder, or the one shipped for a task."""
    load_learners()
    from . import _learn

    job, baseline = _learn.Job(assignments(settings), **options), None if policy is None else os.fspath(policy)
    with _keeping_torch_threads():
        return carry_out(job.stop, partial(_learn.evaluate, job, os.fspath(target), episodes, baseline))


class Policy:
    """A policy as a function from observation to action in `env`.

    `path` is its file, the folder of a training, or the name of a task that ships one.
    """

    def __init__(self, path: Name, env: AnyEnv | AnyVectorEnv) -> None:
        load_learners()
        from . import _learn

        with _keeping_torch_threads():
            self._native = _learn.Policy(path)
        self._batch = env if isinstance(env, gymnasium.vector.VectorEnv) else None
        if isinstance(env, gymnasium.vector.VectorEnv):
            self._translation = Translation(env.single_observation_space, env.single_action_space, self._native.learner)
        else:
            self._translation = Translation(env.observation_space, env.action_space, self._native.learner)
        own, wanted = Spaces(self._native.spaces), Spaces(self._translation.spaces)
        if (own.observation.shape, own.action) != (wanted.observation.shape, wanted.action):
            raise BadInput(
                f"the policy in {path} observes {own.observation.shape} and chooses {own.action}, but this environment "
                f"shows {wanted.observation.shape} and takes {wanted.action}"
            )

    def __call__(self, observation: Any) -> Any:
        batch = self._batch
        observations = iterate(batch.observation_space, observation) if batch else [observation]
        rows = self._native.act(np.array([self._translation.row(one) for one in observations]))
        actions = [self._translation.action(row) for row in rows]
        return np.array(actions) if batch else actions[0]
