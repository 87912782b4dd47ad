"""What the parts of one search share."""

import itertools
import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field

import numpy as np

from planner.model.project import Project
from planner.model.request import PlanRequest
from planner.model.state import WorldState
from planner.model.trace import SearchEvent
from planner.motion import Space, Workspace
from planner.search.sampling import LoadFunction


class Interrupted(Exception):
    """Unwinds a search that was cancelled, or whose time is up."""

    def __init__(self, cancelled: bool) -> None:
        self.cancelled = cancelled


@dataclass
class Context:
    project: Project
    workspace: Workspace
    request: PlanRequest
    load: LoadFunction
    clearable: frozenset[str] = frozenset()
    """The objects that some action can move."""
    listen: Callable[[SearchEvent], None] | None = None
    cancelled: Callable[[], bool] | None = None
    started: float = field(default_factory=time.perf_counter)
    attempts: int = 0

    def __post_init__(self) -> None:
        self.rng = np.random.default_rng(self.request.seed)
        self.node_ids = itertools.count()
        self.is_clearable = np.array([name in self.clearable for name in self.workspace.objects], bool)

    def seed(self) -> int:
        """A fresh seed for a kernel."""
        return int(self.rng.random() * 2**31)

    def free_space(self, state: WorldState, joints: Sequence[str], without: Collection[str] = ()) -> Space:
        """The space of a free motion, which keeps the project's margin."""
        project = self.project
        return self.workspace.space(state, joints, margin=project.margin, touch=project.touch, without=without)

    @property
    def seconds(self) -> float:
        return time.perf_counter() - self.started

    def emit(self, event: SearchEvent) -> None:
        if self.listen:
            before = time.perf_counter()
            self.listen(event)
            self.started += time.perf_counter() - before

    def should_stop(self) -> bool:
        return bool(self.cancelled and self.cancelled()) or self.seconds > self.request.time_limit

    def check(self) -> None:
        if self.should_stop():
            raise Interrupted(bool(self.cancelled and self.cancelled()))
