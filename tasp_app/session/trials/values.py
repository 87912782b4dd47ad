"""What a batch repeats, and what came of one trial."""

from dataclasses import dataclass, field, replace
from enum import StrEnum

from planner.model.plan import Phase
from planner.model.project import Project
from tasp_app.session import direct
from tasp_app.session.belief import Belief
from tasp_app.session.rig import SIMULATOR
from tasp_app.session.tally import Report
from tasp_app.session.values import WENT_WELL, Attempt, Outcome


@dataclass(frozen=True)
class Setup:
    """All that the trials of one batch have in common. They differ only in their seeds, which count up from `seed`."""

    project: str
    files: dict[str, str] = field(default_factory=dict)
    """As `fingerprint` gives them."""
    seed: int = 0
    time_limit: float = 30.0
    jitter: float = 0.0
    faults: tuple[str, ...] = ()
    open_loop: bool = False
    true: tuple[str, ...] = ()
    false: tuple[str, ...] = ()
    unknown: tuple[str, ...] = ()
    goal: str | None = None
    driver: str = SIMULATOR
    speed: float | None = None
    attended: bool = False
    """Whether an operator approves the steps and gives the verdict."""

    @property
    def method(self) -> str:
        return "open loop" if self.open_loop else "supervised"

    def belief(self, project: Project, seed: int) -> Belief:
        facts = {"true": self.true, "false": self.false, "unknown": self.unknown}
        return direct.believe(project, **facts, goal=self.goal, jitter=self.jitter, seed=seed)


class Ending(StrEnum):
    GOAL_REACHED = "goal_reached"
    HALTED = "halted"
    NO_PLAN = "no_plan"
    CRASHED = "crashed"
    """Its process died each time that it was tried."""
    UNFINISHED = "unfinished"
    """It was begun on a robot, and got no verdict."""


@dataclass(frozen=True)
class Try:
    """One attempt at one step."""

    skill: str
    args: tuple[str, ...]
    phase: Phase
    outcome: Outcome | None
    explanation: str = ""

    @staticmethod
    def of(attempt: Attempt) -> "Try":
        return Try(attempt.action.skill, attempt.action.args, attempt.phase, attempt.outcome, attempt.explanation)

    @property
    def failed(self) -> bool:
        return self.outcome not in WENT_WELL


@dataclass(frozen=True)
class Verdict:
    """The operator's word on a trial."""

    goal_holds: bool
    helped: int = 0
    """How often somebody lent a hand that the console could not see."""
    note: str = ""


@dataclass(frozen=True)
class Trial:
    seed: int
    status: Ending
    """What the console concluded."""
    explanation: str = ""
    goal_holds: bool = False
    """What is so: by the simulator's true world, or by the operator's verdict."""
    interventions: int = 0
    replans: int = 0
    steps: tuple[Try, ...] = ()
    planning_seconds: float = 0.0
    moving_seconds: float = 0.0
    waiting_seconds: float = 0.0
    recording: str | None = None
    note: str = ""

    @staticmethod
    def of(report: Report) -> "Trial":
        return Trial(
            report.seed,
            Ending(report.status.value),
            report.explanation,
            bool(report.goal_holds_in_sim),
            report.interventions,
            report.replans,
            tuple(map(Try.of, report.attempts)),
            report.planning_seconds,
            report.moving_seconds,
            report.waiting_seconds,
            str(report.recording) if report.recording else None,
        )

    def judged(self, verdict: Verdict) -> "Trial":
        interventions = self.interventions + verdict.helped
        return replace(self, goal_holds=verdict.goal_holds, interventions=interventions, note=verdict.note)

    @property
    def succeeded(self) -> bool:
        return self.status is Ending.GOAL_REACHED and self.goal_holds

    @property
    def false_success(self) -> bool:
        return self.status is Ending.GOAL_REACHED and not self.goal_holds

    @property
    def result(self) -> str:
        if self.succeeded:
            return "aided success" if self.interventions else "success"
        return "false success" if self.false_success else self.status.replace("_", " ")
