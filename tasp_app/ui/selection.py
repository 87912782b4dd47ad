"""The one selection that every panel shares."""

from dataclasses import dataclass

import numpy as np

from planner.model.facts import Action, Fact
from planner.model.pddl import EQUALS, atoms
from planner.model.trace import Attempted, Verdict
from tasp_app.session.view import View


@dataclass(frozen=True)
class Selection:
    """At most one thing is picked, and the other fields say where it belongs."""

    row: int | None = None
    """Of the plan."""
    node: int | None = None
    step: int | None = None
    """Of the node's symbolic plan."""
    attempt: Attempted | None = None
    sample: int | None = None
    body: str | None = None
    fact: Fact | None = None

    @staticmethod
    def of(attempt: Attempted, sample: int | None = None) -> "Selection":
        """With no sample given, the one that tells most: the chosen one, or one with the commonest fault."""
        samples = attempt.samples
        if sample is None and len(samples.verdicts):
            kinds = samples.verdicts * (len(samples.names) + 1) + samples.bodies[:, 1] + 1
            counts = np.bincount(kinds)[kinds] + len(kinds) * (samples.bodies[:, 1] >= 0)
            sample = int(samples.verdicts.argmin() if attempt.succeeded else counts.argmax())
        in_tree = attempt.node >= 0
        return Selection(None, attempt.node if in_tree else None, attempt.step if in_tree else None, attempt, sample)

    @property
    def verdict(self) -> Verdict | None:
        if self.attempt is None or self.sample is None:
            return None
        return Verdict(self.attempt.samples.verdicts[self.sample])

    @property
    def colliding(self) -> tuple[str, ...]:
        """The sample's colliding bodies, with the obstacle last."""
        if self.attempt is None or self.sample is None:
            return ()
        return tuple(self.attempt.samples.names[i] for i in self.attempt.samples.bodies[self.sample] if i >= 0)

    def action(self, view: View) -> Action | None:
        if self.attempt:
            return self.attempt.action
        if self.row is not None:
            return view.steps[self.row].step.action
        if view.search and self.node is not None and self.step is not None:
            return view.search.nodes[self.node].steps[self.step].action
        return None

    def objects(self, view: View) -> tuple[str, ...]:
        """Those that the selection is about."""
        if self.body:
            return (self.body,)
        if self.fact:
            return self.fact.args
        if action := self.action(view):
            return (*action.args, *self.colliding)
        if view.search and self.node is not None:
            return tuple(name for learned in view.search.nodes[self.node].learned for name in learned.likeliest)
        return ()

    def facts(self, view: View) -> frozenset[Fact]:
        """Those that the selected step needs or changes, or that name the selected object."""
        if self.body and view.belief:
            return frozenset(fact for fact in view.belief.facts if self.body in fact.args)
        if self.row is not None:
            row = view.steps[self.row]
            return frozenset(literal.fact for literal in (*row.needs, *row.step.effects))
        if view.project and (action := self.action(view)):
            schema = view.project.domain.actions[action.skill]
            binding = {parameter.name: arg for parameter, arg in zip(schema.parameters, action.args, strict=True)}
            named = [atom for atom, _ in atoms(schema.precondition)] + [effect.atom for effect in schema.effects]
            facts = (atom.bound(binding) for atom in named if atom.predicate != EQUALS)
            return frozenset(fact for fact in facts if not any(arg.startswith("?") for arg in fact.args))
        return frozenset([self.fact] if self.fact else [])

    def rows(self, view: View) -> frozenset[int]:
        """The plan's rows that have to do with it."""
        action = self.action(view)
        return frozenset(
            i
            for i, row in enumerate(view.steps)
            if row.step.action == action
            or self.body in row.step.action.args
            or any(literal.fact == self.fact for literal in (*row.needs, *row.step.effects))
        )

    def holds_in(self, view: View) -> bool:
        """Whether what it names is still there."""
        if self.row is not None:
            return self.row < len(view.steps)
        if self.body:
            return view.state is not None and self.body in (*view.state.scene, *view.state.robot.link_index)
        return self.node is None or (view.search is not None and self.node in view.search.nodes)


NOTHING = Selection()
