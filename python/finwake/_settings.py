"""What the command line's words are in Python."""

from collections.abc import Mapping
from os import PathLike
from typing import Any, TypeAlias, TypedDict

from . import _core

#: A built-in name, or a file.
Name: TypeAlias = str | PathLike[str]
#: That, or the tables of such a file.
Source: TypeAlias = Name | Mapping[str, Any]
#: What `--set` would give, as in `{"body.fish.gait.period": 0.8}`. `None` removes a key.
Settings: TypeAlias = Mapping[str, Any] | None
#: What `--json` would print.
Summary: TypeAlias = dict[str, Any]


class Options(TypedDict, total=False):
    """The options that commands share. `max_time` is in seconds."""

    out: Name | None
    device: str | None
    threads: int | None
    seed: int | None
    resume: bool
    overwrite: bool
    max_time: float | None
    quiet: bool


def assignments(settings: Settings) -> list[str]:
    if not isinstance(settings, Mapping | None):
        raise TypeError(f"settings must be a dict, as in {{'time.end': 10}}, and not {settings!r}")
    return [f"{key}={_core.literal(key, value)}" for key, value in (settings or {}).items()]
