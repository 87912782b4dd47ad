"""Edits of the belief and of the files, and how the simulator and the plan follow them."""

from collections.abc import Callable

from planner.model.facts import Fact
from tasp_app.session import events as e
from tasp_app.session.controls.parts import Controls
from tasp_app.session.edits import Draft
from tasp_app.session.setbacks import Refused
from tasp_app.session.supervision import machine
from tasp_app.session.supervision.senses import WORDS
from tasp_app.session.values import Activity


class Editing(Controls):
    _unsettled: tuple[Draft, Activity] | None = None
    """What there was before the edits that the simulator and the plan have yet to follow."""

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
        self.supervisor.begin_planning(self.planning.request(keep=True))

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
            supervisor.begin_planning(planning.request(keep=True))
        elif planning.remaining and not self.view.flaw and activity is Activity.WAITING and not supervisor.latched:
            supervisor.begin(supervisor.follow, "The belief was edited.")
        else:
            supervisor.rest(self.view.flaw)

    async def reload(self) -> None:
        wanted = self.planning.last is not None and self.view.settings.replan_on_edit
        if await self.desk.reload() and wanted and not self.view.untrusted:
            self.supervisor.begin_planning(self.planning.request(keep=False))

    async def follow_files(self) -> None:
        if not self.desk.files_changed():
            return
        if self.desk.history.unsaved or self.desk.history.moved or not self.rig.simulated:
            self.desk.show_edits(changed_on_disk=True)
        else:
            await self.reload()
