"""Runs the compiled search: gives it memory, lets it be cancelled, and shortens what it finds."""

import math

import numpy as np

from planner.symbolic.allowance import Allowance
from planner.symbolic.kernels import best_first
from planner.symbolic.kernels.best_first import QUEUED, Frontier
from planner.symbolic.kernels.program import Program
from planner.symbolic.kernels.states import index_states
from planner.symbolic.results import Status

MAX_SEARCH_BYTES = 400_000_000
SLICE = 2_000_000
"""Work between two looks at `cancelled`. A unit is about one visit to an edge of the network: a nanosecond or two."""

_WEIGHT = 2.0
"""A relaxed plan leaves out steps that undo, such as putting things down: often half of the real plan."""
_ROUNDING = 1e-9
_ENDLESS = 1 << 62


def room_for(count: int) -> int:
    """A number of rows that is a power of two, as a hash table needs."""
    return 1 << (count + 512).bit_length()


def doubled(array: np.ndarray) -> np.ndarray:
    larger = np.empty((2 * len(array), *array.shape[1:]), array.dtype)
    larger[: len(array)] = array
    return larger


def table_for(states: np.ndarray, count: int) -> np.ndarray:
    table = np.zeros(2 * len(states), np.uint32)
    index_states(states, table, int(count))
    return table


class Searcher:
    """Searches one program, again and again in the same memory. Plans are operators, and have no idle step."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._costs: list[float] = program.costs.tolist()
        rows, words = room_for(len(program.costs)), -(-program.facts // 64)
        states = np.empty((rows, words), np.uint64)
        self._frontier = self._smallest = Frontier(
            states,
            table_for(states, 0),
            parents=np.empty(rows, np.uint32),
            operators=np.empty(rows, np.uint32),
            spent=np.empty(rows),
            closed=np.empty(rows, np.bool_),
            heaps=np.empty((rows, 2), np.int64),
            counts=np.zeros(QUEUED + 2, np.int64),
            spare=np.empty((3, words), np.uint64),
        )

    def cost(self, plan: list[int]) -> float:
        return sum([self._costs[operator] for operator in plan])

    def find(
        self, start: np.ndarray, allowance: Allowance, *, bound: float = math.inf, polish: int = 0
    ) -> tuple[Status, list[int]]:
        """Greedy search for a plan that costs less than `bound`, then `polish` work of weighted A* to better it."""
        self._smallest.states[0] = start
        self._restart()
        status, plan = self._next_plan(allowance, 0.0, bound, _ENDLESS)
        if polish and len(plan) > 1:
            self._restart()
            while (found := self._next_plan(allowance, _WEIGHT, self.cost(plan) * (1 - _ROUNDING), polish))[1]:
                plan = found[1]
        self._frontier = self._smallest
        return status, plan

    def _restart(self) -> None:
        self._frontier = self._smallest
        self._frontier.counts.fill(0)

    def _next_plan(self, allowance: Allowance, weight: float, bound: float, work: int) -> tuple[Status, list[int]]:
        counts = self._frontier.counts
        _, expanded, done, *_ = counts.tolist()
        most, status = expanded + allowance.budget - allowance.expansions, None
        while status is None:
            if allowance.is_cancelled():
                return Status.CANCELLED, []
            frontier = self._frontier
            end = best_first.advance(self._program, frontier, weight, bound, most, min(done + SLICE, work))
            stored, expanded, done, *_ = counts.tolist()
            allowance.expansions = allowance.budget - most + expanded
            if end == best_first.FOUND:
                status = Status.SOLVED
            elif end == best_first.EXHAUSTED:
                status = Status.IMPOSSIBLE
            elif end == best_first.FULL and 2 * sum(array.nbytes for array in frontier) <= MAX_SEARCH_BYTES:
                states = doubled(frontier.states)
                self._frontier = Frontier._make(
                    [states, table_for(states, stored), *map(doubled, frontier[2:-2]), *frontier[-2:]]
                )
            elif end == best_first.FULL or expanded >= most or done >= work:
                status = Status.OUT_OF_BUDGET
        if status is not Status.SOLVED:
            return status, []
        room = np.empty(2 * expanded + 2, np.uint32)
        return status, room[: best_first.write_plan(self._program, self._frontier, room)].tolist()
