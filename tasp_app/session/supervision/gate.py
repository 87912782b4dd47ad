"""Offers and approvals. `Gate.move` is the only way from the session to a motor."""

import asyncio
import itertools
from collections.abc import Sequence
from dataclasses import replace

from drivers import jobs
from drivers.needs import needs, policy_of
from drivers.preflight import CAPABILITIES
from planner.model.facts import Literal
from planner.model.plan import Phase, Step
from planner.model.skill import PolicyKind
from planner.model.state import WorldState
from tasp_app.session import events as e
from tasp_app.session.planning import Planning
from tasp_app.session.rig import Rig
from tasp_app.session.setbacks import Refused, Setback, Void
from tasp_app.session.stream import Stream
from tasp_app.session.supervision import machine
from tasp_app.session.supervision.drift import NOISE, drift, within_corridor
from tasp_app.session.supervision.senses import Senses
from tasp_app.session.values import Activity, Level, Offer, Severity
from tasp_app.session.worker.process import PlannerError


class Gate:
    def __init__(self, stream: Stream, rig: Rig, senses: Senses, planning: Planning) -> None:
        self._stream, self._rig, self._senses, self._planning = stream, rig, senses, planning
        self._ids = itertools.count(1)
        self._decision: asyncio.Future[Offer | None] | None = None
        self._shortening: asyncio.Task[None] | None = None
        self._basis: WorldState | None = None
        """The state that the open or approved offer was made in."""
        self._approved: Offer | None = None
        self._unspent: list[Phase] = []
        self._run: Offer | None = None
        """An approval whose `then` are still to run."""
        self._surprises = 0
        self._last_void = (0, "")

    @property
    def standing(self) -> bool:
        """Whether an approval already covers the next step, as it was previewed."""
        return self._run is not None and bool(self._run.then)

    async def obtain(self, index: int | None, step: Step, phases: Sequence[Phase], *, recheck: bool = True) -> Offer:
        """Offer these phases and wait. Once they are approved, sense again; raises `Void` if anything has changed."""
        cautions = await self._preflight()
        approved = None
        while approved is None:
            singly = self._stream.view.settings.level is Level.PHASE
            offer = self._offer(index, step, tuple(phases[:1] if singly else phases), cautions)
            self._basis = self._stream.belief.state
            if covered := self._covered(offer):
                self._stream.emit(e.Offered(covered))
                self._stream.emit(e.Approved(covered.id, standing=True))
            approved = covered or await self._decide(offer)
        self._approved, self._unspent = approved, list(approved.phases)
        if approved.then or Phase.HEAD in phases:
            self._run, self._surprises = approved, self._senses.surprises
        if recheck:
            await self._recheck(approved)
        return approved

    async def _recheck(self, approved: Offer) -> None:
        await self._preflight()
        corrected = await self._senses.look(() if approved.index is None else self._senses.bearing_on(approved.step))
        news = [fact for fact, _ in corrected if fact.predicate in self._stream.project.observers]
        reason = self._broken(approved, self._stream.belief.state)
        if reason := reason or (f"{self._senses.describe(news)}, which was not known." if news else ""):
            self.void(reason)
            raise Void(reason)

    def covers(self, step: Step, phase: Phase) -> bool:
        """Whether the approval in hand has this phase unspent, as it was previewed."""
        approved = self._approved
        if approved is None or phase not in self._unspent or approved.step.action != step.action:
            return False
        return within_corridor(approved.step.motions(phase), step.motions(phase))

    async def move(self, step: Step, phase: Phase) -> jobs.JobResult:
        stream, approved = self._stream, self._approved
        if approved is None or not self.covers(step, phase):
            raise Setback(f"The {phase} of {step.action} has no approval.")
        if reason := self._reconnected(approved):
            raise Setback(reason)
        del self._unspent[: self._unspent.index(phase) + 1]
        machine.enter(stream, Activity.MOVING)
        stream.emit(e.Commanded(approved.id, step.action, phase))
        speed = min(approved.speed, stream.view.settings.speed)
        result = await self._rig.run(jobs.Job(step, phase, stream.belief.state), speed)
        machine.enter(stream, Activity.CHECKING)
        return result

    def approve(self, number: int) -> None:
        offer = self.require_open(number)
        if reason := self._unfit(offer):
            raise Refused(reason)
        self._stream.emit(e.Approved(number))
        self._decided(offer)

    def shorten(self) -> None:
        """Have the optimiser look for a shorter head than the open offer's."""
        offer = self._stream.view.offer
        if offer and offer.index is not None and offer.phases[0] is Phase.HEAD:
            self._shortening = asyncio.create_task(self._shorten(offer))

    def watch(self, state: WorldState) -> None:
        """Void the open offer if the world has moved on."""
        if (offer := self._stream.view.offer) and self._decision and (reason := self._broken(offer, state)):
            self.void(reason)
            machine.enter(self._stream, Activity.CHECKING)
            self._decision.set_exception(Void(reason))

    def renew(self, reason: str) -> None:
        """The settings have changed, so an open offer is made anew, and a run of steps ends with this step."""
        self._run = None
        if self._stream.view.offer:
            self.void(reason)
            self._decided(None)

    def slow(self, speed: float) -> None:
        """The running motion takes this speed, or the approved one if that is less."""
        if self._approved and self._rig.busy:
            self._rig.thread.set_speed(min(speed, self._approved.speed))

    def void(self, reason: str) -> None:
        """End the open offer, the approval in hand, and any run of steps."""
        offer = self._stream.view.offer or (self._approved if self._unspent else None)
        self._approved, self._unspent, self._run = None, [], None
        if self._shortening:
            self._shortening.cancel()
        if offer:
            self._last_void = offer.id, reason
            self._stream.emit(e.Voided(offer.id, reason))

    def require_open(self, number: int) -> Offer:
        view = self._stream.view
        for offer in (view.offer, view.shorter):
            if offer and offer.id == number:
                return offer
        void, reason = self._last_void
        raise Refused(f"Offer {number} is void: {reason}" if number == void else f"Offer {number} is not open.")

    async def _decide(self, offer: Offer) -> Offer | None:
        """The offer that the operator chose, or None if it is to be made anew."""
        self._approved, self._unspent = None, []
        self._decision = asyncio.get_running_loop().create_future()
        self._stream.emit(e.Offered(offer))
        machine.enter(self._stream, Activity.WAITING)
        if self._stream.view.settings.optimise:
            self.shorten()
        return await self._decision

    def _decided(self, offer: Offer | None) -> None:
        assert self._decision is not None
        if self._shortening:
            self._shortening.cancel()
        machine.enter(self._stream, Activity.CHECKING)
        self._decision.set_result(offer)

    async def _shorten(self, offer: Offer) -> None:
        stream = self._stream
        try:
            step = await self._planning.optimiser.call(stream.project, "improve", offer.step, stream.view.settings.seed)
        except PlannerError as error:
            stream.log(f"No shorter motion: {error}", Severity.WARNING)
            return
        if step is not None and stream.view.offer is offer:
            shorter = self._offer(offer.index, step, offer.phases, ())
            stream.emit(e.Offered(replace(shorter, cautions=offer.cautions, shorter=True)))

    async def _preflight(self) -> tuple[str, ...]:
        """What only the operator can check. A line that fails is a setback."""
        checks = await self._rig.preflight()
        if failed := [check for check in checks if check.passed is False and check.name != CAPABILITIES]:
            raise Setback(f"Preflight: {'; '.join(f'{check.name}: {check.detail}' for check in failed)}")
        return tuple(
            f"Check yourself: {check.name}. {check.detail}".strip() for check in checks if check.passed is None
        )

    def _offer(self, index: int | None, step: Step, phases: tuple[Phase, ...], cautions: tuple[str, ...]) -> Offer:
        stream = self._stream
        project, speed, belief, link = stream.project, stream.view.settings.speed, stream.belief, stream.view.link
        with_policy = Phase.POLICY in phases
        then = self._then(index) if index is not None and with_policy else ()
        for later in (step, *then) if with_policy else ():
            if not needs(project, later).slowable:
                cautions += (f"{later.action} runs at its own speed: it cannot be slowed, and Pause stops it.",)
        facts: tuple[Literal, ...] = ()
        if index is not None and phases[0] is not Phase.TAIL:
            facts = stream.logic.relies_on(step.action, belief.true, stream.logic.reads(step.action) - belief.unknown)
        slowable = needs(project, step).slowable
        seconds = sum(step.duration(it) / (speed if slowable or it is not Phase.POLICY else 1) for it in phases)
        black_box = with_policy and policy_of(project, step).kind.black_box
        connection = link.id if link else 0
        return Offer(next(self._ids), index, step, phases, speed, connection, facts, then, cautions, black_box, seconds)

    def _then(self, index: int) -> tuple[Step, ...]:
        """The later steps that the level lets one approval cover."""
        view, project = self._stream.view, self._stream.project
        level = view.settings.level

        def free(step: Step) -> bool:
            contact = policy_of(project, step).kind is not PolicyKind.MOTION or project.skills[step.action.skill].touch
            allowed = level is Level.BREAKPOINT or (level is Level.CONTACT and not contact)
            return allowed and step.action not in view.settings.breakpoints

        return tuple(itertools.takewhile(free, (row.step for row in view.steps[index + 1 :])))

    def _covered(self, offer: Offer) -> Offer | None:
        """The offer under the running approval, if it is the next step of that as previewed, with no surprise since."""
        run, self._run = self._run, None
        if (
            run is None
            or not run.then
            or self._surprises != self._senses.surprises
            or offer.phases[0] is not Phase.HEAD
        ):
            return None
        previewed, step = run.then[0], offer.step
        if previewed.action != step.action or offer.index is None or self._unfit(run):
            return None
        if not all(within_corridor(previewed.motions(phase), step.motions(phase)) for phase in Phase):
            return None
        return replace(offer, then=run.then[1:], speed=min(run.speed, offer.speed))

    def _unfit(self, offer: Offer) -> str:
        """Why this offer cannot be approved, whatever the scene."""
        view = self._stream.view
        if view.recording and view.recording.problem:
            return f"{view.recording.problem} Nothing is approved until it can."
        return self._reconnected(offer)

    def _reconnected(self, offer: Offer) -> str:
        view = self._stream.view
        if view.link is None or not view.link.connected or view.link.id != offer.connection:
            return "The connection to the robot has changed."
        return ""

    def _broken(self, offer: Offer, state: WorldState) -> str:
        assert self._basis is not None
        belief = self._stream.belief
        if changed := [fact for fact, value in offer.facts if belief.known(fact).value != value]:
            return f"{self._senses.describe(changed)}, and {offer.step.action} relied on the opposite."
        moved = drift(self._basis, state, NOISE)
        return moved and f"{moved} since {offer.step.action} was offered."
