"""Teaching: record demonstrations, turn them into a skill, and try any skill alone."""

from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QLineEdit, QPlainTextEdit

from drivers.background import detached
from planner.model.diagnostics import InputError
from planner.model.facts import Action
from planner.model.project import Project
from planner.model.state import WorldState
from tasp_app.session import events as e
from tasp_app.session.session import Session
from tasp_app.session.teaching.demonstration import Collector, Demonstration
from tasp_app.session.values import Mode
from tasp_app.session.view import Part
from tasp_app.ui import theme
from tasp_app.ui.arguments import Arguments
from tasp_app.ui.awaiting import when_done
from tasp_app.ui.console import Console
from tasp_app.ui.layout import row, scrolled, stack
from tasp_app.ui.panel import Panel
from tasp_app.ui.widgets import Choice, Label, Rows, button, heading, styled

if TYPE_CHECKING:
    from tasp_app.session.teaching.proposal import Proposal

Sources = list[Demonstration | str]
GUIDE = "Record, then guide the robot or jog it from Move. Recording moves nothing."


class TeachPanel(Panel):
    title = "Teach"
    parts = Part.PROJECT | Part.STATUS | Part.LOG
    pace = 0.1
    file_wanted = Signal(object)
    """With what to call with the file's name."""

    def __init__(self, console: Console) -> None:
        super().__init__(console)
        self.sources: Sources = []
        self.proposal: Proposal | None = None
        self._collector, self._collected, self._recording = Collector(), 0, False
        self._folder: Path | None = None
        self._working: Future[Proposal] | None = None
        console.command(Session.listen, self._collector.hear)
        console.heard.connect(self._hear)

        self.record = button("Record", lambda: console.command(Session.demonstrate, not self._recording), "record")
        self.add = button("File…", lambda: self.file_wanted.emit(self._add), hint="Add a path in CSV, or a recording")
        self.cut = QLineEdit(placeholderText="Cut: 12:30, or a skill")
        self.cut.setToolTip("Of the next recording that is added: a stretch in seconds, or each run of a skill")
        self.rows = Rows((0, 24), GUIDE)
        self.rows.on_click(1, lambda index: self._set_sources(self.sources[:index] + self.sources[index + 1 :]))

        self.name, self.frame = QLineEdit(placeholderText="Its name"), Choice(hint="Relative to")
        self.name.textChanged.connect(self._drop_proposal)
        self.frame.activated.connect(self._drop_proposal)
        self.propose = button("Propose", self._propose, hint="Work out the skill. Nothing is written.")
        self.report = Label(tone="muted", wrap=True)
        self.action = styled(QPlainTextEdit(), toolTip="The PDDL action. Edit it as you like.")
        self.overwrite = QCheckBox("Replace the skill of this name")
        self.overwrite.toggled.connect(self.invalidate)
        self.save = button("Save", self._save, "content-save-outline", "Then a new simulator starts with it")

        self.skill, self.arguments = Choice(hint="Skill"), Arguments()
        self.skill.activated.connect(self.invalidate)
        self.starts = button("Starts", partial(self._ask, Session.sample_starts), hint="Show where it can start now")
        self.attempt = button("Try", partial(self._ask, Session.try_skill), hint="Plan this step alone, in simulation")

        self._showing = stack(heading("Demonstrations"), row(self.record, self.add), self.rows, self.cut)
        self._making = stack(
            heading("New skill"),
            row(self.name, self.frame, self.propose, self.save),
            self.overwrite,
            row(scrolled(stack(self.report, None)), self.action),
        )
        self._trying = stack(
            heading("One skill alone"), self.skill, self.arguments, row(self.starts, self.attempt), None
        )
        columns = row(self._showing, self._making, self._trying, spacing=12)
        for index, stretch in enumerate((2, 6, 2)):
            columns.setStretch(index, stretch)
        self.column.addLayout(columns)

    def refresh(self) -> None:
        project, link, proposal = self.view.project, self.view.link, self.proposal
        self.setEnabled(self.console.session is not None and project is not None)
        if project is None:
            return
        self.record.setText("Finish" if self._recording else "Record")
        self.record.setEnabled(self._recording or bool(link and link.connected))
        for item, source in zip(self.rows.resize_to(len(self.sources)), self.sources, strict=True):
            text = Path(source).name if isinstance(source, str) else f"{source.label}, {source.seconds:.0f} s"
            item.setText(0, text)
            item.setIcon(1, theme.icon("close"))
            item.setToolTip(1, "Leave out")
        frames = (frame for name, it in project.scene.items() for frame in (name, *(f"{name}/{f}" for f in it.frames)))
        self.frame.offer([*frames, "world"])
        self.propose.setEnabled(bool(self.sources and self.name.text().strip()) and self._working is None)
        exists = proposal is not None and proposal.skill.name in project.skills
        self.overwrite.setVisible(exists)
        self.action.setVisible(bool(proposal and proposal.action))
        self.save.setEnabled(bool(proposal) and self.console.editable and (not exists or self.overwrite.isChecked()))
        self._offer_actions(project)

    def _offer_actions(self, project: Project) -> None:
        self.skill.offer(project.skills)
        schema = project.domain.actions.get(self.skill.currentText())
        self.arguments.offer(schema.parameters if schema else (), project)
        self._trying.setEnabled(schema is not None and self.console.editable)
        self.attempt.setEnabled(self.view.mode is Mode.SIMULATION)

    def _ask(self, method: Callable[[Session, Action], None]) -> None:
        self.console.command(method, Action(self.skill.currentText(), self.arguments.chosen))

    def _hear(self, body: object) -> None:
        if not isinstance(body, e.Demonstrating | e.Opened):
            return
        self._recording = isinstance(body, e.Demonstrating) and body.on
        new = self._collector.finished[self._collected :]
        self._collected += len(new)
        if new:
            self._set_sources([*self.sources, *new])
        if isinstance(body, e.Opened):
            self._opened(body.project)
        self.invalidate()

    def _opened(self, project: Project) -> None:
        """Demonstrations outlive a reset of the simulator, and a change of robot, but not a change of project."""
        if self._folder not in (None, project.folder) and not self._fits(project):
            self._set_sources([])
        self._folder = project.folder
        if self.proposal and self.proposal.action and self.proposal.skill.name in project.skills:
            self.skill.offer(project.skills, self.proposal.skill.name)
            self._drop_proposal()
            self.report.say("Saved. Try it on the right.", "good")

    def _fits(self, project: Project) -> bool:
        """As a copy of the project does."""
        shown = [source.states[0] for source in self.sources if isinstance(source, Demonstration)]
        return all(state.scene.keys() == project.scene.keys() for state in shown)

    def _add(self, file: str) -> None:
        cut = self.cut.text().strip().lstrip("@")
        self._set_sources([*self.sources, f"{file}@{cut}" if cut and file.endswith(".mcap") else file])

    def _set_sources(self, sources: Sources) -> None:
        self.sources = sources
        self._drop_proposal()

    def _drop_proposal(self) -> None:
        self.proposal = self._working = None
        self.overwrite.setChecked(False)
        self.report.say("")
        self.invalidate()

    def _propose(self) -> None:
        """On another thread, so that Stop is heard meanwhile."""
        if not (self.view.project and self.view.state):
            return
        self._drop_proposal()
        question = self.view.project, self.name.text(), list(self.sources), self.frame.currentText(), self.view.state
        self._working = detached(partial(_work_out, *question), "tasp-teach")
        self.report.say("Studying the demonstrations…", "muted")
        when_done(self._working, self, self._take_proposal, 50)

    def _take_proposal(self, working: "Future[Proposal]") -> None:
        if working is not self._working:
            return
        self._working = None
        if error := working.exception():
            self.report.say(str(error) if isinstance(error, InputError) else f"An internal error: {error!r}", "bad")
        else:
            self.proposal = proposal = working.result()
            self.report.say("\n".join((*proposal.notes, *proposal.summary)), "warn" if proposal.notes else "")
            self.action.setPlainText(proposal.action)
        self.invalidate()

    def _save(self) -> None:
        if self.proposal:
            edited = replace(self.proposal, action=self.action.toPlainText())
            self.console.command(Session.save_skill, edited, overwrite=self.overwrite.isChecked())


def _work_out(project: Project, name: str, sources: Sources, frame: str, state: WorldState) -> "Proposal":
    from tasp_app.session.teaching.proposal import propose_skill

    return propose_skill(project, name, sources, frame, state=state)
