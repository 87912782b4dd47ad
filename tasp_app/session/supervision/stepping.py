"""One attempt at one step: approval, head, initiation check, policy, check of the effects, tail."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from drivers import jobs
from planner.model.facts import Fact, Literal
from planner.model.plan import Envelope, Phase, Step
from planner.symbolic import Outcome as Ending
from tasp_app.session import events as e
from tasp_app.session.belief import Belief, Source
from tasp_app.session.planning import Planning
from tasp_app.session.rig import setback_of
from tasp_app.session.setbacks import Setback, Void
from tasp_app.session.stream import Stream
from tasp_app.session.supervision.drift import NOISE, SURPRISE, object_drift, robot_drift
from tasp_app.session.supervision.gate import Gate
from tasp_app.session.supervision.senses import Senses
from tasp_app.session.values import Attempt, Outcome, StepStatus

ENVELOPE = (0.01, 0.1)
"""Metres and radians by which the measured hand may miss an envelope."""


class Stepping:
    def __init__(self, stream: Stream, senses: Senses, planning: Planning, gate: Gate, open_loop: bool) -> None:
        self.unplaced: str | None = None
        """A jointed object that an unfinished policy was moving."""
        self._stream, self._senses, self._planning, self._gate = stream, senses, planning, gate
        self._row: int | None = None
        """Set while an attempt lasts."""
        self._verified = False
        self._open_loop = open_loop

    async def run(self, index: int) -> None:
        """Raises `Void` if the step has not begun and must be checked again, and `Setback` if it went wrong."""
        step = await self._approve(index, self._stream.view.steps[index].step, Phase.HEAD)
        self.begin(index)
        try:
            await self._move(index, step, Phase.HEAD)
            await self._check_initiation(step)
            if step.policy and not self._gate.covers(step, Phase.POLICY):
                await self._approve(index, step, Phase.POLICY)
                await self._check_initiation(step)
            before = self._stream.belief
            await self._policy(index, step)
            ending = await self._check_effects(step, before)
            self._verified, self.unplaced = True, None
            await self._tail(index, step)
        except Void as void:
            raise Setback(f"{step.action} did not go on: {void}") from None
        self.end(Outcome.SUCCEEDED)
        self._branch(step, ending)

    async def run_open_loop(self, index: int) -> None:
        """The method without supervision: only the start envelope is checked, and the effects are taken on trust."""
        step = await self._approve(index, self._stream.view.steps[index].step, Phase.HEAD)
        self.begin(index)
        await self._move(index, step, Phase.HEAD)
        self._check_envelope(step, step.start_envelope, "did not start", Outcome.REFUSED)
        await self._policy(index, step)
        self._stream.believe(self._stream.belief.told(step.effects, Source.PREDICTED, self._stream.now))
        self._verified = True
        await self._tail(index, step)
        self.end(Outcome.SUCCEEDED)

    def begin(self, index: int) -> None:
        view = self._stream.view
        self._row, self._verified = index, False
        self._stream.emit(e.AttemptChanged(len(view.attempts), Attempt(view.steps[index].step.action)))

    def end(self, outcome: Outcome, why: str = "") -> None:
        """Close the attempt, if one is open. A step whose effects were seen is done, whatever came of its tail."""
        if self._row is None:
            return
        attempt, status = self._stream.view.attempts[-1], StepStatus.FAILED
        if outcome is Outcome.BY_HAND:
            status = StepStatus.BY_HAND
        elif self._verified:
            outcome, status = Outcome.SUCCEEDED, StepStatus.DONE
        elif outcome is Outcome.STOPPED:
            status = StepStatus.STOPPED
        elif attempt.policy_started:
            outcome = Outcome.FAILED
        self._note(outcome=outcome, explanation=why)
        self._stream.emit(e.StepChanged(self._row, status, None if self._verified else attempt.phase, why))
        self._row = None

    def by_hand(self, index: int) -> None:
        stream, step = self._stream, self._stream.view.steps[index].step
        self.begin(index)
        self._senses.presume(step, by_hand=True)
        self.unplaced = None
        why = f"The operator says that {step.action} is done"
        stream.believe(
            stream.belief.told(
                [it for it in step.effects if self._stream.project.checkable(it)], Source.OPERATOR, stream.now
            ),
            why,
        )
        self.end(Outcome.BY_HAND)

    def _note(self, **changes: Any) -> None:
        attempts = self._stream.view.attempts
        self._stream.emit(e.AttemptChanged(len(attempts) - 1, replace(attempts[-1], **changes)))

    async def _approve(self, index: int, step: Step, first: Phase) -> Step:
        """Gives the step that was approved, which may have a shorter head."""
        phases = [phase for phase in list(Phase)[list(Phase).index(first) :] if step.motions(phase)]
        if not phases:
            return step
        approved = await self._gate.obtain(index, step, phases, recheck=not self._open_loop)
        if approved.shorter:
            self._planning.adopt((approved.step, *self._planning.remaining[1:]))
        return approved.step

    async def _move(self, index: int, step: Step, phase: Phase) -> None:
        self._note(phase=phase)
        if step.motions(phase):
            self._stream.emit(e.StepChanged(index, StepStatus.RUNNING, phase))
            result = await self._gate.move(step, phase)
            if result.outcome is not jobs.Outcome.DONE:
                raise setback_of(result, f"{step.action}, in its {phase}")

    async def _check_initiation(self, step: Step) -> None:
        """Nothing is waited for between the last reading and the policy's start."""
        senses, surprises = self._senses, None
        while surprises != senses.surprises:  # an answer takes time, so what can be sensed is sensed again after one
            await senses.look(senses.bearing_on(step))
            surprises = senses.surprises
            if lacking := await senses.establish(step.action):
                raise Setback(f"{step.action} did not start: {lacking}.")
        if early := senses.achieved_early(step, self._stream.view.steps[self._planning.first].true_before):
            raise Setback(f"{step.action} did not start: {early}.")
        standing = [name for name in step.before.scene if step.before.carrier(name) is None]
        if moved := object_drift(step.before, self._stream.belief.state, NOISE, standing):
            raise Setback(f"{step.action} did not start: {moved}.")
        self._check_envelope(step, step.start_envelope, "did not start", Outcome.REFUSED)

    def _check_envelope(self, step: Step, envelope: Envelope | None, verdict: str, outcome: Outcome) -> None:
        if envelope is not None:
            metres, radians = envelope.distance(self._stream.belief.state)
            if metres > ENVELOPE[0] or radians > ENVELOPE[1]:
                which = "start" if envelope is step.start_envelope else "end"
                miss = f"{metres * 1000:.0f} mm and {radians:.2f} rad outside the {which} envelope"
                raise Setback(f"{step.action} {verdict}: the hand is {miss}.", outcome)

    async def _policy(self, index: int, step: Step) -> None:
        """What a policy touches is unknown from the moment that it starts, so no way of ending can apply an effect."""
        stream, before = self._stream, self._stream.belief
        touched, skill = self._touched(step, before), stream.project.skills[step.action.skill]
        stream.believe(before.told(((fact, None) for fact in touched), Source.PREDICTED, stream.now))
        self.unplaced = skill.bind(step.action, skill.moves) if skill.moves else None
        self._note(phase=Phase.POLICY, policy_started=True)
        try:
            await self._move(index, step, Phase.POLICY)
        except Setback as setback:
            if setback.outcome is Outcome.REFUSED:
                facts = {**stream.belief.facts, **{fact: before.known(fact) for fact in touched}}
                stream.believe(replace(stream.belief, facts=facts))
                self.unplaced = None
                self._note(policy_started=False)
            raise

    def _endings(self, step: Step, before: Belief) -> tuple[Ending, ...]:
        return self._stream.logic.outcomes(step.action, before.true)

    def _touched(self, step: Step, before: Belief) -> list[Fact]:
        """With the effects that hang on an unknown fact."""
        endings = (
            *self._endings(step, before),
            *self._stream.logic.outcomes(step.action, before.true | before.unknown),
        )
        return sorted({fact for ending in endings for fact, _ in ending.effects})

    async def _check_effects(self, step: Step, before: Belief) -> Ending:
        """The outcome that was observed. Where nothing senses an effect, the operator is asked."""
        stream, senses = self._stream, self._senses
        endings = self._endings(step, before)
        await senses.look(self._touched(step, before))
        facts = sorted({it.fact for ending in endings for it in ending.effects if self._stream.project.checkable(it)})
        given = [fact for fact in facts if fact.predicate in stream.project.given]
        for fact in sorted(set(facts) - set(given), key=lambda it: (stream.belief.known(it).value is None, it)):
            if (value := stream.belief.known(fact).value) is None:
                value = await senses.ask(fact, f"{step.action} has just ended.")
            expected = [dict(ending.effects).get(fact, before.known(fact).value) for ending in endings]
            endings = tuple(ending for ending, it in zip(endings, expected, strict=True) if it in (value, None))
            if value is None or not endings:
                raise Setback(f"{step.action} ended, but {senses.describe([fact])}.", Outcome.FAILED)
        self._check_envelope(step, step.end_envelope, "ended wrongly", Outcome.FAILED)
        if step.arm is None and robot_drift(step.after, stream.belief.state, SURPRISE):
            raise Setback(f"{step.action} ended, but the base is not where it was to stop.", Outcome.FAILED)
        after = endings[0].applied_to(before.true)
        stream.believe(stream.belief.told(((fact, fact in after) for fact in given), Source.PREDICTED, stream.now))
        senses.presume(step, by_hand=False)
        return endings[0]

    async def _tail(self, index: int, step: Step) -> None:
        if not step.tail:
            return
        self._note(phase=Phase.TAIL)
        tail = await self._planning.ask("tail", step, self._stream.belief.state, self._stream.view.settings.seed)
        if isinstance(tail, str):
            raise Setback(f"{step.action} worked, but has no tail: {tail}", Outcome.FAILED)
        step = replace(step, tail=tail)
        if tail and not self._gate.covers(step, Phase.TAIL):
            await self._approve(index, step, Phase.TAIL)
        await self._move(index, step, Phase.TAIL)

    def _branch(self, step: Step, ending: Ending) -> None:
        """After a less likely outcome, go on with its branch, or with nothing if that has not been refined."""
        belief = self._stream.belief

        def observed(effects: Sequence[Literal]) -> int:
            """How well these effects match: not at all if one is known not to hold."""
            wrong = any(
                self._stream.project.checkable(it) and belief.known(it.fact).value != it.value for it in effects
            )
            return -1 if wrong else len(set(effects) & set(ending.effects))

        branch = max(step.branches, key=lambda it: observed(it.effects), default=None)
        if branch and observed(branch.effects) > observed(step.effects):
            why = f"{step.action} had a less likely outcome: {', '.join(map(str, branch.effects))}"
            self._stream.log(why)
            self._gate.void(why)
            self._planning.adopt(branch.plan.steps if branch.plan else ())
