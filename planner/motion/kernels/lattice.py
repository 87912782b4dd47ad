"""Paths for a base (x, y, yaw), by A* on a lattice whose sixteen headings are checked at once, one in each lane.

A first search, over cells alone and from the goals, ends at once when a door is shut, and otherwise guides the second.
That one prefers to walk forwards and to leave room, and proves each step as it takes it.
"""

import math
from typing import Any

from planner.motion.kernels.configurations import TURN, copy, nearest_turn
from planner.motion.kernels.edges import is_free, pick
from planner.motion.kernels.frames import move_frames
from planner.motion.kernels.heap import Entry, Heap, pop, push
from planner.motion.kernels.lanes import ALL_LANES, LANES, lane_numbers
from planner.motion.kernels.layout import widen
from planner.motion.kernels.planning import plant_goals, write_path
from planner.motion.kernels.probe import probe
from planner.motion.kernels.records import EACH_LANE, World
from planner.motion.kernels.rrt import Tree, plant, tree_bytes
from planner.motion.kernels.tracing import (
    Bytes,
    Double,
    Doubles,
    Float,
    Int,
    Short,
    Struct,
    after,
    entry,
    inner,
    traced,
)

SPACING = 0.1
MOST_CELLS = 1_000_000
HEADING = TURN / LANES
JOIN = 2
"""The start and the goals join the lattice within this many cells."""
ROOM = 0.1
"""Metres to leave beyond the margin, where there is space."""
TIGHT_COST, TURN_COST, GREED = 4.0, 0.35, 2.0
"""The cost of a metre without that room, the cost of a radian, and the weight on the estimate of what remains."""
STROLL = 1.0
"""A goal within this many metres is approached in a straight line, whichever way that faces."""
STEPS_PER_SAMPLE, ENTRIES_PER_SAMPLE = 12, 64
START = -1
CHECKED, ROOM_CHECKED, SETTLED = 1, 2, 4


class Cell(Struct):
    """All zero until it is visited. Masks have a bit for each heading."""

    flags: Short
    free: Short
    roomy: Short
    closed: Short
    to_go: Float
    """The length of a way to a goal, or 0."""
    onward: Short
    """A cell that is nearer to a goal, or 0."""


class State(Struct):
    cost: Float
    """Zero until it is reached."""
    parent: Short


class Lattice(Struct):
    x: Double
    y: Double
    columns: Int
    rows: Int
    cells: Cell
    states: State
    heap: Heap
    start: Doubles
    goals: Tree
    entrance: Int
    """The cell by which the first search came to the start."""


def lattice_bytes(cells: int, goals: int, budget: int) -> int:
    cell, heap = Cell.dtype.itemsize + LANES * State.dtype.itemsize, heap_capacity.py_func(cells, goals, budget)
    return cells * cell + heap * Entry.dtype.itemsize + tree_bytes(3, goals) + 1024


@inner
def heap_capacity(cells: int, goals: int, budget: int) -> int:
    return 2 * cells + 32 * goals + min(budget, cells) * ENTRIES_PER_SAMPLE


@inner
def walking_cost(a: Doubles, b: Doubles) -> float:
    """A metre sideways or backwards costs two."""
    x, y, turn = b[0] - a[0], b[1] - a[1], b[2] - a[2]
    length, bearing, awkward = math.hypot(x, y), math.atan2(y, x), 0.0
    for share in (1 / 6, 0.5, 5 / 6):
        awkward += _awkwardness(math.cos(a[2] + share * turn - bearing)) / 3
    return length * awkward + TURN_COST * abs(turn)


@inner
def _awkwardness(cosine: float) -> float:
    return 2 - 0.5 * cosine * (1 + cosine)


@traced
def _stand(w: World, x: Any, y: Any) -> None:
    w.q[0], w.q[1], w.q[2] = x, y, lane_numbers(w) * HEADING
    w.dq[0] = w.dq[1] = w.dq[2] = 0.0


