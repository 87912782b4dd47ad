"""States as rows of 64-bit words: applying operators to them, and storing each once."""

import numpy as np
from numba import int64, uint32, uint64

from planner.symbolic.kernels.program import Program, routine, subroutine
from planner.symbolic.kernels.relaxation import explore, literal


@subroutine
def copy(source: np.ndarray, target: np.ndarray) -> None:
    for word in range(len(source)):
        target[word] = source[word]


@subroutine
def holds(program: Program, rule: int, state: np.ndarray) -> bool:
    """Whether a rule's body holds. If it reads a gate, `state` must be the one that was explored last."""
    for i in range(program.body_starts[uint32(rule)], program.body_starts[uint32(rule + 1)]):
        node = int64(program.bodies[uint32(i)])
        if program.distances[node] != 0 if node >> 1 >= program.facts else literal(state, node >> 1) != node:
            return False
    return True


@subroutine
def apply(program: Program, operator: int, state: np.ndarray, result: np.ndarray) -> None:
    """Deletes, and then adds."""
    copy(state, result)
    first, last = int64(program.rule_starts[operator]), int64(program.rule_starts[operator + 1])
    for sign in range(1, -1, -1):
        for rule in range(first, last):
            if rule == first or holds(program, rule, state):
                for i in range(program.head_starts[uint32(rule)], program.head_starts[uint32(rule + 1)]):
                    node = program.heads[uint32(i)]
                    bit = uint64(node & 1 == sign) << uint64(node >> 1 & 63)
                    word = uint32(node >> 7)
                    result[word] = result[word] & ~bit if sign else result[word] | bit


@subroutine
def intern(states: np.ndarray, table: np.ndarray, row: int) -> int:
    """The first row that equals `states[row]`, entering it if it is new. `table` holds rows plus 1."""
    code = uint64(0)
    for word in range(states.shape[1]):
        code = (code ^ states[row, word]) * uint64(0x9E3779B97F4A7C15)
        code ^= code >> uint64(32)
    slot = int64(code * uint64(0x9E3779B97F4A7C15) >> uint64(33))
    while True:
        slot = (slot + 1) & (len(table) - 1)
        other = int64(table[slot]) - 1
        if other < 0:
            table[slot] = row + 1
            return row
        for word in range(states.shape[1]):
            if states[other, word] != states[row, word]:
                break
        else:
            return other


@routine
def index_states(states: np.ndarray, table: np.ndarray, count: int) -> None:
    for row in range(count):
        intern(states, table, row)


@subroutine
def drop_idle_steps(program: Program, start: np.ndarray, plan: np.ndarray, kept: np.ndarray, rows: np.ndarray) -> int:
    """Drops each step, with those that then cannot apply, if the goal is still reached (Nakhost and Mueller).

    `plan` ends with the goal's operator, and `kept` is as long; `rows` is room for three states. Returns the length.
    """
    length, before, state, after = len(plan), rows[0], rows[1], rows[2]
    skipped = unchanged = 0
    while unchanged < length - 1:
        if skipped >= length - 1:
            skipped = 0
        count, explored, reached = skipped, False, False
        copy(before if skipped else start, state)
        for step in range(max(skipped - 1, 0), length):
            if step == skipped:
                copy(state, before)
                continue
            operator = int64(plan[step])
            first = int64(program.rule_starts[operator])
            for i in range(program.body_starts[first], program.body_starts[program.rule_starts[operator + 1]]):
                if not explored and program.bodies[i] >> 1 >= program.facts:
                    explore(program, state, int64(0))
                    explored = True
            reached = holds(program, first, state)
            if reached and step > skipped:
                kept[count] = operator
                count += 1
            if reached and step < length - 1:
                apply(program, operator, state, after)
                state, after, explored = after, state, False
        if reached:
            for step in range(skipped, count):
                plan[step] = kept[step]
            length, skipped, unchanged = count, 0, 0
        else:
            skipped, unchanged = skipped + 1, unchanged + 1
    return length - 1
