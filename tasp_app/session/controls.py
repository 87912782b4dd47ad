"""What each of the operator's calls does, on the session's thread. `Session` documents them."""

import asyncio
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from drivers.sim.faults import parse_fault
from planner.formats.pddl import parse_plan
from planner.model.facts import Action, Fact
from planner.model.manual import BackOut, Manual
from planner.model.plan import PlanResult, Status, Step
from planner.model.request import Ban, Pin, PlanRequest, check_search
from tasp_app.session import events as e
from tasp_app.session import machine
from tasp_app.session.desk import Desk
from tasp_app.session.edits import Draft
from tasp_app.session.planning import Planning
from tasp_app.session.rig import Rig
from tasp_app.session.senses import WORDS
from tasp_app.session.setbacks import Refused
from tasp_app.session.stream import Stream
from tasp_app.session.supervisor import Supervisor
from tasp_app.session.teaching.live import Teaching
from tasp_app.session.values import Activity, Cause, SearchBreaks
from tasp_app.session.worker.wire import Control

MORE_EFFORT = 4
SLOWEST = 0.01


class Controls:
    def __init__(self, realtime: bool, record: Path | bool, open_loop: bool) -> None:
        self.stream = stream = Stream()
        self.rig, self.planning = Rig(stream, realtime), Planning(stream)
        self.supervisor = Supervisor(stream, self.rig, self.planning, open_loop=open_loop)
        self.desk = Desk(stream, self.rig, self.planning, self.supervisor, record)
        self.teaching = Teaching(stream, self.rig, self.planning, self.supervisor)
        self.view = stream.view
        self._unsettled: tuple[Draft, Activity] | None = None
        """What there was before the edits that the simulator and the plan have yet to follow."""

    # Edits

    def edit(self, label: str, change: Callable[[Draft, float], Draft], *, drag: bool = False) -> None:
        before = self._editable()
        after = change(before, self.stream.now)
        self.desk.history.add(label, before, after, self.stream.now, drag=drag)
        self._edited(label, after)

    def set_fact(self, fact: Fact | str, value: bool | None) -> None:
        question = self.view.question
        if question and str(question.fact) == str(fact):
            self.supervisor.senses.answer(question.id, value)
        else:
            self.edit(f"Set {fact} {WORDS[value]}", lambda draft, now: draft.with_facts({fact: value}, now))

    def set_travel(self, name: str, value: float | None) -> None:
        self.edit(f"Open or shut {name}", lambda draft, now: draft.with_travel(name, value, now), drag=True)
        if self.supervisor.stepping.unplaced == name:
            self.supervisor.stepping.unplaced = None

    def set_joints(self, positions: dict[str, float]) -> None:
        if self.view.link and not self.view.link.simulated:
            raise Refused("A real robot's joints are measured. Jog it instead.")
        self.edit("Set joints", lambda draft, now: draft.with_joints(positions, now), drag=True)

    def undo(self) -> None:
        self._edited(*self.desk.history.undo(self._editable()))

    def redo(self) -> None:
        self._edited(*self.desk.history.redo(self._editable()))

    def apply_fix(self) -> None:
        result = self.view.search.result if self.view.search else None
        if result is None or not result.fix:
            raise Refused("No change of facts has been suggested.")
        fix: dict[Fact, bool | None] = dict(result.fix)
        self.edit(f"Set {', '.join(map(str, result.fix))}", lambda draft, now: draft.with_facts(fix, now))
        self._unsettled = None
        self._plan(self.planning.request(keep=True))

    def _editable(self) -> Draft:
        self.supervisor.require_rest()
        return Draft(self.stream.project, self.stream.belief)

    def _edited(self, label: str, draft: Draft) -> None:
        before = Draft(self.stream.project, self.stream.belief)
        self._unsettled = self._unsettled or (before, self.view.activity)
        self.stream.believe(draft.belief, label, draft.project)
        self.desk.show_edits()
        same_objects = all(step.before.scene is draft.project.scene for step in self.planning.remaining)
        flaw = (
            self.planning.flaw() if same_objects and self.planning.remaining and not self.planning.interrupted else ""
        )
        self.supervisor.interrupt(flaw or f"{label}.")
        if not same_objects:
            self.planning.drop()
        if flaw != self.view.flaw:
            self.stream.emit(e.PlanFlawed(flaw))
        if self.view.activity in (Activity.WAITING, Activity.ASKING):
            machine.enter(self.stream, Activity.CHECKING)

    async def settle(self) -> None:
        """After a run of edits, bring the simulator and the plan up to date."""
        if self._unsettled is None:
            return
        ((project, belief), activity), self._unsettled = self._unsettled, None
        old, new = belief.state, self.stream.belief.state
        if project is not self.stream.project:
            self.desk.prepare_gauges()
        try:
            if self.rig.simulated and (dict(old.placements) != dict(new.placements) or (old.q != new.q).any()):
                await self.rig.rearrange()
        finally:
            self._after_edit(activity)

    def _after_edit(self, activity: Activity) -> None:
        supervisor, planning = self.supervisor, self.planning
        if planning.interrupted:
            supervisor.rest(self.view.why, hold=True)
        elif planning.last and self.view.settings.replan_on_edit:
            self._plan(planning.request(keep=True))
        elif planning.remaining and not self.view.flaw and activity is Activity.WAITING and not supervisor.latched:
            supervisor.begin(supervisor.follow, "The belief was edited.")
        else:
            supervisor.rest(self.view.flaw)

    async def reload(self) -> None:
        wanted = self.planning.last is not None and self.view.settings.replan_on_edit
        if await self.desk.reload() and wanted and not self.view.untrusted:
            self.plan()

    async def follow_files(self) -> None:
        if not self.desk.files_changed():
            return
        if self.desk.history.unsaved or self.desk.history.moved or not self.rig.simulated:
            self.desk.show_edits(changed_on_disk=True)
        else:
            await self.reload()

    # Planning

    def plan(self, *, paused: bool = False) -> None:
        self._plan(self.planning.request(keep=False), paused=paused)

    def _plan(self, request: PlanRequest, prefix: tuple[Step, ...] = (), *, paused: bool = False) -> None:
        work = partial(self.supervisor.plan, request, prefix, paused=paused)
        self.supervisor.begin(work, "A new plan was asked for.", while_latched=True)

    def cancel(self) -> None:
        if self.view.search and self.view.search.covered and self.view.planning:
            self.planning.steer(Control.CANCEL)  # there is a plan, and only its branches are still being refined
        elif self.view.planning:
            self.supervisor.rest()

    def plan_from(self, index: int) -> None:
        first, rows = self.planning.first, self.view.steps
        if not first <= index < len(rows):
            raise Refused(f"Step {index + 1} is not one of the steps to come.")
        request = replace(self.planning.request(keep=False), seed=(self.planning.last or self.view.settings).seed + 1)
        prefix = tuple(row.step for row in rows[first:index])
        if prefix:
            settled = {fact for step in prefix for fact, _ in (*step.effects, *step.to_confirm)}
            state, true = prefix[-1].after, rows[index].true_before
            request = replace(request, state=state, true=true, unknown=request.unknown - settled)
        self._plan(request, prefix)

    def check_plan(self, text: str, refine: bool) -> None:
        project = self.stream.project
        actions = parse_plan(text, project.domain, project.problem)
        if refine:
            self._plan(self.planning.request(keep=True, actions=actions))
            return
        if self.view.planning:
            raise Refused("A search is running. Cancel it first.")
        flaw = self.planning.flaw(actions)
        verdict = f"That plan cannot work. {flaw}" if flaw else "That plan's logic holds. Its motions were not checked."
        self.stream.emit(e.SearchStarted(self.view.settings.seed, 1))
        self.stream.emit(e.SearchEnded(PlanResult(Status.IMPOSSIBLE if flaw else Status.SOLVED, verdict)))

    def more_effort(self) -> None:
        if (last := self.planning.last) is None:
            raise Refused("There has been no search to give more effort to.")
        request = self.planning.request(keep=False, actions=last.actions)
        self._plan(replace(request, effort=last.effort * MORE_EFFORT, time_limit=last.time_limit * MORE_EFFORT))

    def pin(self, pin: Pin) -> None:
        self._constrain(pins=(*(old for old in self.view.settings.pins if old.action != pin.action), pin))

    def ban(self, ban: Ban) -> None:
        self._constrain(bans=(*self.view.settings.bans, ban))

    def unpin(self, which: Pin | Ban | None) -> None:
        settings = self.view.settings
        pins, bans = (tuple(it for it in old if which not in (None, it)) for old in (settings.pins, settings.bans))
        self._constrain(pins=pins, bans=bans)

    def _constrain(self, **changes: tuple[Pin | Ban, ...]) -> None:
        self.supervisor.require_rest()
        self.stream.configure(**changes)
        self.plan()

    def step_search(self) -> None:
        if self.view.planning:
            self.planning.steer(Control.STEP)
        else:
            self.plan(paused=True)

    def set_search_breaks(self, breaks: SearchBreaks) -> None:
        self.stream.configure(search_breaks=breaks)
        self.planning.process.steer(breaks)

    async def sample_starts(self, action: Action, count: int) -> None:
        project, state = self.stream.project, self.stream.belief.state
        self.supervisor.require_trust()
        parse_plan(str(action), project.domain, project.problem, "action")
        samples = await self.planning.ask("starts", action, state, count, self.view.settings.seed)
        if project is self.view.project:
            self.stream.emit(e.StartsSampled(action, state, samples))

    def configure(self, **changes: Any) -> None:
        changes = {name: value for name, value in changes.items() if value is not None}
        if changes.get("motion_planner") == "":
            changes["motion_planner"] = None
        settings = replace(self.view.settings, **changes)
        check_search(settings.seed, settings.time_limit, settings.motion_planner)
        optimised = self.view.settings.optimise
        self.stream.configure(**changes)
        if self.view.settings.optimise and not optimised:
            self.supervisor.gate.shorten()

    # Running

    def decline(self, offer: int) -> None:
        self.supervisor.gate.require_open(offer)
        self.supervisor.rest("The operator did not approve.")

    def set_approval(self, why: str, **changes: Any) -> None:
        """Change a setting that an offer shows."""
        if replace(self.view.settings, **changes) != self.view.settings:
            self.stream.configure(**changes)
            self.supervisor.gate.renew(why)

    def set_breakpoint(self, action: Action, on: bool) -> None:
        others = self.view.settings.breakpoints - {action}
        self.set_approval("The breakpoints changed.", breakpoints=others | {action} if on else others)

    def set_speed(self, fraction: float) -> None:
        if not SLOWEST <= fraction <= 1:
            raise Refused(f"The speed is from {SLOWEST:g} to 1, not {fraction:g}.")
        self.set_approval("The speed changed.", speed=float(fraction))
        self.supervisor.gate.slow(fraction)

    def stop(self) -> None:
        if self.view.project:
            self.supervisor.halt(Cause.OPERATOR, "Stopped by the operator.")

    def set_paused(self, paused: bool) -> None:
        if paused != self.view.paused and not self.supervisor.latched:
            self.rig.set_paused(paused)
            self.stream.emit(e.PauseChanged(paused))

    def sense(self, facts: Iterable[Fact] | None) -> None:
        supervisor, offered = self.supervisor, self.view.offer is not None and self.view.offer.index is not None
        supervisor.begin(lambda: supervisor.sense(facts, then_follow=offered), "Sensing again.", while_latched=True)

    async def procedure(self, name: str) -> None:
        offered = {it.name: it for it in self.view.link.procedures} if self.view.link else {}
        if name not in offered:
            raise Refused(f"This robot has no procedure '{name}'; it has: {', '.join(offered) or 'none'}.")
        self.supervisor.require_rest()
        if offered[name].moves and self.supervisor.latched:
            raise Refused("The robot was stopped. Reset first.")
        if offered[name].moves and self.view.recording and self.view.recording.problem:
            raise Refused(self.view.recording.problem)
        self.supervisor.rest(f"The operator started: {offered[name].label}.")
        self.stream.log(f"Procedure: {offered[name].label}")
        await asyncio.wrap_future(self.rig.thread.start_procedure(name))

    async def inject(self, text: str) -> None:
        try:
            fault = parse_fault(text, replace(self.stream.project, state=self.stream.belief.state))
            await self.rig.on_simulator(lambda sim: sim.inject(fault))
        except ValueError as error:
            raise Refused(str(error)) from None
        self.stream.log(f"Injected the fault {text}")

    async def holds_in_sim(self, fact: Fact | None) -> bool | None:
        if not self.rig.simulated:
            return None
        true = await self.rig.on_simulator(lambda sim: sim.true_facts())
        return fact in true if fact else self.stream.logic.holds(self.stream.belief.goal, true)

    # Recovery

    def retry(self) -> None:
        actions = [step.action for step in self._require_steps()]
        self.supervisor.begin(lambda: self.supervisor.recover("The step is tried again.", actions), "Retrying.")

    def replan(self) -> None:
        why = self.view.why or "A new plan was asked for."
        self.supervisor.begin(lambda: self.supervisor.recover(why), "Replanning.")

    def mark_done(self) -> None:
        self._require_steps()
        self.supervisor.begin(self.supervisor.mark_done, "The step was marked as done.")

    def back_out(self) -> None:
        rows = reversed(self.view.steps[: self.planning.first + self.planning.interrupted])
        arm = next((row.step.arm for row in rows if row.step.arm), None)
        self.manual(BackOut(arm or next(iter(self.stream.project.robot.arms))))

    def manual(self, move: Manual) -> None:
        self.supervisor.begin(lambda: self.supervisor.manual(move), "A manual motion was asked for.")

    def abort(self) -> None:
        if self.supervisor.moving:
            self.supervisor.halt(Cause.OPERATOR, "The plan was aborted.")
        self.supervisor.interrupt("The plan was aborted.")
        self.planning.drop()
        self.planning.forget()
        self.supervisor.rest("The plan was aborted.")

    def _require_steps(self) -> tuple[Step, ...]:
        if not self.planning.remaining:
            raise Refused("There is no step to come.")
        return self.planning.remaining
