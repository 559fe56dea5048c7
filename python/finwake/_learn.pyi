from collections.abc import Callable
from os import PathLike
from typing import TypeAlias

from ._core import Job as Job
from ._core import main as main
from ._settings import Source
from ._worlds import Floats, Worlds

# The learner, and the numbers of worlds, steps and episodes.
_Wishes: TypeAlias = tuple[str | None, int | None, int | None, int | None]

def train(job: Job, task: str, wishes: _Wishes, seeds: tuple[int, int] | None) -> str: ...
def train_task(job: Job, source: Source, wishes: _Wishes, make: Callable[[int], Worlds] | None) -> str: ...
def train_foreign(job: Job, name: str, spaces: str, wishes: _Wishes, make: Callable[[int], Worlds]) -> str: ...
def evaluate(job: Job, target: str, episodes: int | None, policy: str | None) -> str: ...

class Policy:
    learner: str
    spaces: str
    def __new__(cls, path: str | PathLike[str]) -> Policy: ...
    def act(self, observations: Floats) -> Floats: ...
