"""The FF heuristic (Hoffmann and Nebel), with supporters chosen by additive distance (Keyder and Geffner).

The nodes at distance 0 are exactly those that hold, so the same pass also evaluates gates and finds what applies.
"""

import numpy as np
from numba import int64, uint32, uint64

from planner.symbolic.kernels.program import Program, subroutine

BUCKETS = 4096
"""Distances stop growing at the last bucket."""
UNREACHED = BUCKETS
NO_RULE = 0xFFFFFFFF
LOW = 0xFFFFFFFF


@subroutine
def literal(state: np.ndarray, variable: int) -> int:
    """Whichever of a fact's two nodes holds."""
    return 2 * variable + 1 - int64(state[uint32(variable >> 6)] >> uint64(variable & 63) & uint64(1))


@subroutine
def explore(program: Program, state: np.ndarray, horizon: int) -> int:
    """Dijkstra from a state, until the goal is reached or distances pass `horizon`. Returns the work done.

    The queue is a linked list for each distance. An entry is the one before it << 32, plus its node.
    """
    tallies, distances, supporters = program.tallies, program.distances, program.supporters
    buckets, entries, readers, heads = program.buckets, program.entries, program.readers, program.heads
    for rule in range(len(tallies)):
        tallies[rule] = program.blank[rule]
    for node in range(len(distances)):
        distances[node] = UNREACHED
    used = work = farthest = distance = negation = 0
    seed = program.facts
    while True:
        if seed:
            seed -= 1
            node = uint32(literal(state, seed))
            distances[node] = 0
        elif buckets[uint32(distance)]:
            entry = entries[buckets[uint32(distance)]]
            buckets[uint32(distance)] = entry >> 32
            node = uint32(entry & LOW)
            if distances[node] < distance:
                continue
            if node == program.goal and distance:
                break
        elif negation < len(program.negations):
            # All lower strata are closed, so a gate that is not yet true is false. One that is true may be undone.
            node = program.negations[negation]
            negation += 1
            supporters[node] = NO_RULE
            distances[node] = distances[node ^ 1] == 0
            if distances[node]:
                used += 1
                entries[used] = int64(buckets[1]) << 32 | node
                buckets[1] = used
                farthest = max(farthest, 1)
                continue
        elif distance < min(farthest, horizon):
            distance += 1
            continue
        else:
            break
        first, last = program.reader_starts[node], program.reader_starts[uint32(node + 1)]
        work += 2 + last - first
        change = (distance << 32) - 1
        for i in range(first, last):
            rule = readers[uint32(i)]
            tally = tallies[rule] + change
            tallies[rule] = tally
            if tally & LOW == 0:
                reach = min(tally >> 32, BUCKETS - 1)
                for j in range(program.head_starts[rule], program.head_starts[uint32(rule + 1)]):
                    head = heads[uint32(j)]
                    work += 1
                    if reach < distances[head]:
                        distances[head] = reach
                        supporters[head] = rule
                        used += 1
                        entries[uint32(used)] = int64(buckets[uint32(reach)]) << 32 | head
                        buckets[uint32(reach)] = used
                        farthest = max(farthest, reach)
    for rest in range(distance, farthest + 1):
        buckets[uint32(rest)] = 0
    return work + len(tallies) // 4


@subroutine
def fired(program: Program, rule: int) -> bool:
    """Whether a rule's body holds in the state that was explored last."""
    return program.tallies[uint32(rule)] == program.blank[uint32(rule)] >> 32 << 32


IN_PLAN, HELPFUL = 1, 3


@subroutine
def relaxed_plan(program: Program) -> tuple[int, float]:
    """After `explore` has reached the goal: the relaxed plan's length and cost. Marks its operators in `marks`."""
    marks, stack, supporters = program.marks, program.entries, program.supporters
    for operator in range(len(marks)):
        marks[operator] = 0
    stack[0], size = program.goal, 1
    steps, cost = 0, 0.0
    while size:
        size -= 1
        node = uint32(stack[uint32(size)])
        rule = supporters[node]
        supporters[node] = NO_RULE
        if rule == NO_RULE:
            continue
        operator = program.rule_operators[rule]
        if operator >= 0:
            if not marks[operator]:
                steps += 1
                cost += program.costs[operator]
            marks[operator] |= HELPFUL if fired(program, int64(rule)) else IN_PLAN
        for i in range(program.body_starts[rule], program.body_starts[uint32(rule + 1)]):
            part = program.bodies[uint32(i)]
            if program.distances[part] and supporters[part] != NO_RULE:
                stack[uint32(size)] = part
                size += 1
    return steps, cost
