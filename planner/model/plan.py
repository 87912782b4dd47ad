"""Plans, and the answer to a request for one."""

from dataclasses import dataclass
from enum import StrEnum
from typing import TypeAlias

import numpy as np

from planner.model.diagnostics import Diagnostic
from planner.model.facts import Action, Literal
from planner.model.pose import Array, Vector, invert
from planner.model.region import Region
from planner.model.shapes import Geom
from planner.model.state import WorldState
from planner.model.trajectory import Trajectory

Pairs: TypeAlias = frozenset[frozenset[str]]

BASE = "base"
"""As a blocker: the mobile base, which must first walk somewhere else."""


class Phase(StrEnum):
    HEAD = "head"
    POLICY = "policy"
    TAIL = "tail"


@dataclass(frozen=True)
class Grip:
    """The hand closes on `object`, or opens and lets it go. With no object, the fingers only move."""

    arm: str
    close: bool
    object: str | None = None
    onto: str | None = None


@dataclass(frozen=True, eq=False)
class Motion:
    """One certified piece of a step, from rest to rest. Throughout, the same things are held and may touch.

    A drawer or lid that moves rigidly with the hand is, in `start`, held like anything else.
    """

    start: WorldState
    trajectory: Trajectory
    margin: float = 0.0
    touch: Pairs = frozenset()
    grip: Grip | None = None
    """If set, this is a command to the gripper, and `trajectory` only previews the fingers."""
    force: Vector | None = None
    """Newtons that the tool is to apply, along the world's axes."""
    pushed: tuple[str, Array] | None = None
    """A jointed object that moves without being held, and its joint's value at each sample of the trajectory."""

    def state_at(self, time: float) -> WorldState:
        state = self.start.at(self.trajectory.at(time))
        if self.pushed is None:
            return state
        return state.turned(self.pushed[0], float(np.interp(time, self.trajectory.times, self.pushed[1])))


@dataclass(frozen=True, eq=False)
class Envelope:
    """Where an arm's hand may be: regions of tool poses in a frame, as `WorldState.pose` names it.

    With `shut`, the frame is on a jointed object and is taken with that object's joint at zero.
    """

    arm: str
    frame: str
    regions: tuple[Region, ...]
    shut: bool = False

    def world_tform_frame(self, state: WorldState) -> Array:
        name = self.frame.partition("/")[0]
        on_joint = self.shut and state.placements[name].joint is not None
        return (state.turned(name, 0.0) if on_joint else state).pose(self.frame)

    def distance(self, state: WorldState) -> tuple[float, float]:
        """How far the hand is from the nearest region: metres, and radians."""
        frame_tform_tool = invert(self.world_tform_frame(state)) @ state.pose(self.arm)
        return min((region.distance(frame_tform_tool) for region in self.regions), key=lambda d: d[0] + d[1] / 10)


@dataclass(frozen=True, eq=False)
class Choice:
    """The sampled values behind a step, which a later search tries first."""

    frame_tform_start: Array
    q: Array
    """At the start of the approach: it gives the base's stance, a holding arm's pose and the IK branch."""
    thickness: float | None = None


@dataclass(frozen=True, eq=False)
class Branch:
    """What follows one of a step's less likely outcomes."""

    probability: float
    effects: tuple[Literal, ...]
    actions: tuple[Action, ...]
    """The symbolic plan from there, along the likeliest outcomes."""
    plan: "Plan | None" = None
    """None until it is refined."""


@dataclass(frozen=True, eq=False)
class Step:
    """A skill with its head and tail. `policy` is the nominal motion; a black box may stray from it.

    A skill that only walks has no `arm` and no envelopes: its head stows the arms and its policy is the walk.
    """

    action: Action
    before: WorldState
    head: tuple[Motion, ...]
    policy: tuple[Motion, ...]
    tail: tuple[Motion, ...]
    after: WorldState
    effects: tuple[Literal, ...] = ()
    """Of the likeliest outcome, which the next step follows."""
    to_confirm: tuple[Literal, ...] = ()
    """Unknown facts that the plan assumes for this step."""
    arm: str | None = None
    start_envelope: Envelope | None = None
    """Narrowed to the endpoint that was chosen."""
    end_envelope: Envelope | None = None
    volume: tuple[Geom, ...] = ()
    """The skill's declared volume, placed in the world."""
    objects: tuple[str, ...] = ()
    """Those whose poses the policy relies on."""
    clears: tuple[str, ...] = ()
    """The learned blockers that this step moves."""
    choice: Choice | None = None
    branches: tuple[Branch, ...] = ()

    def motions(self, phase: Phase | None = None) -> tuple[Motion, ...]:
        return getattr(self, phase.value) if phase else self.head + self.policy + self.tail

    def duration(self, phase: Phase | None = None) -> float:
        """Seconds at full speed."""
        return sum(motion.trajectory.duration for motion in self.motions(phase))

    def moment(self, seconds: float, phase: Phase | None = None) -> tuple[Motion, float]:
        """The motion that runs this long after the step or phase began, and its own time then. There must be one."""
        *earlier, last = self.motions(phase)
        for motion in earlier:
            if seconds <= motion.trajectory.duration:
                return motion, seconds
            seconds -= motion.trajectory.duration
        return last, seconds


@dataclass(frozen=True, eq=False)
class Plan:
    """The steps along the likeliest outcomes. Any others hang from a step's `branches`."""

    steps: tuple[Step, ...] = ()


@dataclass(frozen=True)
class Learned:
    """A guess from failed samples: the action needs one of these sets of objects cleared first."""

    action: Action
    blockers: tuple[tuple[str, ...], ...]
    """The likeliest set comes first. With none, clearing would not help, and the plan must do without the action."""

    @property
    def likeliest(self) -> tuple[str, ...]:
        return self.blockers[0] if self.blockers else ()

    def __str__(self) -> str:
        if not self.blockers:
            return f"{self.action} cannot be done from there"
        first, more = self.likeliest, len(self.blockers) - 1
        verb = "blocks" if len(first) == 1 else "block"
        return f"{', '.join(first)} {verb} {self.action}" + (
            f", or {more} other {'set does' if more == 1 else 'sets do'}" if more else ""
        )


class Status(StrEnum):
    SOLVED = "solved"
    ALREADY_TRUE = "already_true"
    IMPOSSIBLE = "impossible"
    INVALID_START = "invalid_start"
    NOT_FOUND = "not_found"
    CANCELLED = "cancelled"


@dataclass(frozen=True, eq=False)
class PlanResult:
    """`plan` is set when the status is `SOLVED`, and is empty when it is `ALREADY_TRUE`."""

    status: Status
    explanation: str
    plan: Plan | None = None
    seconds: float = 0.0
    learned: tuple[Learned, ...] = ()
    failed_action: Action | None = None
    objects: tuple[str, ...] = ()
    """Those that the explanation blames."""
    fix: tuple[Literal, ...] = ()
    """The smallest change of observation facts that gives a plan, where one was found."""
    diagnostics: tuple[Diagnostic, ...] = ()
    """In a session, bad input that only planning found. Outside one, that raises `InputError`."""
