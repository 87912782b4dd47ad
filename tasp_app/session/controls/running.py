"""Running a plan, and recovering when it goes wrong."""

import asyncio
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from drivers.sim.faults import parse_fault
from drivers.thread import check_speed
from planner.model.facts import Action, Fact
from planner.model.manual import BackOut, Manual
from planner.model.plan import Step
from tasp_app.session import events as e
from tasp_app.session.controls.parts import Controls
from tasp_app.session.setbacks import Refused
from tasp_app.session.values import Cause


class Running(Controls):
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
        check_speed(fraction)
        self.set_approval("The speed changed.", speed=float(fraction))
        self.supervisor.gate.slow(fraction)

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
        supervisor, procedure = self.supervisor, offered[name]
        supervisor.require_rest()
        if procedure.moves:
            supervisor.require_trust()
            if supervisor.latched:
                raise Refused("The robot was stopped. Reset first.")
            if self.view.recording and self.view.recording.problem:
                raise Refused(self.view.recording.problem)
        supervisor.interrupt(f"The operator asked for: {procedure.label}.")
        supervisor.rest()
        await asyncio.wrap_future(self.rig.thread.start_procedure(name))
        self.stream.log(f"Procedure: {procedure.label}")
        if procedure.moves and not supervisor.latched:
            supervisor.begin(lambda: supervisor.attend(procedure), "")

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
