"""Finding out what is so: from geometry, from observers, and failing those from the operator."""

import asyncio
import itertools
import math
from collections.abc import Iterable
from dataclasses import replace

from drivers.interface import Measurement
from drivers.merge import merge
from planner.model.facts import Action, Fact, Literal
from planner.model.observers import FromDriver, FromFunction
from planner.model.pddl import Formula
from planner.model.plan import Step
from planner.model.spatial import Empty, Holding, Near
from planner.model.state import WorldState
from tasp_app.session import events as e
from tasp_app.session import trust
from tasp_app.session.background import in_background
from tasp_app.session.belief import Known, Source
from tasp_app.session.rig import Rig
from tasp_app.session.setbacks import Refused
from tasp_app.session.stream import Stream
from tasp_app.session.supervision import machine
from tasp_app.session.values import Activity, Question, Severity

OBSERVER_SECONDS = 10.0
"""A lab's function that takes longer cannot tell."""
WORDS = {True: "true", False: "false", None: "unknown"}


class Senses:
    def __init__(self, stream: Stream, rig: Rig) -> None:
        self.surprises = 0
        """Counts each belief that was found wrong, and each question."""
        self._stream, self._rig = stream, rig
        self._seen: frozenset[str] = frozenset()
        self._ids = itertools.count(1)
        self._answer: asyncio.Future[bool | float | None] | None = None

    def sees(self, name: str) -> bool:
        """Whether the last measurement says where this is. An arm, or an object that cannot move, needs no sighting."""
        scene = self._stream.belief.state.scene
        return name in self._seen or name not in scene or scene[name].fixed

    def bearing_on(self, step: Step | None) -> frozenset[Fact]:
        """The facts that say whether a step may start, and whether it is still wanted."""
        logic = self._stream.logic
        facts = logic.reads(self._stream.belief.goal)
        return facts | logic.reads(step.action) | logic.touches(step.action) if step else facts

    def achieved_early(self, step: Step, expected: frozenset[Fact]) -> str:
        """If all of a step's effects hold already, those that the `expected` facts lack. Nearness is left out."""
        spatial, belief = self._stream.project.spatial, self._stream.belief
        effects = [it for it in step.effects if not isinstance(spatial.get(it.fact.predicate), Near)]
        early = [fact for fact, value in effects if value != (fact in expected)]
        needless = early and all(belief.known(fact).value == value for fact, value in effects)
        return f"{self.describe(early)} already" if needless else ""

    async def look(self, facts: Iterable[Fact] = ()) -> list[Literal]:
        """Measure, and read the observers of these facts. Gives the known facts that this has corrected."""
        facts, before = sorted(facts), self._stream.belief
        measurement = await self._rig.measure()
        self._seen = frozenset((*measurement.poses, *measurement.joints))
        state = merge(before.state, measurement)
        readings = {
            fact: await self._read(fact, state) for fact in facts if fact.predicate in self._stream.project.observers
        }
        known, now = self._spatial(state, facts, measurement), self._stream.now
        for fact, value in readings.items():
            if value is not None:
                known[fact] = Known(value, Source.SENSED, now)
            elif before.known(fact).source is Source.SENSED:  # what can no longer be seen is to be confirmed
                known[fact] = replace(before.known(fact), source=Source.ASSUMED)
        corrected = [
            Literal(fact, it.value)
            for fact, it in known.items()
            if it.value is not None and before.known(fact).value == (not it.value)
        ]
        self.surprises += len(corrected)
        why = f"Sensed {', '.join(map(str, corrected))}, against the belief" if corrected else ""
        self._stream.believe(replace(before, state=state, facts={**before.facts, **known}), why)
        return corrected

    def take(self, state: WorldState) -> None:
        """Believe the state that a motion has left. What is unknown stays so until it is looked at."""
        belief = self._stream.belief
        if state.scene is belief.state.scene:
            self._stream.believe(replace(belief, state=state, facts={**belief.facts, **self._spatial(state)}))

    def presume(self, step: Step, *, by_hand: bool) -> None:
        """The step has had its effects, so what it moves out of sight is where the plan has it.

        The driver follows what the robot's own hand takes and releases, but not joints, nor a person's hands.
        """
        state = self._stream.belief.state
        for name, after in step.after.placements.items():
            before = step.before.placements[name]
            if not self.sees(name) and (after.joint != before.joint or (by_hand and after.parent != before.parent)):
                state = state.placed(name, after)
        if state is not self._stream.belief.state:
            self.take(state)

    async def establish(self, subject: Action | Formula) -> str:
        """Ask whatever is needed to know that a precondition or a goal holds. If it does not, say what it lacks.

        An observation fact that was only assumed or predicted counts as unknown here.
        """
        logic, observers = self._stream.logic, self._stream.project.observers
        while True:
            belief = self._stream.belief
            doubtful = belief.unknown | {
                fact
                for fact in logic.reads(subject)
                if fact.predicate in observers and belief.known(fact).source in (Source.ASSUMED, Source.PREDICTED)
            }
            if holds := logic.holds(subject, belief.true, doubtful):
                return ""
            unmet = [fact for fact, _ in logic.unmet(subject, belief.true, doubtful)]
            if holds is False:
                return self.describe([fact for fact in unmet if fact not in doubtful] or unmet)
            fact = next(fact for fact in unmet if fact in doubtful)
            if await self.ask(fact, f"{subject if isinstance(subject, Action) else 'The goal'} depends on it.") is None:
                return self.describe([fact])

    def describe(self, facts: Iterable[Fact]) -> str:
        """Such as `(wet table) is false`."""
        return " and ".join(f"{fact} is {WORDS[self._stream.belief.known(fact).value]}" for fact in facts)

    async def ask(self, fact: Fact, why: str) -> bool | None:
        answer = await self._question(Question(next(self._ids), f"Is {fact} true? {why}", fact))
        value, stream = None if answer is None else bool(answer), self._stream
        told = stream.belief.told([(fact, value)], Source.OPERATOR, stream.now)
        stream.believe(told, f"The operator says that {fact} is {WORDS[value]}")
        return value

    async def ask_travel(self, name: str) -> bool:
        """Whether the operator could tell how far an object is along its joint."""
        stream, joint = self._stream, self._stream.belief.state.scene[name].joint
        assert joint is not None
        text = f"How far open is {name}, from 0 to {joint.limit:g} {joint.unit}?"
        if (value := await self._question(Question(next(self._ids), text, travel_of=name))) is None:
            return False
        belief = stream.belief.moved(stream.project, stream.belief.state.turned(name, float(value)), [name], stream.now)
        stream.believe(belief, f"The operator says that {name} is at {value:g} {joint.unit}")
        return True

    def answer(self, number: int, value: bool | float | None) -> None:
        question = self._stream.view.question
        if question is None or question.id != number or self._answer is None:
            raise Refused(f"Question {number} is no longer open.")
        if question.travel_of is None and value not in (True, False, None):
            raise Refused(f"{question.fact} is true, false or unknown, not {value!r}.")
        if question.travel_of and value is not None:
            joint = self._stream.belief.state.scene[question.travel_of].joint
            if isinstance(value, bool) or not 0 <= value <= (joint.limit if joint else math.inf):
                raise Refused(f"{value!r} does not answer this: {question.text}")
        self._stream.emit(e.Answered(number, value))
        machine.enter(self._stream, Activity.CHECKING)
        self._answer.set_result(value)

    def withdraw(self) -> None:
        if question := self._stream.view.question:
            self._stream.emit(e.Answered(question.id, None))

    async def _question(self, question: Question) -> bool | float | None:
        self.surprises += 1
        self._answer = asyncio.get_running_loop().create_future()
        self._stream.emit(e.Asked(question))
        machine.enter(self._stream, Activity.ASKING)
        return await self._answer

    async def _read(self, fact: Fact, state: WorldState) -> bool | None:
        project = self._stream.project
        try:
            match project.observers[fact.predicate]:
                case FromDriver():
                    value = await self._rig.call(lambda driver: driver.observe(fact))
                case FromFunction(source):
                    reading = in_background(lambda: trust.code(project, source)(fact, state))
                    value = await asyncio.wait_for(reading, OBSERVER_SECONDS)
                case _:
                    return None
            if value not in (True, False, None):
                raise TypeError(f"it returned {value!r}, which is not True, False or None")
        except Exception as error:
            self._stream.log(f"The observer of {fact} cannot tell: {type(error).__name__}: {error}", Severity.WARNING)
            return None
        return None if value is None else bool(value)

    def _spatial(
        self, state: WorldState, also: Iterable[Fact] = (), measurement: Measurement | None = None
    ) -> dict[Fact, Known]:
        """The spatial facts that the measurement shows, and the known ones that a believed move changes."""
        project, belief, now = self._stream.project, self._stream.belief, self._stream.now
        true, before = project.spatial_facts(state), project.spatial_facts(belief.state)
        known = {}
        for fact in sorted(fact for fact in {*belief.facts, *true, *also} if fact.predicate in project.spatial):
            if measurement and self._shows(measurement, fact):
                known[fact] = Known(fact in true, Source.SENSED, now)
            elif (fact in true) != (fact in before) and belief.known(fact).value is not None:
                known[fact] = Known(fact in true, Source.PREDICTED, now)
        return known

    def _shows(self, measurement: Measurement, fact: Fact) -> bool:
        project = self._stream.project
        rule, arms = project.spatial[fact.predicate], project.robot.arms
        if isinstance(rule, Holding | Empty):
            hands = [measurement.hands.get(arm) for arm in [name for name in fact.args if name in arms] or arms]
            if all(hand is not None and hand.holding is not None for hand in hands):
                return True
            return all(map(self.sees, fact.args if isinstance(rule, Holding) else project.scene))
        return isinstance(rule, Near) or all(map(self.sees, fact.args))
