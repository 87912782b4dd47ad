"""Asking for plans, and steering the search."""

from dataclasses import replace
from typing import Any

from planner.formats.pddl import parse_plan
from planner.model.facts import Action
from planner.model.plan import PlanResult, Status
from planner.model.request import Ban, Pin, check_search
from tasp_app.session import events as e
from tasp_app.session.controls.parts import Controls
from tasp_app.session.setbacks import Refused
from tasp_app.session.values import SearchBreaks
from tasp_app.session.worker.wire import Control

MORE_EFFORT = 4


class Searching(Controls):
    def plan(self, *, paused: bool = False) -> None:
        self.supervisor.begin_planning(self.planning.request(keep=False), paused=paused)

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
        self.supervisor.begin_planning(request, prefix)

    def check_plan(self, text: str, refine: bool) -> None:
        project = self.stream.project
        actions = parse_plan(text, project.domain, project.problem)
        if refine:
            self.supervisor.begin_planning(self.planning.request(keep=True, actions=actions))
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
        self.supervisor.begin_planning(
            replace(request, effort=last.effort * MORE_EFFORT, time_limit=last.time_limit * MORE_EFFORT)
        )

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
