"""A job from start to finish: the checks before it, then its policy under the guard."""

from collections.abc import Callable
from contextlib import closing

from drivers.execution import Execution, Periods, Wait
from drivers.guard import Guard
from drivers.interface import Progress
from drivers.jobs import Cause, Ended, Outcome
from drivers.policies.external import external
from drivers.policies.force import force
from drivers.policies.learned import learned
from drivers.policies.motion import motion, playback
from drivers.policies.native import native
from planner.model.skill import PolicyKind

POLICIES: dict[PolicyKind, Callable[[Execution, Guard], Periods]] = {
    PolicyKind.MOTION: motion,
    PolicyKind.PLAYBACK: playback,
    PolicyKind.FORCE: force,
    PolicyKind.NATIVE: native,
    PolicyKind.LEARNED: learned,
    PolicyKind.EXTERNAL: external,
}


def perform(run: Execution) -> Periods:
    while run.speed == 0:
        yield Wait.PERIOD
    guard = Guard(run)
    guard.check_start()
    run.started, run.target = True, run.measurement.q.copy()
    try:
        if run.in_policy:
            run.driver.policy_started(run.step.action)
        if _cut_short(run):
            return
        with closing(POLICIES[run.policy.kind](run, guard)) as policy:
            for wait in policy:
                yield wait
                guard.check()
                if _cut_short(run):
                    yield from _coast(run)
                    return
        run.fraction = 1.0
        _cut_short(run)
    finally:
        if run.in_policy:
            run.driver.policy_ended()


def _coast(run: Execution) -> Periods:
    """Let the last segment brake to its end."""
    while run.segment and run.measurement.time <= run.segment.start + run.segment.trajectory.duration:
        yield Wait.PERIOD


def _cut_short(run: Execution) -> bool:
    """Tell the driver how far along the policy is, and take its word if it says that the policy is over."""
    if not run.in_policy:
        return False
    status = run.driver.policy_running(run.step.action, run.fraction)
    if status.progress is Progress.FAILED:
        raise Ended(Outcome.FAILED, Cause.SKILL, status.reason or f"'{run.step.action.skill}' failed.")
    return status.progress is Progress.DONE
