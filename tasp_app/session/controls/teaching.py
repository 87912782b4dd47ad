"""Recording demonstrations, and trying one skill alone."""

from dataclasses import replace

from planner.formats.pddl import parse_plan
from planner.model.facts import Action
from planner.model.pddl import Formula
from tasp_app.session import events as e
from tasp_app.session.controls.parts import Controls, Parts
from tasp_app.session.setbacks import Refused
from tasp_app.session.teaching.aim import aim_of
from tasp_app.session.teaching.demonstration import Collector, Demonstration
from tasp_app.session.values import Activity


class Teaching(Controls):
    def __init__(self, parts: Parts) -> None:
        super().__init__(parts)
        self._collector = Collector()
        self.stream.listeners.append(self._hear)

    async def demonstrations(self) -> tuple[Demonstration, ...]:
        return tuple(self._collector.finished)

    def demonstrate(self, on: bool) -> None:
        link = self.stream.view.link
        if on and not (link and link.connected):
            raise Refused("No robot is connected, so there is nothing to record.")
        if on != self._collector.collecting:
            self.stream.emit(e.Demonstrating(on))

    def try_skill(self, action: Action) -> None:
        stream = self.stream
        parse_plan(str(action), stream.project.domain, stream.project.problem, "action")
        if not self.rig.simulated:
            raise Refused("A skill is tried in the simulator. Connect to that first.")
        aim = aim_of(action, stream.project, stream.logic, stream.belief)
        if stream.logic.holds(aim, stream.belief.true, stream.belief.unknown):
            raise Refused(f"What {action} does holds already. Reset the simulator, or change the state.")
        self.supervisor.begin(lambda: self._try(action, aim), f"{action} is being tried.")

    async def _try(self, action: Action, aim: Formula) -> None:
        """The goal is borrowed, outside the history of edits, so that it is never saved."""
        stream, goal = self.stream, self.stream.belief.goal
        self.planning.drop()
        stream.believe(replace(stream.belief, goal=aim), f"Trying {action} alone")
        try:
            await self.supervisor.plan(self.planning.request(keep=False, actions=[action]))
        finally:
            if stream.belief.goal is aim:
                stream.believe(replace(stream.belief, goal=goal))
        if stream.view.activity is Activity.DONE:
            self.supervisor.rest(f"{action} worked.")

    def _hear(self, event: e.Event) -> None:
        self._collector.hear(event)
        self.rig.attentive = self._collector.collecting
