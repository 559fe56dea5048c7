"""Sweeps and seeds as Ray tasks.

The local command, given no time, checks the input and claims the folder. Each part then runs as a task, and its files
come back, so nodes need share no disk. The local command, resumed, finds every part done and compares them.
"""

import itertools
import json
import tempfile
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import ray
from ray.exceptions import RayTaskError

from .. import _commands, _learning
from .._errors import BlowUp
from .._settings import Name, Settings, Summary
from ._env import located

#: A folder's contents, by their paths within it.
Files = dict[str, bytes]
#: For what runs on the driver, which need have no GPU.
LOCAL: dict[str, Any] = {"device": "cpu", "quiet": True}


def sweep(
    case: Name,
    vary: Mapping[str, Iterable[object]],
    *,
    out: Name,
    settings: Settings = None,
    resume: bool = False,
    overwrite: bool = False,
    threads: int = 1,
    gpus: float = 0,
) -> Summary:
    """`finwake.sweep`, with each run as a task that takes `threads` CPUs and `gpus` GPUs."""
    vary = {key: list(values) for key, values in vary.items()}
    whole = partial(_commands.sweep, case, vary, settings=settings, out=out, **LOCAL)
    runs = whole(resume=resume, overwrite=overwrite, max_time=0)["runs"]
    parts = {
        Path(out, run["folder"]): partial(
            _commands.run, located(case), settings={**(settings or {}), **dict(zip(vary, values, strict=True))}
        )
        for run, values in zip(runs, itertools.product(*vary.values()), strict=True)
    }
    _spread(parts, threads, gpus)
    return whole(resume=True)


def train(
    task: Name,
    learner: str | None = None,
    *,
    seeds: range,
    out: Name,
    steps: int | None = None,
    episodes: int | None = None,
    envs: int | None = None,
    settings: Settings = None,
    resume: bool = False,
    overwrite: bool = False,
    threads: int = 1,
    gpus: float = 0,
) -> Summary:
    """`finwake.train` with `seeds`, with each seed as a task that takes `threads` CPUs and `gpus` GPUs."""
    one = partial(_learning.train, located(task), learner, steps=steps, episodes=episodes, envs=envs, settings=settings)
    whole = partial(one, seeds=seeds, out=out, **LOCAL)
    whole(resume=resume, overwrite=overwrite, max_time=0)
    parts = {Path(out, f"seed-{seed}"): partial(one, seed=seed) for seed in seeds}
    _spread(parts, threads, gpus)
    # Resuming would put the driver's device in place of each node's.
    own = {folder / name: (folder / name).read_bytes() for folder in parts for name in ("summary.json", "report.html")}
    summary = whole(resume=True)
    for path, contents in own.items():
        path.write_bytes(contents)
    summary["seeds"] = [json.loads(own[folder / "summary.json"]) for folder in parts]
    summary["resumed_from_step"] = sum(seed["resumed_from_step"] for seed in summary["seeds"])
    Path(out, "summary.json").write_text(json.dumps(summary, indent=2) + "\n")
    return summary


def _spread(parts: Mapping[Path, Callable[..., Summary]], threads: int, gpus: float) -> None:
    """Ray runs a task again if its worker dies. Each folder is written as soon as its task ends."""
    task = ray.remote(_work).options(num_cpus=threads, num_gpus=gpus)
    device = "gpu" if gpus else "cpu"
    pending = {
        task.remote(partial(part, threads=threads, device=device), _read(folder)): folder
        for folder, part in parts.items()
    }
    try:
        while pending:
            (done,), _ = ray.wait(list(pending))
            _write(pending.pop(done), ray.get(done))
    except RayTaskError as error:
        raise error.cause from None
    finally:
        for unwanted in pending:
            ray.cancel(unwanted)


def _work(part: Callable[..., Summary], before: Files) -> Files:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name, "results")
        _write(folder, before)
        # A flow that blows up leaves its files, and the driver's command reports it with the other runs.
        with suppress(BlowUp):
            part(out=folder, resume=True, quiet=True)
        return _read(folder)


def _read(folder: Path) -> Files:
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def _write(folder: Path, files: Files) -> None:
    """A summary says that its folder is whole, so it comes last."""
    for name in sorted(files, key=lambda name: name == "summary.json"):
        path, unfinished = folder / name, folder / f"{name}.partial"
        path.parent.mkdir(parents=True, exist_ok=True)
        unfinished.write_bytes(files[name])
        unfinished.replace(path)
