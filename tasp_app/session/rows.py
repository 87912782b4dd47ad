"""A plan as the rows that the operator reads."""

import difflib
from collections.abc import Iterator, Sequence

import numpy as np

from planner.model.facts import Action, Fact, Literal
from planner.model.plan import Step
from planner.symbolic import Logic, Outcome
from tasp_app.session.belief import Belief
from tasp_app.session.values import Change, PlannedStep


def rows_of(logic: Logic, belief: Belief, steps: Sequence[Step], first: int) -> tuple[PlannedStep, ...]:
    """`first` is the index that the first of these rows will have."""
    assumed = [literal for step in steps for literal in step.to_confirm if literal.fact in belief.unknown]
    true: frozenset[Fact] = Outcome(1.0, tuple(assumed)).applied_to(belief.true)
    links = logic.links([step.action for step in steps], true, belief.goal)
    rows = []
    for index, step in enumerate(steps):
        before, true = true, Outcome(1.0, step.effects).applied_to(true)
        serves: list[tuple[Literal, int | None]] = [
            (link.literal, None if link.consumer is None else first + link.consumer)
            for link in links
            if link.producer == index
        ]
        needs = tuple(link.literal for link in links if link.consumer == index)
        rows.append(PlannedStep(step, before, true, needs, tuple(serves)))
    return tuple(rows)


def changes(old: Sequence[Step], new: Sequence[Step]) -> Iterator[tuple[Change, Action]]:
    matcher = difflib.SequenceMatcher(None, [step.action for step in old], [step.action for step in new], False)
    for tag, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        gone, come = old[old_start:old_end], new[new_start:new_end]
        if tag == "equal":
            for before, after in zip(gone, come, strict=True):
                yield Change.KEPT if _same_motions(before, after) else Change.NEW_MOTION, after.action
        else:
            yield from ((Change.REMOVED, step.action) for step in gone)
            yield from ((Change.ADDED, step.action) for step in come)


def _same_motions(first: Step, second: Step) -> bool:
    return len(first.motions()) == len(second.motions()) and all(
        np.array_equal(a.trajectory.positions, b.trajectory.positions)
        for a, b in zip(first.motions(), second.motions(), strict=True)
    )
