"""Teaching in an open session, on the session's thread."""

from dataclasses import replace

from planner.formats.pddl import parse_plan
from planner.model.diagnostics import bad
from planner.model.facts import Action
from planner.model.pddl import Formula, conjunction
from planner.model.project import Project
from planner.symbolic import Logic
from tasp_app.session import events as e
from tasp_app.session.belief import Belief
from tasp_app.session.planning import Planning
from tasp_app.session.rig import Rig
from tasp_app.session.setbacks import Refused
from tasp_app.session.stream import Stream
from tasp_app.session.supervisor import Supervisor
from tasp_app.session.teaching.demonstration import Collector, Demonstration
from tasp_app.session.values import Activity


def aim_of(action: Action, project: Project, logic: Logic, belief: Belief) -> Formula:
    """The goal of trying an action: its likeliest effects."""
    effects = logic.outcomes(action, belief.true)[0].effects
    aims = [it for it in effects if project.checkable(it) and (it.value or (it.fact, True) not in effects)]
    if not aims:
        raise bad(action.skill, f"{action} has no effect, so nothing would show whether it worked")
    return conjunction(aims)


class Teaching:
    def __init__(self, stream: Stream, rig: Rig, planning: Planning, supervisor: Supervisor) -> None:
        self._stream, self._rig, self._planning, self._supervisor = stream, rig, planning, supervisor
        self._collector = Collector()
        stream.listeners.append(self._hear)

    async def demonstrations(self) -> tuple[Demonstration, ...]:
        return tuple(self._collector.finished)

    def demonstrate(self, on: bool) -> None:
        link = self._stream.view.link
        if on and not (link and link.connected):
            raise Refused("No robot is connected, so there is nothing to record.")
        if on != self._collector.collecting:
            self._stream.emit(e.Demonstrating(on))

    def try_skill(self, action: Action) -> None:
        stream = self._stream
        parse_plan(str(action), stream.project.domain, stream.project.problem, "action")
        if not self._rig.simulated:
            raise Refused("A skill is tried in the simulator. Connect to that first.")
        aim = aim_of(action, stream.project, stream.logic, stream.belief)
        if stream.logic.holds(aim, stream.belief.true, stream.belief.unknown):
            raise Refused(f"What {action} does holds already. Reset the simulator, or change the state.")
        self._supervisor.begin(lambda: self._try(action, aim), f"{action} is being tried.")

    async def _try(self, action: Action, aim: Formula) -> None:
        """The goal is borrowed, outside the history of edits, so that it is never saved."""
        stream, goal = self._stream, self._stream.belief.goal
        self._planning.drop()
        stream.believe(replace(stream.belief, goal=aim), f"Trying {action} alone")
        try:
            await self._supervisor.plan(self._planning.request(keep=False, actions=[action]))
        finally:
            if stream.belief.goal is aim:
                stream.believe(replace(stream.belief, goal=goal))
        if stream.view.activity is Activity.DONE:
            self._supervisor.rest(f"{action} worked.")

    def _hear(self, event: e.Event) -> None:
        self._collector.hear(event)
        self._rig.attentive = self._collector.collecting
