"""A network cut down to what one goal needs, in the form that the kernels read."""

from typing import NamedTuple

import numpy as np

from planner.compiled import kernel

routine = kernel(_nrt=False, no_cfunc_wrapper=True)
subroutine = kernel(_nrt=False, no_cfunc_wrapper=True, no_cpython_wrapper=True)


class Program(NamedTuple):
    """Variables below `facts` are the bits of a state, and the rest are gates. The last operator is the goal's.

    Each `*_starts` cuts the array after it into one run for each rule, node or operator.
    """

    facts: int
    goal: int
    body_starts: np.ndarray
    bodies: np.ndarray
    head_starts: np.ndarray
    heads: np.ndarray
    reader_starts: np.ndarray
    readers: np.ndarray
    """The rules that have a node in their body."""
    negations: np.ndarray
    """The false nodes of gates that some rule reads, lowest stratum first."""
    rule_operators: np.ndarray
    rule_starts: np.ndarray
    """Operators' rules come first, in order, so this cuts the rules themselves."""
    costs: np.ndarray
    blank: np.ndarray
    """Each rule's tally before any node is reached: its weight << 32, plus the size of its body."""
    # Scratch space, so one program serves one search at a time.
    tallies: np.ndarray
    distances: np.ndarray
    supporters: np.ndarray
    marks: np.ndarray
    buckets: np.ndarray
    entries: np.ndarray


@routine
def group(keys: np.ndarray, values: np.ndarray, starts: np.ndarray, grouped: np.ndarray) -> None:
    """A stable counting sort. `starts` comes zeroed, and two longer than the number of keys."""
    for i in range(len(keys)):
        starts[keys[i] + 2] += 1
    for key in range(2, len(starts)):
        starts[key] += starts[key - 1]
    for i in range(len(keys)):
        grouped[starts[keys[i] + 1]] = values[i]
        starts[keys[i] + 1] += 1


HELPS, HARMS = 1, 2


@routine
def mark_relevant(
    body_rules: np.ndarray,
    body_nodes: np.ndarray,
    head_rules: np.ndarray,
    head_nodes: np.ndarray,
    rule_actions: np.ndarray,
    leads: np.ndarray,
    wanted: np.ndarray,
    useful: np.ndarray,
    roles: np.ndarray,
) -> None:
    """Spreads `wanted` back from the goal's node, to the actions that are `useful` and the `roles` of rules.

    A rule helps if it gives a wanted node, and then its body is wanted. It harms if it takes one away, and then the
    opposite of its body is wanted, unless it `leads` an operator, which can simply be left out of the plan.
    `rule_actions` is -1 for the rule of a gate and -2 for one to ignore.
    """
    changed = True
    while changed:
        changed = False
        for i in range(len(head_rules) - 1, -1, -1):
            rule, node = head_rules[i], head_nodes[i]
            action = rule_actions[rule]
            if wanted[node] and action >= -1:
                roles[rule] |= HELPS
                if action >= 0 and not useful[action]:
                    useful[action] = changed = True
            if wanted[node ^ 1] and not leads[rule] and (action == -1 or (action >= 0 and useful[action])):
                roles[rule] |= HARMS
        for i in range(len(body_rules) - 1, -1, -1):
            rule, node = body_rules[i], body_nodes[i]
            if leads[rule] and rule_actions[rule] >= 0 and useful[rule_actions[rule]]:
                roles[rule] = HELPS
            if roles[rule] & HELPS and not wanted[node]:
                wanted[node] = changed = True
            if roles[rule] & HARMS and not wanted[node ^ 1]:
                wanted[node ^ 1] = changed = True
