"""The card that says what happens next and why, and holds whatever the operator must decide."""

from collections.abc import Callable

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QGridLayout, QProgressBar, QPushButton, QSizePolicy, QWidget

from drivers.preflight import FAULTS
from planner.model.plan import Phase, PlanResult, Status, Step
from planner.model.skill import PolicyKind
from planner.model.words import counted
from tasp_app.session.session import Session
from tasp_app.session.values import Activity, Offer, Question, StepStatus
from tasp_app.session.view import Part
from tasp_app.ui.console import Console
from tasp_app.ui.layout import row, scrolled, stack
from tasp_app.ui.panel import Panel
from tasp_app.ui.selection import Selection
from tasp_app.ui.widgets import Deliberate, Label, Number, button, heading
from tasp_app.ui.wording import duration, words

_NO_PLAN = {
    Status.IMPOSSIBLE: "The goal is impossible",
    Status.INVALID_START: "The start is not valid",
    Status.NOT_FOUND: "No plan was found",
    Status.CANCELLED: "The search was cancelled",
}


class Card(Panel):
    title = "Next"
    parts = Part.PROJECT | Part.PROMPT | Part.STATUS | Part.PLAN | Part.SEARCH | Part.MEASURED
    pace = 0.08
    link_wanted = Signal()
    """Connecting to a real robot takes the operator's own say."""

    def __init__(self, console: Console) -> None:
        super().__init__(console, margin=10)
        self.state, self.headline = heading(""), Label(style="title", wrap=True)
        self.text, self.caution = Label(wrap=True), Label(wrap=True)
        self.phases, self._phases = (
            QWidget(),
            {phase: (Label(phase.capitalize(), "muted"), Label(wrap=True)) for phase in Phase},
        )
        table = QGridLayout(self.phases)
        table.setHorizontalSpacing(10)
        table.setVerticalSpacing(3)
        table.setContentsMargins(0, 0, 0, 0)
        table.setColumnStretch(1, 1)
        for i, labels in enumerate(self._phases.values()):
            for j, label in enumerate(labels):
                table.addWidget(label, i, j, Qt.AlignmentFlag.AlignTop)
        self.progress = QProgressBar(textVisible=False)
        self.shorter = QCheckBox()
        self.shorter.clicked.connect(console.show_shorter)
        self.travel = Number(0, 100, 3)

        def commanding(
            text: str, method: Callable[[Session], None], symbol: str, hint: str, tone: str = ""
        ) -> QPushButton:
            return button(text, lambda: console.command(method), symbol, hint, tone)

        self.plan = commanding("Plan", Session.plan, "sitemap-outline", "Plan from the present belief (F5)", "primary")
        self.resume = commanding("Resume", Session.resume_search, "play", "Let the search go on (F6)", "primary")
        self.step = commanding("Step", Session.step_search, "debug-step-over", "One event of the search (F10)")
        self.cancel = commanding("Cancel", Session.cancel, "close", "End the search")
        self.fix = commanding(
            "Apply and plan", Session.apply_fix, "auto-fix", "One edit, which Undo takes back", "primary"
        )
        self.why = button("Show me", self._show_failure, "eye-outline", "Select the attempt that failed")
        self.harder = commanding("Try harder", Session.more_effort, "plus", "Search again with four times the budget")
        self.reset = commanding(
            "Reset", Session.reset, "lock-open-variant-outline", "Release the Stop. Nothing moves.", "primary"
        )
        self.replan = commanding(
            "Replan", Session.replan, "sitemap-outline", "Sense again, and plan from there", "primary"
        )
        self.retry = commanding("Retry", Session.retry, "refresh", "The same steps, from the measured state")
        self.back_out = commanding("Back out", Session.back_out, "arrow-u-left-top", "Draw the hand out of contact")
        self.by_hand = commanding(
            "Done by hand", Session.mark_done, "hand-back-right-outline", "Vouch for the step's effects"
        )
        self.abort = commanding("Abort", Session.abort, "close", "Drop the plan")
        self.reconnect = button("Connect again", self._reconnect, "lan-connect", "Nothing moves", "primary")
        self.approve = Deliberate("Approve", "Let the robot make the previewed motion (Ctrl+Return)")
        self.approve.setObjectName("approve")
        self.approve.confirmed.connect(lambda offer: console.command(Session.approve, offer))
        self.decline = button("Decline", self._decline, hint="The robot holds")
        self.decline.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Preferred)
        self.yes, self.no, self.unsure = Deliberate("Yes"), Deliberate("No"), Deliberate("Cannot tell")
        self.yes.confirmed.connect(
            lambda asked: self._answer(asked, self.travel.value() if self.travel.isVisible() else True)
        )
        self.no.confirmed.connect(lambda asked: self._answer(asked, False))
        self.unsure.confirmed.connect(lambda asked: self._answer(asked, None))
        for each in (self.approve, self.yes):
            each.setProperty("tone", "primary")

        lines: list[list[QWidget]] = [
            [self.shorter], [self.travel], [self.resume, self.step, self.cancel],
            [self.plan, self.fix, self.reset, self.reconnect], [self.why, self.harder],
            [self.replan, self.retry], [self.back_out, self.by_hand], [self.abort],
            [self.yes, self.no, self.unsure], [self.approve, self.decline],
        ]  # fmt: skip
        self._optional = [
            self.phases,
            self.progress,
            *(w for line in lines for w in line if not isinstance(w, Deliberate)),
        ]
        body = stack(self.state, self.headline, self.progress, self.caution, self.text, self.phases, None)
        self.column.addWidget(scrolled(body), 1)
        self.column.addWidget(actions := stack(*(row(*line) for line in lines)))
        actions.setEnabled(console.session is not None)
        self.setMinimumSize(280, 230)

    def refresh(self) -> None:
        view = self.view
        offer = view.shorter if self.console.shorter_shown else view.offer
        shown = self._tell(offer)
        for widget in self._optional:
            widget.setVisible(widget in shown)
        self.approve.stand_for(offer.id if offer and self.decline in shown else None)
        self.approve.setEnabled(self.console.previewed is None and self.console.selection.attempt is None)
        self.approve.setText("Approve" if self.approve.isEnabled() or view.replay else "Back to now, to approve")
        asked = view.question if view.activity is Activity.ASKING else None
        for each in (self.yes, self.no, self.unsure):
            each.stand_for(asked.id if asked and (asked.fact or each is not self.no) else None)

    def _say(self, state: str, headline: str, text: str = "", caution: str = "", tone: str = "muted") -> None:
        self.state.say(state.upper(), tone)
        self.headline.say(headline)
        self.text.say(text)
        self.caution.say(caution, "trouble" if tone == "bad" else "caution")

    def _tell(self, offer: Offer | None) -> list[QWidget]:
        """Sets the words, and gives the other widgets that belong with them."""
        view, activity = self.view, self.view.activity
        result = view.search.result if view.search else None
        step = None if view.current is None else view.steps[view.current].step
        doing = words(step.action) if step else ""
        if activity in (Activity.STOPPING, Activity.STOPPED):
            headline = "Press the hardware emergency stop" if view.alarm else f"The robot is {activity}"
            at_rest = activity is Activity.STOPPED
            self._say(activity, headline, "It keeps its grip. Reset moves nothing." * at_rest, view.why, "bad")
            lost = view.link is not None and not view.link.connected
            faulty = view.link is not None and any(it.name == FAULTS and not it.passed for it in view.link.preflight)
            return [self.reconnect] if lost else [self.reset, *[self.reconnect] * faulty] * at_rest
        if activity is Activity.MOVING:
            return self._tell_moving()
        if view.question:
            return self._ask(view.question, doing)
        if offer:
            return self._offer(offer)
        if view.busy or (view.search and view.planning):
            tree = None if view.busy else view.search
            counts = f"{counted(len(tree.nodes), 'plan')} tried, {counted(tree.samples, 'sample')}" if tree else ""
            paused = tree.paused if tree else ""
            self._say(
                "planning" if tree else "working",
                view.busy or ("Search paused" if paused else "Searching"),
                counts,
                paused,
            )
            self.progress.setRange(0, 0)
            self.cancel.setText("Use the plan so far" if tree and tree.covered else "Cancel")
            going: list[QWidget] = [self.resume, self.step] if paused else [self.progress]
            return [*going, *[self.cancel] * view.planning]
        recovery: list[QWidget] = [self.replan, *[self.retry, self.back_out, self.by_hand, self.abort] * bool(step)]
        if result and result.status in _NO_PLAN and (activity is Activity.IDLE or not step or result.fix):
            return self._tell_no_plan(result)
        if activity is Activity.HOLDING:
            advice = "Correct any fact or pose that is wrong, then choose."
            self._say("holding", doing or "The robot holds", advice, view.why or view.voided, "warn")
            return recovery
        if activity is Activity.CHECKING:
            self._say("checking", doing or "Checking", view.why)
            return []
        if activity is Activity.DONE or (result and result.status is Status.ALREADY_TRUE):
            self._say("done", "The goal is reached", view.why or "Set another goal to go on.", tone="good")
            return []
        advice = "Check the facts and the goal, then plan. Nothing moves until you approve it."
        self._say("ready", "No plan yet" if not step else doing, view.why or advice, view.flaw)
        return [self.plan]

    def _tell_no_plan(self, result: PlanResult) -> list[QWidget]:
        headline, cancelled = _NO_PLAN[result.status], result.status is Status.CANCELLED
        explanation = result.explanation.removeprefix(f"{headline}.").strip()
        changes = ", ".join(f"{words(literal.fact)} {str(literal.value).lower()}" for literal in result.fix)
        fix = f"If that is so in the real world, one click sets {changes}." if changes else ""
        self._say("no plan", headline, fix, explanation, "muted" if cancelled else "warn")
        failed = self.view.search is not None and any(not attempt.succeeded for attempt in self.view.search.attempts)
        return [
            self.fix if result.fix else self.plan,
            *[self.why] * failed,
            *[self.harder] * (result.status is Status.NOT_FOUND),
        ]

    def _tell_moving(self) -> list[QWidget]:
        view = self.view
        command = view.marks[-1][1] if view.marks and not view.why else None
        step = next((each.step for each in view.steps if each.status is StepStatus.RUNNING), None)
        headline = words(command.action) if command else view.why
        self._say("paused" if view.paused else "running", headline, "Esc stops the robot." * (not view.replay))
        self.progress.setRange(0, 100 if command else 0)
        self.progress.setValue(round(100 * (view.signals[-1][1].progress or 0)) if view.signals else 0)
        if step and command:
            self._list_phases(step, tuple(Phase), view.settings.speed, command.phase)
        return [self.progress, *[self.phases] * bool(step)]

    def _ask(self, question: Question, doing: str) -> list[QWidget]:
        self._say("question", question.text, f"For {doing}." if doing else "", tone="warn")
        self.yes.setText("Yes" if question.fact else "Answer")
        joint = self.view.project.scene[question.travel_of].joint if self.view.project and question.travel_of else None
        if joint:
            self.travel.setMaximum(joint.limit)
            self.travel.setSuffix(f" {joint.unit}")
        return [self.travel] * bool(joint)

    def _offer(self, offer: Offer) -> list[QWidget]:
        view = self.view
        place = "manual motion" if offer.index is None else f"step {offer.index + 1} of {len(view.steps)}"
        lines = [f"About {duration(offer.seconds)} at {offer.speed:.0%} speed."]
        lines += [f"Relies on: {', '.join(map(words, offer.facts))}."] * bool(offer.facts)
        cautions = [*offer.cautions, *[f"The last offer is void: {view.voided}"] * bool(view.voided)]
        cautions += [f"You will be asked whether {words(literal)}." for literal in offer.step.to_confirm]
        cautions += [f"This also approves: {', '.join(words(step.action) for step in offer.then)}."] * bool(offer.then)
        self._say(f"next: {place}", words(offer.step.action), "\n".join(lines), "\n".join(cautions))
        self._list_phases(offer.step, offer.phases, offer.speed, None)
        if view.shorter and view.offer:
            self.shorter.setText(
                f"Take a shorter head: {duration(max(view.offer.seconds - view.shorter.seconds, 0))} less"
            )
            self.shorter.setChecked(self.console.shorter_shown)
        return [self.phases, self.decline, *[self.shorter] * bool(view.shorter)]

    def _list_phases(self, step: Step, phases: tuple[Phase, ...], speed: float, running: Phase | None) -> None:
        """Says which part is a checked trajectory, and which only a policy's nominal motion."""
        skill = self.view.project.skills.get(step.action.skill) if self.view.project else None
        kind = skill.policy.kind if skill else PolicyKind.MOTION
        for phase, (name, label) in self._phases.items():
            text = f"checked trajectory, {duration(step.duration(phase) / speed)}"
            if phase is Phase.POLICY and kind is not PolicyKind.MOTION:
                text = f"{kind}{', black box' * kind.black_box}: nominal motion only"
            listed = phase in phases and bool(step.motions(phase))
            name.say(phase.capitalize() * listed, "" if phase is running else "muted")
            label.say((text + " (now)" * (phase is running)) * listed, "muted" if running not in (None, phase) else "")

    def _show_failure(self) -> None:
        if tree := self.view.search:
            blamed = tree.result.failed_action if tree.result else None
            failures = [attempt for attempt in reversed(tree.attempts) if not attempt.succeeded]
            self.console.select(Selection.of(next((a for a in failures if a.action == blamed), failures[0])))

    def _reconnect(self) -> None:
        if self.view.link and self.view.link.simulated:
            self.console.command(Session.connect, self.view.link.driver)
        else:
            self.link_wanted.emit()

    def _decline(self) -> None:
        if self.view.offer:
            self.console.command(Session.decline, self.view.offer.id)

    def _answer(self, question: int, value: bool | float | None) -> None:
        self.console.command(Session.answer, question, value)
