"""Runs the compiled search: gives it memory, lets it be cancelled, and shortens what it finds."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from planner.symbolic.kernels import best_first
from planner.symbolic.kernels.best_first import EXPANDED, LAST, QUEUED, STORED, WORK, Frontier
from planner.symbolic.kernels.program import Program
from planner.symbolic.kernels.states import drop_idle_steps, index_states
from planner.symbolic.results import Status

MAX_SEARCH_BYTES = 400_000_000
SLICE = 2_000_000
"""Work between two looks at `cancelled`. A unit is about one visit to an edge of the network: a nanosecond or two."""

_ROUNDING = 1e-9


@dataclass
class Allowance:
    """What all the searches for one request may spend between them."""

    budget: int
    cancelled: Callable[[], bool] | None = None
    expansions: int = 0
    work: int = 0

    def is_cancelled(self) -> bool:
        return self.cancelled is not None and self.cancelled()


def room_for(count: int) -> int:
    """A number of rows that is a power of two, as a hash table needs."""
    return 1 << (count + 512).bit_length()


def doubled(array: np.ndarray) -> np.ndarray:
    larger = np.empty((2 * len(array), *array.shape[1:]), array.dtype)
    larger[: len(array)] = array
    return larger


def table_for(states: np.ndarray, count: int) -> np.ndarray:
    table = np.zeros(2 * len(states), np.uint32)
    if count:
        index_states(states, table, count)
    return table


def find_plan(
    program: Program,
    start: np.ndarray,
    allowance: Allowance,
    *,
    weight: float = 0.0,
    bound: float = math.inf,
    work: int = 1 << 62,
) -> tuple[Status, list[int]]:
    """A plan with no idle step, as the program's operators. `weight` and `bound` are those of `advance`."""
    rows = room_for(len(program.costs))
    states, counts = np.empty((rows, len(start)), np.uint64), np.zeros(QUEUED + 2, np.int64)
    states[0] = start
    frontier = Frontier(
        states,
        table_for(states, 0),
        np.empty(rows, np.uint32),
        np.empty(rows, np.uint32),
        np.empty(rows),
        np.empty(rows, np.bool_),
        np.empty((rows, 2), np.int64),
        counts,
    )
    status, expansions = None, allowance.budget - allowance.expansions
    while status is None:
        if allowance.is_cancelled():
            status = Status.CANCELLED
            break
        pause = min(int(counts[WORK]) + SLICE, work)
        end = best_first.advance(program, frontier, weight, bound, expansions, pause)
        if end == best_first.FOUND:
            status = Status.SOLVED
        elif end == best_first.EXHAUSTED:
            status = Status.IMPOSSIBLE
        elif end == best_first.FULL and 2 * sum(array.nbytes for array in frontier) <= MAX_SEARCH_BYTES:
            states = doubled(frontier.states)
            frontier = Frontier._make(
                [states, table_for(states, counts[STORED]), *map(doubled, frontier[2:-1]), counts]
            )
        elif end == best_first.FULL or counts[EXPANDED] >= expansions or counts[WORK] >= work:
            status = Status.OUT_OF_BUDGET
    allowance.expansions += int(counts[EXPANDED])
    allowance.work += int(counts[WORK])
    return status, _plan(program, frontier) if status is Status.SOLVED else []


def _plan(program: Program, frontier: Frontier) -> list[int]:
    path = np.empty(frontier.counts[EXPANDED] + 1, np.uint32)
    path[-1] = len(program.costs) - 1
    path = path[best_first.trace(frontier.parents, frontier.operators, frontier.counts[LAST], path[:-1]) :]
    length = drop_idle_steps(program, frontier.states[0], path, np.empty_like(path), frontier.states[1:4])
    return path[:length].tolist()


def improve(program: Program, start: np.ndarray, plan: list[int], allowance: Allowance, work: int) -> list[int]:
    """Looks for cheaper plans with weighted A*, for as long as `work` lasts."""
    end = allowance.work + work
    for weight in (2.0, 1.001):
        while len(plan) > 1 and allowance.work < end:
            bound = float(program.costs[plan].sum()) * (1 - _ROUNDING)
            status, better = find_plan(program, start, allowance, weight=weight, bound=bound, work=end - allowance.work)
            if status is not Status.SOLVED:
                break
            plan = better
    return plan
