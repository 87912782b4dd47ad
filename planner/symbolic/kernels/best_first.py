"""Best-first search with deferred evaluation and a second queue for helpful operators (Richter and Helmert)."""

from typing import NamedTuple

import numpy as np
from numba import int64

from planner.symbolic.kernels.program import Program, routine, subroutine
from planner.symbolic.kernels.relaxation import BUCKETS, HELPFUL, LOW, UNREACHED, explore, fired, relaxed_plan
from planner.symbolic.kernels.states import apply, drop_idle_steps, intern

FOUND, EXHAUSTED, PAUSED, FULL = range(4)

STORED, EXPANDED, WORK, BEST, CREDIT, LAST, QUEUED = range(7)
"""Places in `Frontier.counts`. `QUEUED` and the place after it hold the sizes of the two heaps."""

BOOST = 1000
"""Turns that the helpful queue gains whenever the search gets nearer to the goal."""


class Frontier(NamedTuple):
    """All that a search needs to go on after a pause. Row 0 is the start."""

    states: np.ndarray
    table: np.ndarray
    parents: np.ndarray
    operators: np.ndarray
    spent: np.ndarray
    closed: np.ndarray
    heaps: np.ndarray
    """Two columns, for all states and for the helpful ones. A key is a priority's bits << 32, plus a row."""
    counts: np.ndarray
    """All zero for a new search."""
    spare: np.ndarray
    """Room for three states."""


@subroutine
def _push(heaps: np.ndarray, counts: np.ndarray, queue: int, key: int) -> None:
    place = counts[QUEUED + queue]
    counts[QUEUED + queue] += 1
    while place and heaps[(place - 1) >> 1, queue] > key:
        heaps[place, queue] = heaps[(place - 1) >> 1, queue]
        place = (place - 1) >> 1
    heaps[place, queue] = key


@subroutine
def _pop(heaps: np.ndarray, counts: np.ndarray, queue: int) -> int:
    counts[QUEUED + queue] -= 1
    size, top, place = counts[QUEUED + queue], heaps[0, queue], 0
    key = heaps[size, queue]
    while 2 * place + 1 < size:
        child = 2 * place + 1
        child += heaps[child + 1, queue] < heaps[child, queue]
        if heaps[child, queue] >= key:
            break
        heaps[place, queue] = heaps[child, queue]
        place = child
    heaps[place, queue] = key
    return top & LOW


@routine
def advance(program: Program, frontier: Frontier, weight: float, bound: float, expansions: int, work: int) -> int:
    """Searches for a plan that costs less than `bound`, until the counts reach `expansions` or `work`.

    With `weight` 0 the search is greedy, and misses no plan. Otherwise it is weighted A*, and it gives up on a state
    when the estimate says that the bound cannot be met. After a plan, it can go on with a lower bound.
    """
    states, spent, closed, heaps, counts = (
        frontier.states,
        frontier.spent,
        frontier.closed,
        frontier.heaps,
        frontier.counts,
    )
    operators = len(program.costs) - 1
    if counts[STORED] == 0:
        for slot in range(len(frontier.table)):
            frontier.table[slot] = 0
        intern(states, frontier.table, int64(0))
        spent[0], closed[0], heaps[0, 0] = 0.0, False, 0
        counts[STORED], counts[QUEUED], counts[BEST] = 1, 1, LOW
    while counts[QUEUED]:
        if counts[WORK] >= work:
            return PAUSED
        if max(counts[STORED], counts[QUEUED], counts[QUEUED + 1]) + operators >= len(spent):
            return FULL
        queue = int64(counts[QUEUED + 1] > 0 and counts[CREDIT] >= 0)
        counts[CREDIT] += 1 - 2 * queue
        row = _pop(heaps, counts, queue)
        if closed[row] or spent[row] >= bound:
            continue
        closed[row] = True
        state = states[row]
        counts[WORK] += explore(program, state, int64(BUCKETS))
        if fired(program, int64(program.rule_starts[operators])):
            counts[LAST] = row
            return FOUND
        if program.distances[program.goal] == UNREACHED:
            continue
        steps, cost = relaxed_plan(program)
        if weight and spent[row] + cost >= bound:
            continue
        if counts[EXPANDED] >= expansions:
            return PAUSED
        counts[EXPANDED] += 1
        if steps < counts[BEST] and not weight:
            counts[BEST] = steps
            counts[CREDIT] += BOOST
        for operator in range(operators):
            if not fired(program, int64(program.rule_starts[operator])):
                continue
            total, new = spent[row] + program.costs[operator], counts[STORED]
            if total >= bound:
                continue
            counts[WORK] += 16
            apply(program, operator, state, states[new])
            child = intern(states, frontier.table, new)
            helpful = program.marks[operator] == HELPFUL
            if child == new:
                counts[STORED] += 1
            if child == new or total < spent[child]:
                spent[child], frontier.parents[child], frontier.operators[child] = total, row, operator
                closed[child] = child != new and closed[child] and bound == np.inf
            elif not helpful:
                continue
            if not closed[child]:
                estimate = max(cost - program.costs[operator], 0.0) if helpful else cost
                priority = total + weight * estimate if weight else float(steps)
                key = int64(np.float32(priority).view(np.int32)) << 32 | child
                for queue in range(2 if helpful and not weight else 1):
                    _push(heaps, counts, queue, key)
    return EXHAUSTED


@routine
def write_plan(program: Program, frontier: Frontier, room: np.ndarray) -> int:
    """Puts the plan that was found, less its idle steps, at the start of `room`, and returns its length.

    `room` is twice as long as the path to the goal with one more step.
    """
    place, row = len(room) - 1, frontier.counts[LAST]
    room[place] = len(program.costs) - 1
    while row:
        place -= 1
        room[place] = frontier.operators[row]
        row = int64(frontier.parents[row])
    length = drop_idle_steps(program, frontier.states[0], room[place:], room, frontier.spare)
    for step in range(length):
        room[step] = room[place + step]
    return length
