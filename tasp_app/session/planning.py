"""Searches, as the session asks for them and tells of them, and the plan that they leave."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from planner.model.facts import Action
from planner.model.plan import Plan, PlanResult, Status, Step
from planner.model.request import PlanRequest
from planner.model.trace import NodeOpened
from tasp_app.session import events as e
from tasp_app.session import rows
from tasp_app.session.kernels import COMPILING
from tasp_app.session.setbacks import Setback
from tasp_app.session.stream import Stream
from tasp_app.session.values import SearchBreaks, Severity, StepStatus
from tasp_app.session.worker import wire
from tasp_app.session.worker.process import PlannerDied, PlannerError, PlannerProcess

OPTIMISER_NICE = 10


class _Telling:
    """Turns one search into events. A `quiet` one is held back, until it opens a second node or changes the steps."""

    def __init__(self, stream: Stream, request: PlanRequest, *, quiet: bool) -> None:
        self._stream = stream
        self._held: list[e.Body] | None = [e.SearchStarted(request.seed, request.effort)]
        if not quiet:
            self._release()

    def hear(self, progress: wire.Progress) -> None:
        if any(isinstance(event, NodeOpened) and event.node for event in progress.events):
            self._release()
        tell = self._stream.emit if self._held is None else self._held.append
        tell(e.SearchAdvanced(progress.events))
        if progress.paused:
            self._release()
            self._stream.emit(e.SearchPaused(progress.paused))

    def end(self, result: PlanResult, before: Sequence[Action]) -> None:
        if self._held and result.plan and [step.action for step in result.plan.steps] == before:
            self._stream.emit(e.Refitted(result.seconds))
        else:
            self._release()
            self._stream.emit(e.SearchEnded(result))

    def _release(self) -> None:
        held, self._held = self._held or (), None
        for body in held:
            self._stream.emit(body)


class Planning:
    def __init__(self, stream: Stream) -> None:
        self.process = PlannerProcess(self._compiling)
        self.optimiser = PlannerProcess(nice=OPTIMISER_NICE)
        self.last: PlanRequest | None = None
        """The last request; None until a plan has been asked for."""
        self.written = False
        """Whether the steps are the operator's own choice, to be kept when their motions are fitted again."""
        self._stream = stream
        self._dropped: tuple[Step, ...] = ()

    @property
    def first(self) -> int:
        """The index of the first row that is not done, which may be one past the last."""
        view = self._stream.view
        return len(view.steps) if view.current is None else view.current

    @property
    def remaining(self) -> tuple[Step, ...]:
        return tuple(row.step for row in self._stream.view.steps[self.first :])

    @property
    def interrupted(self) -> bool:
        """Whether the current step was begun and did not end well."""
        rows = self._stream.view.steps[self.first :]
        return bool(rows) and rows[0].status in (StepStatus.FAILED, StepStatus.STOPPED)

    def forget(self) -> None:
        self.last, self.written, self._dropped = None, False, ()

    def request(self, *, keep: bool, actions: Sequence[Action] | None = None) -> PlanRequest:
        """From the belief and the settings."""
        belief, settings = self._stream.belief, self._stream.view.settings
        kept = self.remaining or self._dropped if keep else ()
        return replace(
            belief.request(),
            seed=settings.seed,
            time_limit=settings.time_limit,
            actions=None if actions is None else tuple(actions),
            keep=Plan(kept) if kept and kept[0].before.scene is belief.state.scene else None,
            pins=settings.pins,
            bans=settings.bans,
            motion_planner=settings.motion_planner,
        )

    def flaw(self, actions: Sequence[Action] | None = None) -> str:
        """Where the steps to come, or these in their place, first go wrong in the present belief."""
        belief = self._stream.belief
        actions = [step.action for step in self.remaining] if actions is None else actions
        flaw = self._stream.logic.first_flaw(actions, belief.true, belief.unknown, belief.goal)
        if flaw is None:
            return ""
        text = str(replace(flaw, step=flaw.step + self.first))
        return f"{text[0].upper()}{text[1:]}."

    async def search(
        self, request: PlanRequest, prefix: Sequence[Step] = (), *, paused: bool = False, refit: bool = False
    ) -> PlanResult:
        """The plan that is found, after `prefix`, takes the place of the steps to come.

        A `refit` that keeps the steps is not shown, so that the tree of the search that chose them stays in view.
        """
        self.last = request
        for last_try in (False, True):
            breaks = self._stream.view.settings.search_breaks
            breaks = SearchBreaks() if refit else replace(breaks, start=breaks.start or paused)
            telling = _Telling(self._stream, request, quiet=refit)
            try:
                result: PlanResult = await self.process.call(
                    self._stream.project, "plan", request, progress=telling.hear, breaks=breaks
                )
            except PlannerError as error:
                if isinstance(error, PlannerDied) and not last_try:
                    self._stream.log("The planner's process ended, and is being started again.", Severity.WARNING)
                    continue
                result = PlanResult(Status.NOT_FOUND, str(error), diagnostics=error.diagnostics)
            break
        telling.end(result, [step.action for step in self.remaining])
        if result.plan is not None:
            self.written = request.actions is not None
            self.adopt((*prefix, *result.plan.steps))
        elif not prefix and not self.interrupted:
            self.drop()
        return result

    async def ask(self, method: str, *args: Any) -> Any:
        """Any other method of the planner."""
        try:
            try:
                return await self.process.call(self._stream.project, method, *args)
            except PlannerDied:
                return await self.process.call(self._stream.project, method, *args)
        except PlannerError as error:
            raise Setback(str(error)) from None

    def adopt(self, steps: Sequence[Step]) -> None:
        stream, old = self._stream, self.remaining or self._dropped
        new = rows.rows_of(stream.logic, stream.belief, steps, self.first)
        changes = tuple(rows.changes(old, steps)) if old else ()
        self._dropped = ()
        stream.emit(e.PlanChanged(stream.view.steps[: self.first] + new, changes))

    def drop(self) -> None:
        """Leave only the rows that are done. The others are remembered, for the next search to reuse."""
        if self.remaining:
            self._dropped = self.remaining
            self._stream.emit(e.PlanChanged(self._stream.view.steps[: self.first]))

    def abandon(self) -> None:
        """Whoever was waiting for the search has been cancelled."""
        if self._stream.view.planning:
            self._stream.emit(e.SearchEnded(PlanResult(Status.CANCELLED, "The search was cancelled.")))

    def steer(self, control: wire.Control) -> None:
        self.process.steer(control)
        if control is not wire.Control.PAUSE and (search := self._stream.view.search) and search.paused:
            self._stream.emit(e.SearchPaused(""))

    async def close(self) -> None:
        await self.process.close()
        await self.optimiser.close()

    def _compiling(self, compiling: bool) -> None:
        if compiling != (self._stream.view.busy == COMPILING):
            self._stream.emit(e.Busy(COMPILING if compiling else ""))