@inner
def _headings(w: World, grid: Lattice, index: int, roomy: bool) -> int:
    """Those that are free in a cell, or free with room to spare."""
    cell, flag, margin = grid.cells[index], ROOM_CHECKED if roomy else CHECKED, w.margin
    if not cell.flags & flag:
        _stand(w, grid.x + SPACING * (index % grid.columns), grid.y + SPACING * (index // grid.columns))
        move_frames(w)
        widen(w, margin, ROOM * roomy)
        w.mode = EACH_LANE
        probe(w, cell.free if roomy else ALL_LANES)
        w.margin, cell.flags = margin, cell.flags | flag
        cell.free, cell.roomy = (cell.free, w.live) if roomy else (w.live, 0)
    return cell.roomy if roomy else cell.free


@inner
def _around(grid: Lattice, q: Doubles, reach: int, i: int) -> int:
    """The ith cell of the square within `reach` of a position, or -1 outside the lattice."""
    column = round((q[0] - grid.x) / SPACING) + i % (2 * reach + 1) - reach
    row = round((q[1] - grid.y) / SPACING) + i // (2 * reach + 1) - reach
    return row * grid.columns + column if 0 <= column < grid.columns and 0 <= row < grid.rows else -1


@inner
def _locate(grid: Lattice, state: int, out: Doubles) -> None:
    """Below `START`, states count the goals."""
    if state < 0:
        source = grid.start if state == START else grid.goals.nodes + 3 * (START - 1 - state)
        out[0], out[1], out[2] = source[0], source[1], source[2]
    else:
        row, column = divmod(state // LANES, grid.columns)
        out[0], out[1], out[2] = grid.x + SPACING * column, grid.y + SPACING * row, HEADING * (state % LANES)


@inner
def _apart(grid: Lattice, index: int, q: Doubles) -> float:
    row, column = divmod(index, grid.columns)
    return math.sqrt((grid.x + SPACING * column - q[0]) ** 2 + (grid.y + SPACING * row - q[1]) ** 2)


@inner
def _flood(w: World, grid: Lattice) -> bool:
    """Find how far cells are from a goal, until the start is reached."""
    heap, here = grid.heap, w.ends
    for g in range(grid.goals.count):
        goal = grid.goals.nodes + 3 * g
        for i in range((2 * JOIN + 1) ** 2):
            index = _around(grid, goal, JOIN, i)
            if index >= 0:
                cost = _apart(grid, index, goal) + 1e-6
                push(heap, cost + _apart(grid, index, grid.start), cost, index, 0)
    while heap.count:
        cost, index, _ = pop(heap)
        cell = grid.cells[index]
        if cell.flags & SETTLED or not _headings(w, grid, index, False):
            continue
        cell.flags, cell.to_go, left = cell.flags | SETTLED, cost, _apart(grid, index, grid.start)
        if left <= JOIN * SPACING:
            grid.entrance = index
            return True
        _locate(grid, index * LANES, here)
        step = SPACING if _headings(w, grid, index, True) else SPACING * TIGHT_COST / GREED
        for i in range(9):
            near, further = _around(grid, here, 1, i), cost + step * (1.0 if i % 2 else math.sqrt(2))
            if near >= 0 and not grid.cells[near].flags & SETTLED and not 0 < grid.cells[near].to_go <= further:
                grid.cells[near].to_go, grid.cells[near].onward = further, index
                push(heap, further + _apart(grid, near, grid.start), further, near, 0)
    return False


@inner
def _offer(w: World, grid: Lattice, index: int, heading: int, parent: int, cost: float, step: float) -> None:
    cell, state, bit = grid.cells[index], index * LANES + heading, 1 << heading
    if _headings(w, grid, index, False) & bit & ~cell.closed:
        cost += 1e-6 + step * (1.0 if _headings(w, grid, index, True) & bit else TIGHT_COST)
        if not 0 < grid.states[state].cost <= cost:
            grid.states[state].cost = cost
            if cell.to_go == 0:
                cell.onward = parent // LANES if parent >= 0 else grid.entrance
                cell.to_go = grid.cells[cell.onward].to_go + SPACING
            angle = _misalignment(grid, index, heading)
            turning = min(1.5 * TURN_COST * angle, cell.to_go * (_awkwardness(math.cos(angle)) - 1))
            push(grid.heap, cost + GREED * (cell.to_go + turning), cost, state, parent)


@inner
def _misalignment(grid: Lattice, index: int, heading: int) -> float:
    """The angle between a heading and the way onward."""
    aim = index
    for _ in range(6):
        aim = grid.cells[aim].onward if grid.cells[aim].onward else aim
    bearing = math.atan2(aim // grid.columns - index // grid.columns, aim % grid.columns - index % grid.columns)
    return abs(nearest_turn(heading * HEADING - bearing, 0.0)) if aim != index else 0.0


@inner
def _step_between(grid: Lattice, first: int, second: int, a: Doubles, b: Doubles) -> None:
    _locate(grid, first, a)
    _locate(grid, second, b)
    b[2] = nearest_turn(b[2], a[2])


@inner
def _expand(w: World, grid: Lattice, state: int, cost: float) -> None:
    a, b, (index, heading) = w.ends, w.ends + 3, divmod(state, LANES)
    _locate(grid, state, a)
    for turn in (1, LANES - 1):
        _offer(w, grid, index, (heading + turn) % LANES, state, cost, TURN_COST * HEADING)
    ahead_x, ahead_y = math.cos(a[2]), math.sin(a[2])
    for i in range(9):
        near, x, y = _around(grid, a, 1, i), i % 3 - 1, i // 3 - 1
        if near >= 0 and near != index:
            length = math.sqrt(x * x + y * y)
            step = SPACING * length * _awkwardness((x * ahead_x + y * ahead_y) / length)
            _offer(w, grid, near, heading, state, cost, step)
    for g in range(grid.goals.count):
        if _apart(grid, index, grid.goals.nodes + 3 * g) <= (JOIN + 0.5) * SPACING:
            _step_between(grid, state, START - 1 - g, a, b)
            push(grid.heap, cost + 0.3 * walking_cost(a, b), 0.0, START - 1 - g, state)  # not worth a wide search


@inner
def _search(w: World, grid: Lattice, budget: int) -> Any:
    """The goal that is reached and the state before it; or `START` twice."""
    a, b, grid.heap.count = w.ends, w.ends + 3, 0
    for i in range((2 * JOIN + 1) ** 2):
        index = _around(grid, grid.start, JOIN, i)
        for turn in range(-1, 2 if index >= 0 else -1):
            heading = (round(grid.start[2] / HEADING) + turn) % LANES
            _step_between(grid, START, index * LANES + heading, a, b)
            _offer(w, grid, index, heading, START, 0.0, walking_cost(a, b))
    while grid.heap.count and budget:
        cost, state, parent = pop(grid.heap)
        if state >= 0 and grid.cells[state // LANES].closed >> state % LANES & 1:
            continue
        budget -= 1
        _step_between(grid, parent, state, a, b)
        if not is_free(w, a, b):
            if state >= 0:
                grid.states[state].cost = 0.0
        elif state < 0:
            return state, parent
        else:
            grid.cells[state // LANES].closed |= 1 << state % LANES
            grid.states[state].parent = parent
            _expand(w, grid, state, cost)
    return START, START


@inner
def _smooth(w: World, path: Doubles, count: int, costs: Doubles, roomy: Doubles) -> int:
    """Take shortcuts that cost no more, and that leave about as much room as the places that they skip."""
    margin, kept, at = w.margin, 0, 0
    while at < count - 1:
        widen(w, margin, 0.4 * ROOM)
        to, least = count - 1, 0.4 * ROOM * is_free(w, path + 3 * at, path + 3 * at)
        while to > at + 1:
            widen(w, margin, 0.7 * ROOM if roomy[to - 1] > roomy[at] else least)
            cheap = walking_cost(path + 3 * at, path + 3 * to) <= 1.02 * (costs[to] - costs[at]) + 0.02
            if cheap and is_free(w, path + 3 * at, path + 3 * to):
                break
            to -= 1 + (to - at) // 16
        kept, at = kept + 1, to
        copy(w, path + 3 * to, path + 3 * kept)
    w.margin = margin
    return kept + 1


@inner
def _retrace(w: World, grid: Lattice, goal: int, last: int, path: Doubles, most: int) -> int:
    count, state = 2, last
    while state != START:
        count, state = count + 1, grid.states[state].parent
    if count > most:
        return 0
    costs, roomy, state = path + 3 * count, path + 4 * count, goal
    for row in range(count - 1, -1, -1):
        _locate(grid, state, path + 3 * row)
        roomy[row] = grid.cells[state // LANES].roomy >> state % LANES & 1 if state >= 0 else 0
        state = grid.states[state].parent if state >= 0 else last
    costs[0] = 0.0
    for row in range(1, count):
        before, here = path + 3 * (row - 1), path + 3 * row
        here[2] = nearest_turn(here[2], before[2])
        costs[row], roomy[row] = costs[row - 1] + walking_cost(before, here), roomy[row - 1] + roomy[row]
    return _smooth(w, path, count, costs, roomy)


@entry
def walk(
    world: int, state: Any, start: Any, goal_rows: Any, shape: Any, budget: int, memory: Any, work: Any, out: Any
) -> int:
    """Returns the number of rows written to `out`, or 0. `memory` is zeroed; `work` has five values for each row."""
    w, grid, cells, path = World(world), Lattice(after(Bytes(memory), 0)), shape[0] * shape[1], Doubles(work)
    grid.columns, grid.rows, grid.x, grid.y = shape[0], shape[1], w.group.variables[0].lower, w.group.variables[1].lower
    grid.start = Doubles(after(grid, 1))
    grid.goals = goals = Tree(after(grid.start, 3))
    grid.cells = Cell(plant(w, goals, len(goal_rows)))
    grid.states = State(after(grid.cells, cells))
    grid.heap = heap = Heap(after(grid.states, cells * LANES))
    heap.entries, heap.capacity = Entry(after(heap, 1)), heap_capacity(cells, len(goal_rows), budget)
    pick(w, Doubles(start), grid.start)
    plant_goals(w, grid.start, Doubles(goal_rows), len(goal_rows), goals)
    count, cheapest = 0, math.inf
    for g in range(goals.count):
        goal = goals.nodes + 3 * g
        near = math.hypot(goal[0] - grid.start[0], goal[1] - grid.start[1]) <= STROLL
        if near and walking_cost(grid.start, goal) < cheapest and is_free(w, grid.start, goal):
            count, cheapest = 2, walking_cost(grid.start, goal)
            _step_between(grid, START, START - 1 - g, path, path + 3)
    if count == 0 and goals.count and _flood(w, grid):
        goal_state, last = _search(w, grid, STEPS_PER_SAMPLE * budget)
        count = _retrace(w, grid, goal_state, last, path, len(out)) if goal_state != START else 0
    write_path(w, path, count, Doubles(state), Doubles(out))
    return count
