"""The commands that simulate, as functions."""

import json
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Unpack

from . import _core
from ._settings import Name, Options, Settings, Summary, assignments

#: The command's exit status when it is stopped.
STOPPED = 3


def run(case: Name, *, settings: Settings = None, **options: Unpack[Options]) -> Summary:
    """`finwake run`: simulates a case into a folder."""
    job = _core.Job(assignments(settings), **options)
    return carry_out(job.stop, lambda: job.run(os.fspath(case)))


def sweep(
    case: Name, vary: Mapping[str, Iterable[object]], *, settings: Settings = None, **options: Unpack[Options]
) -> Summary:
    """`finwake sweep`: runs a case with every combination of the values in `vary`."""
    if not vary:
        raise TypeError("vary needs a key and its values, as in {'body.fish.gait.period': [0.8, 1.2]}")
    job = _core.Job(assignments(settings), **options)
    varied = [f"{key}={','.join(_core.literal(key, value) for value in values)}" for key, values in vary.items()]
    return carry_out(job.stop, lambda: job.sweep(os.fspath(case), varied))


def carry_out(stop: Callable[[], None], work: Callable[[], str]) -> Summary:
    """Works on another thread, so that a signal is raised here, and only once there is a checkpoint."""
    with _exit_on_sigterm(), ThreadPoolExecutor(1) as executor:
        try:
            summary: Summary = json.loads(executor.submit(work).result())
        except BaseException:
            stop()
            raise
    return summary


@contextmanager
def _exit_on_sigterm() -> Iterator[None]:
    """A handler of the caller's own is left in charge."""
    if threading.current_thread() is not threading.main_thread() or signal.getsignal(signal.SIGTERM) != signal.SIG_DFL:
        yield
        return

    def leave(*_: object) -> None:
        # Schedulers may send it twice.
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        sys.exit(STOPPED)

    signal.signal(signal.SIGTERM, leave)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
