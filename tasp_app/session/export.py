"""Plans and attempts as plain data, ready for JSON."""

from collections.abc import Iterable, Sequence
from typing import Any

from planner.model.facts import Action
from planner.model.plan import Learned, Motion, PlanResult, Step
from tasp_app.session.values import Attempt

Json = dict[str, Any]


def plan_json(result: PlanResult) -> Json:
    """A seed fixes all of it but `seconds`."""
    return {
        "status": result.status.value,
        "seconds": result.seconds,
        "explanation": result.explanation,
        "steps": [_step(step) for step in result.plan.steps] if result.plan else [],
        "learned": list(map(_learned, result.learned)),
        "failed_step": _action(result.failed_action) if result.failed_action else None,
        "objects": list(result.objects),
        "fix": list(map(str, result.fix)),
    }


def attempts_json(attempts: Iterable[Attempt]) -> list[Json]:
    return [
        {
            **_action(attempt.action),
            "policy_started": attempt.policy_started,
            "outcome": attempt.outcome.value if attempt.outcome else "unfinished",
            "phase": attempt.phase.value,
            "explanation": attempt.explanation,
        }
        for attempt in attempts
    ]


def _action(action: Action) -> Json:
    return {"skill": action.skill, "args": list(action.args)}


def _learned(learned: Learned) -> Json:
    """A step that only fixed things are in the way of has no blockers."""
    first, *others = learned.blockers or [()]
    return {**_action(learned.action), "blockers": list(first), "alternatives": list(map(list, others))}


def _step(step: Step) -> Json:
    return {
        **_action(step.action),
        "joints": list(step.before.robot.variable_index),
        "head": _path(step.head),
        "policy": _path(step.policy),
        "tail": _path(step.tail),
        "to_confirm": list(map(str, step.to_confirm)),
        "branches": [
            {
                "probability": branch.probability,
                "effects": list(map(str, branch.effects)),
                "steps": list(map(_action, branch.actions)),
                "refined": branch.plan is not None,
            }
            for branch in step.branches
        ],
    }


def _path(motions: Sequence[Motion]) -> list[list[float]]:
    """Configurations, with a value for each of `joints`. Between two the robot moves straight in joint space."""
    return [q for motion in motions for q in motion.trajectory.positions.round(6).tolist()]
