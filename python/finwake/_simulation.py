"""Worlds of any case, stepped by the caller."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._errors import BadInput, BlowUp
from ._settings import Settings, Source, assignments

Values = NDArray[np.float64]
MOST_STEPS = 2**31 - 1


@dataclass(frozen=True)
class Fields:
    """The flow at the cell centres `x` [nx] and `y` [ny]. Fields are [ny, nx], and `velocity` is [ny, nx, 2]."""

    time: float
    x: Values
    y: Values
    velocity: NDArray[np.float32]
    pressure: NDArray[np.float32]
    vorticity: NDArray[np.float32]


class Simulation:
    """Copies of one case, each with its own clock. All values are in the case's units.

    A reading has one entry for each world. An argument called `worlds` chooses some, by their numbers or by a mask.
    """

    def __init__(
        self,
        case: Source,
        worlds: int = 1,
        *,
        settings: Settings = None,
        device: str = "auto",
        threads: int | None = None,
    ) -> None:
        self._native = _core.Simulation(case, worlds, _core.Job(assignments(settings), device=device, threads=threads))
        (nx, ny), self.cell, self.end, self.bodies, self.probes = self._native.describe()
        self.cells = (nx, ny)
        self.worlds = worlds
        self.device = self._native.device
        #: The case's. A world keeps it, unless its reset sets `time.step`.
        self.time_step = self._native.time_steps()[0]
        self._places = {name: place for place, name in enumerate(self._native.names)}
        self._columns: dict[str, dict[str, int]] = {}
        for name, place in self._places.items():
            owner, _, column = name.rpartition(".")
            self._columns.setdefault(owner, {})[column] = place

    def step(self, duration: ArrayLike | None = None, *, steps: ArrayLike | None = None) -> None:
        """Advances by the whole number of time steps nearest `duration`, or by `steps`, or by one step.

        Either may be one for each world. If a world blows up, the others finish, and then `BlowUp` is raised.
        """
        if duration is None:
            counts = self._spread("steps", 1 if steps is None else steps, self.worlds)
        elif steps is None:
            exact = self._spread("duration", duration, self.worlds) / self._native.time_steps()
            counts = np.where(exact > 0, np.maximum(exact.round(), 1), np.floor(exact))
        else:
            raise BadInput("give either a duration or a number of steps")
        if not np.all((counts >= 0) & (counts <= MOST_STEPS) & (counts == counts.round())):
            raise BadInput(f"that is {counts} steps; give a duration or a whole number from 0 to {MOST_STEPS} steps")
        self._native.advance(counts.astype(int).tolist())
        for world, failure in enumerate(self._native.failures()):
            if failure and counts[world]:
                raise BlowUp(f"in world {world}, {failure}")

    def set(self, key: str, value: ArrayLike, *, worlds: ArrayLike | None = None, blend_time: float = 0.0) -> None:
        """Changes a gait, a motion or jets, as in `set("body.fish.gait.period", 0.8)`.

        The change sets in smoothly over `blend_time`, and over no less than an eighth of a period.
        """
        head, _, rest = key.partition(".")
        body, _, control = (rest if head == "body" else key).partition(".")
        chosen = self._choose(worlds)
        values = self._spread(key, value, len(chosen)).tolist()
        self._native.adjust(body, control, list(zip(chosen, values, strict=True)), blend_time)

    def reset(self, worlds: ArrayLike | None = None, *, settings: Settings = None) -> None:
        """Starts worlds again at time zero. `settings` may change anything but the grid, the shapes and the probes."""
        self._native.reset(self._choose(worlds), assignments(settings))

    def __getitem__(self, name: str) -> Values:
        """A quantity as a task file names it, such as `fish.vx`. Forces and power are means over the latest `step`."""
        place = self._places[_known(name, self._places, "quantity")]
        values: Values = self._native.read(place, place + 1)[0]
        return values

    def body(self, name: str) -> dict[str, Values]:
        """Every quantity of a body: `x`, `y`, `angle_deg`, `vx`, `vy`, `omega`, `fx`, `fy`, `torque`, `power`, …"""
        return self._readings(_known(name, self.bodies, "body"))

    def probe(self, name: str) -> dict[str, Values]:
        """A probe's `x`, `y`, `vx`, `vy` and `pressure`."""
        return self._readings(_known(name, self.probes, "probe"))

    @property
    def time(self) -> Values:
        return self["time"]

    @property
    def failed(self) -> NDArray[np.bool_]:
        """Which worlds have blown up."""
        return np.array([failure is not None for failure in self._native.failures()])

    def fields(self, world: int = 0) -> Fields:
        return Fields(**self._native.fields(*self._choose(world)))

    def outline(self, body: str, world: int = 0) -> Values:
        """The points round a body as it now is, counter-clockwise, as [n, 2]."""
        return np.array(self._native.outline(body, *self._choose(world)))

    def render(self, world: int = 0) -> NDArray[np.uint8]:
        """A picture of the vorticity and the bodies, as [height, width, 3]."""
        return self._native.render(*self._choose(world))

    def save(self) -> bytes:
        """The state of every world."""
        return self._native.save()

    def restore(self, state: bytes) -> None:
        """Takes back what `save` gave. On the same kind of device, the worlds then carry on to the same bytes."""
        self._native.restore(state)

    def __repr__(self) -> str:
        return f"<Simulation: {self.worlds} of {self.cells[0]} x {self.cells[1]} cells on {self.device}>"

    def _readings(self, owner: str) -> dict[str, Values]:
        columns = self._columns[owner]
        return dict(zip(columns, self._native.read(min(columns.values()), max(columns.values()) + 1), strict=True))

    def _choose(self, worlds: ArrayLike | None) -> list[int]:
        index: Any = slice(None) if worlds is None else np.atleast_1d(worlds)
        try:
            chosen: list[int] = np.arange(self.worlds)[index if np.size(index) else []].tolist()
        except IndexError as error:
            raise BadInput(f"{worlds!r} does not choose among {self.worlds} worlds: {error}") from None
        return chosen

    @staticmethod
    def _spread(name: str, given: ArrayLike, count: int) -> Values:
        try:
            return np.broadcast_to(np.asarray(given, float), count)
        except (TypeError, ValueError):
            raise BadInput(f"{name}: give one number, or one for each of the {count} worlds") from None


def _known(name: str, names: Iterable[str], kind: str) -> str:
    if name not in names:
        raise BadInput(f"no {kind} is named `{name}`. {_core.choices(name, list(names))}")
    return name
