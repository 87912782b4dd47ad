"""TASP Console's Python API. It imports no Qt, and each name is loaded when it is first used."""

import functools
import sys
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from drivers.conformance import check_driver
    from drivers.interface import (
        Capabilities,
        Capability,
        Check,
        Driver,
        DriverError,
        Fault,
        FaultKind,
        Hand,
        Measurement,
        Procedure,
        Progress,
        Segment,
        SkillStatus,
        Tolerances,
    )
    from drivers.watchdog import Watchdog
    from planner.formats.project import bundled_projects
    from planner.model.diagnostics import Diagnostic, InputError
    from planner.model.facts import Action, Fact, Literal
    from planner.model.manual import BackOut, CloseGripper, Home, Jog, Nudge, OpenGripper
    from planner.model.plan import Grip, Learned, Motion, Phase, Plan, PlanResult, Status, Step
    from planner.model.pose import pose, translation
    from planner.model.project import Project
    from planner.model.request import Ban, Pin
    from planner.model.scene import SceneObject
    from planner.model.shapes import Box, Capsule, Cylinder, Geom, Sphere
    from planner.model.state import WorldState
    from planner.model.trace import Attempted, Backjumped, Covered, NodeClosed, NodeOpened, Samples, SearchEvent
    from planner.model.trajectory import Trajectory
    from tasp_app.session import events
    from tasp_app.session.belief import Belief, Known, Source
    from tasp_app.session.direct import believe, load, plan
    from tasp_app.session.events import Event
    from tasp_app.session.export import plan_json
    from tasp_app.session.headless import run
    from tasp_app.session.pilot import Operator
    from tasp_app.session.replay import Replay
    from tasp_app.session.rig import create_driver
    from tasp_app.session.session import Session
    from tasp_app.session.tally import Report, RunStatus
    from tasp_app.session.teaching.demonstration import Demonstration, read_demonstrations
    from tasp_app.session.teaching.proposal import Proposal, propose_skill, save_skill
    from tasp_app.session.teaching.trying import Tryout, sample_starts, try_skill
    from tasp_app.session.trials.attended import TrialOperator
    from tasp_app.session.trials.batch import trials
    from tasp_app.session.trials.export import export_trials
    from tasp_app.session.trials.store import read_trials
    from tasp_app.session.trials.summary import Summary
    from tasp_app.session.trials.values import Trial, Verdict
    from tasp_app.session.values import Activity, Attempt, Level, Offer, Outcome, Question, SearchBreaks
    from tasp_app.session.view import View

__all__ = [
    "Action", "Activity", "Attempt", "Attempted", "BackOut", "Backjumped", "Ban", "Belief", "Box", "Capabilities",
    "Capability", "Capsule", "Check", "CloseGripper", "Covered", "Cylinder", "Demonstration", "Diagnostic", "Driver",
    "DriverError", "Event", "Fact", "Fault", "FaultKind", "Geom", "Grip", "Hand", "Home", "InputError", "Jog", "Known",
    "Learned", "Level", "Literal", "Measurement", "Motion", "NodeClosed", "NodeOpened", "Nudge", "Offer", "OpenGripper",
    "Operator", "Outcome", "Phase", "Pin", "Plan", "PlanResult", "Procedure", "Progress", "Project", "Proposal",
    "Question", "Replay", "Report", "RunStatus", "Samples", "SceneObject", "SearchBreaks", "SearchEvent", "Segment",
    "Session", "SkillStatus", "Source", "Sphere", "Status", "Step", "Summary", "Tolerances", "Trajectory", "Trial",
    "TrialOperator", "Tryout", "Verdict", "View", "Watchdog", "WorldState", "believe", "bundled_projects",
    "check_driver", "create_driver", "events", "export_trials", "load", "plan", "plan_json", "pose", "propose_skill",
    "read_demonstrations", "read_trials", "run", "sample_starts", "save_skill", "translation", "trials", "try_skill",
]  # fmt: skip


@functools.cache
def _homes() -> dict[str, str]:
    """Each name's module, read from the imports above."""
    import ast
    import inspect

    imports = ast.walk(ast.parse(inspect.getsource(sys.modules[__name__])))
    return {alias.name: str(it.module) for it in imports if isinstance(it, ast.ImportFrom) for alias in it.names}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'tasp_app' has no attribute {name!r}")
    return getattr(__import__(_homes()[name], fromlist=[name]), name)


def __dir__() -> list[str]:
    return list(__all__)
