"""The supervisor. It has one task at a time; whatever interrupts that task cancels it, so nothing outlives a Stop."""

import asyncio
import contextlib
import logging
from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import replace

from drivers import jobs
from drivers.interface import Procedure, Progress
from drivers.latch import LATCHED
from drivers.needs import needs
from planner.model.facts import Action, Fact
from planner.model.manual import Manual
from planner.model.plan import Phase, Step
from planner.model.request import PlanRequest
from planner.model.state import WorldState
from tasp_app.session import events as e
from tasp_app.session.planning import Planning
from tasp_app.session.rig import Rig, cause_of, setback_of
from tasp_app.session.setbacks import Refused, Setback, Void
from tasp_app.session.stream import Stream
from tasp_app.session.supervision import machine
from tasp_app.session.supervision.drift import FITTED, NOISE, SURPRISE, drift, object_drift
from tasp_app.session.supervision.gate import Gate
from tasp_app.session.supervision.senses import Senses
from tasp_app.session.supervision.stepping import Stepping
from tasp_app.session.values import Activity, Cause, Outcome, StepStatus

log = logging.getLogger(__name__)

MOST_REPLANS = 5
"""Before one offer. A scene that needs more will not keep still."""
PROCEDURE_POLL = 0.05


class Supervisor:
    def __init__(self, stream: Stream, rig: Rig, planning: Planning, *, open_loop: bool = False) -> None:
        self._stream, self._rig, self._planning, self._open_loop = stream, rig, planning, open_loop
        self.senses = Senses(stream, rig)
        self.gate = Gate(stream, rig, self.senses, planning)
        self.stepping = Stepping(stream, self.senses, planning, self.gate, open_loop)
        self._task: asyncio.Task[None] | None = None
        self._latch: tuple[Cause, str] | None = None
        self._alarm = ""
        rig.watcher = self

    @property
    def latched(self) -> bool:
        return self._latch is not None

    @property
    def moving(self) -> bool:
        return self._rig.busy or self._stream.view.activity is Activity.MOVING

    # Starting and ending work

    def require_rest(self) -> None:
        if self.moving:
            raise Refused("The robot is moving. Stop it, or wait for the step to end.")

    def require_trust(self) -> None:
        project, untrusted = self._stream.project, self._stream.view.untrusted
        if untrusted:
            raise Refused(f"Trust {project.name} first, since it runs code: {', '.join(untrusted)}.")

    def begin(self, work: Callable[[], Awaitable[None]], why: str, *, while_latched: bool = False) -> None:
        """Give up whatever is going on, for the reason `why`, and do this instead."""
        self.require_rest()
        self.require_trust()
        if self.latched and not while_latched:
            raise Refused("The robot was stopped. Reset first.")
        self.interrupt(why)
        if not self.latched:
            machine.enter(self._stream, Activity.CHECKING)
        self._task = asyncio.create_task(self._supervise(work))

    def begin_planning(self, request: PlanRequest, prefix: Sequence[Step] = (), *, paused: bool = False) -> None:
        self.begin(lambda: self.plan(request, prefix, paused=paused), "A new plan was asked for.", while_latched=True)

    def interrupt(self, why: str, outcome: Outcome = Outcome.REFUSED) -> None:
        if self._task and self._task is not asyncio.current_task():
            self._task.cancel()
        self._task = None
        self._planning.abandon()
        self.senses.withdraw()
        self.gate.void(why)
        self.stepping.end(outcome, why)

    def rest(self, why: str = "", *, hold: bool = False) -> None:
        """With steps to come the robot holds, and with none it is idle."""
        self.interrupt(why)
        if not self.latched:
            machine.enter(self._stream, Activity.HOLDING if hold or self._planning.remaining else Activity.IDLE, why)

    async def _supervise(self, work: Callable[[], Awaitable[None]]) -> None:
        try:
            await work()
        except Setback as setback:
            self._set_back(setback)
        except (Void, Refused) as ended:
            self.rest(str(ended))
        except Exception as error:
            log.exception("The supervisor failed")
            self.halt(Cause.FAULT, f"Halted by an internal error: {error!r}.")

    def _set_back(self, setback: Setback) -> None:
        if setback.cause:
            self.halt(setback.cause, str(setback))
            return
        self.interrupt(str(setback), setback.outcome)
        # A skill that merely failed leaves a sound robot, so only the driver's own latch is undone.
        if not self.latched and setback.outcome is Outcome.FAILED and not self._rig.reset():
            self.halt(Cause.GUARD, str(setback))
        self.rest(str(setback), hold=True)

    # The latch

    def stop(self) -> None:
        if self._stream.view.project:
            self.halt(Cause.OPERATOR, "Stopped by the operator.")

    def unattended_for(self, seconds: float) -> None:
        """A robot that nobody could stop does not go on moving."""
        if self.moving and seconds > (patience := self._rig.patience):
            self.halt(Cause.GUARD, f"The console was frozen for {patience:g} s, and could not have heard Stop.")

    def halt(self, cause: Cause, why: str) -> None:
        if self.latched:
            return
        self._rig.stop()
        self._latch = cause, why
        self.interrupt(why, Outcome.STOPPED)
        machine.enter(self._stream, Activity.STOPPING, why, cause)
        self._show_latch()

    def reset(self) -> None:
        if not self.latched:
            return
        if self._stream.view.activity is not Activity.STOPPED or not self._rig.reset():
            raise Refused("The robot has not been seen at rest. If its link was lost, connect again.")
        self.release()
        if not self._stream.view.untrusted and self._rig.driver:
            self.begin(self.sense, "The robot was reset.")

    def release(self) -> None:
        """Forget the latch: the driver's has been undone, or the driver has gone."""
        self._latch = None
        if self._stream.view.paused:
            self._stream.emit(e.PauseChanged(False))
        self.rest()

    def _show_latch(self) -> None:
        if self._latch is None:
            return
        (cause, why), mode = self._latch, self._rig.mode
        if self._rig.busy or mode is jobs.Mode.STOPPING:
            machine.enter(self._stream, Activity.STOPPING, why, cause, self._stream.view.alarm)
        elif mode is jobs.Mode.ALARM:
            machine.enter(self._stream, Activity.STOPPING, f"{why} {self._alarm}".strip(), cause, alarm=True)
        else:
            machine.enter(self._stream, Activity.STOPPED, why, cause)

    # What the rig reports

    def mode_changed(self, report: jobs.ModeChanged) -> None:
        if report.mode is jobs.Mode.ALARM:
            self._alarm = report.message
        # While a job runs, its result says why the driver latched.
        unasked = report.mode in LATCHED and self._rig.mode in LATCHED
        if unasked and self._stream.view.activity is not Activity.MOVING:
            self.halt(cause_of(report.cause), report.message)
        self._show_latch()

    def job_ended(self, result: jobs.JobResult) -> None:
        if result.started:
            self.senses.take(result.state)
        self._show_latch()

    def rested(self, state: WorldState) -> None:
        self.gate.watch(state)

    # Work

    async def plan(self, request: PlanRequest, prefix: Sequence[Step] = (), *, paused: bool = False) -> None:
        result = await self._planning.search(request, prefix, paused=paused)
        if result.plan is None:
            self.rest(result.explanation)
        elif not self.latched:
            await self.follow(fresh=True)

    async def recover(self, why: str, actions: Sequence[Action] | None = None) -> None:
        """Sense again, and plan from there."""
        await self._sense_all()
        if self.stepping.unplaced and (name := self.stepping.unplaced) in self._stream.belief.state.scene:
            on_joint = self._stream.belief.state.placements[name].joint is not None
            if on_joint and not self.senses.sees(name) and not await self.senses.ask_travel(name):
                raise Setback(f"Nothing can be planned until it is known how far open {name} is.")
        self.stepping.unplaced = None
        self._stream.emit(e.Replanned(why))
        await self.plan(self._planning.request(keep=True, actions=actions))

    async def sense(self, facts: Iterable[Fact] | None = None, *, then_follow: bool = False) -> None:
        await (self._sense_all() if facts is None else self.senses.look(facts))
        if then_follow:
            await self.follow()
        else:
            self.rest()

    async def mark_done(self) -> None:
        await self.senses.look()
        self.stepping.by_hand(self._planning.first)
        await self.follow()

    async def manual(self, move: Manual) -> None:
        await self.senses.look()
        step = await self._planning.ask("manual", self._stream.belief.state, move)
        if isinstance(step, str):
            raise Refused(step)
        self._require_capabilities([step])
        await self.gate.obtain(None, step, [Phase.HEAD])
        result = await self.gate.move(step, Phase.HEAD)
        if result.outcome is not jobs.Outcome.DONE:
            raise setback_of(result, str(step.action))
        self.senses.presume(step, by_hand=False)
        await self.senses.look()
        self.rest()

    async def attend(self, procedure: Procedure) -> None:
        """The robot is making a motion of its own, which can only be watched and stopped."""
        machine.enter(self._stream, Activity.MOVING, procedure.label)
        while (status := await self._rig.call(lambda driver: driver.procedure_status())).progress is Progress.RUNNING:
            if self._stream.view.paused:
                raise Setback(f"{procedure.label} cannot be paused, so it was stopped.", cause=Cause.OPERATOR)
            if self._rig.mode in LATCHED:
                raise Setback(f"{procedure.label} was halted.", cause=Cause.FAULT)
            await asyncio.sleep(PROCEDURE_POLL)
        machine.enter(self._stream, Activity.CHECKING)
        self.rest(status.reason)

    async def follow(self, *, fresh: bool = False) -> None:
        """Check, offer and run each step, to the goal. A `fresh` plan has just been made from the belief."""
        if self._open_loop:
            if not self._rig.simulated:
                raise Setback("Running open loop is only for the simulator.")
            self._require_capabilities(self._planning.remaining)
            for row in self._stream.view.steps[self._planning.first :]:
                await self._join(row.true_before)
                await self.stepping.run_open_loop(self._planning.first)
        else:
            while await self._ready(fresh):
                self._stream.emit(e.StepChanged(self._planning.first, StepStatus.NEXT))
                with contextlib.suppress(Void):
                    await self.stepping.run(self._planning.first)
                fresh = False
            self._planning.drop()
        machine.enter(self._stream, Activity.DONE)

    async def _join(self, foreseen: frozenset[Fact]) -> None:
        """Open loop, the next head starts from the measured joints, in the world as the plan foresaw it."""
        steps = self._planning.remaining
        state = steps[0].before.at(self._stream.belief.state.q)
        if drift(steps[0].before, state, NOISE):
            request = self._planning.request(keep=True, actions=[step.action for step in steps])
            request = replace(request, state=state, true=foreseen, unknown=frozenset(), coverage=0.0)
            if (result := await self._planning.search(request, refit=True)).plan is None:
                raise Setback(result.explanation)

    async def _ready(self, fresh: bool) -> bool:
        """Sense, and replan until the next step fits what is there. False once the goal is seen to hold."""
        stream, planning, slack = self._stream, self._planning, NOISE if fresh or self.gate.standing else FITTED
        for _ in range(MOST_REPLANS):
            step = next(iter(planning.remaining), None)
            await self.senses.look(self.senses.bearing_on(step))
            if await self._goal_seen(certain=step is None):
                return False
            refusal = await self._refusal(step) if step else ""
            surprise = refusal or self._surprise(step)
            if step and not surprise and not drift(step.before, stream.belief.state, slack):
                self._require_capabilities(planning.remaining)
                return True
            if surprise:
                self.gate.void(surprise)
                stream.emit(e.Replanned(surprise))
            actions = [it.action for it in planning.remaining] if planning.written and not surprise else None
            result = await planning.search(planning.request(keep=True, actions=actions), refit=not surprise)
            if result.plan is None:
                raise Setback(f"{surprise} {result.explanation}".strip())
            slack = NOISE
        raise Setback(f"The scene has changed {MOST_REPLANS} times while the next step was being planned.")

    async def _goal_seen(self, *, certain: bool) -> bool:
        """The operator is asked about the goal only if it seems to hold, or if `certain`ly no step is left."""
        belief = self._stream.belief
        if not certain and not self._stream.logic.holds(belief.goal, belief.true, belief.unknown):
            return False
        return not await self.senses.establish(belief.goal)

    async def _refusal(self, step: Step) -> str:
        """Why the step may not start, as far as can be told before its head. That counts as an attempt."""
        if not (lacking := await self.senses.establish(step.action)):
            return ""
        why, belief = f"{step.action} did not start: {lacking}.", self._stream.belief
        self.stepping.begin(self._planning.first)
        self.stepping.end(Outcome.REFUSED, why)
        if self._stream.logic.holds(step.action, belief.true, belief.unknown) is None:
            raise Setback(why)  # a new plan would only assume the same again
        return why

    def _surprise(self, step: Step | None) -> str:
        """How the world differs from what the plan counts on, in more than millimetres."""
        belief, logic = self._stream.belief, self._stream.logic
        if step is None:
            unmet = logic.unmet(belief.goal, belief.true, belief.unknown)
            return f"The goal does not hold: {self.senses.describe(fact for fact, _ in unmet)}."
        expected = self._stream.view.steps[self._planning.first].true_before
        if belief.true != expected and (flaw := self._planning.flaw()):
            return flaw
        if early := self.senses.achieved_early(step, expected):
            return f"Before {step.action}, {early}."
        moved = object_drift(step.before, belief.state, SURPRISE, step.objects)
        return moved and f"Before {step.action}, {moved}."

    def _require_capabilities(self, steps: Sequence[Step]) -> None:
        for step in steps:
            if lacking := self._rig.capabilities.lacking(needs(self._stream.project, step).capabilities):
                raise Setback(f"{step.action} needs what this driver lacks: {', '.join(lacking)}.")

    async def _sense_all(self) -> None:
        project = self._stream.project
        await self.senses.look(project.facts(project.observers))
