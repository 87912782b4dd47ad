"""What is checked, and made ready, on connecting."""

import math

from drivers.guard import stale
from drivers.interface import Check, Driver, Measurement
from drivers.joints import Joints
from drivers.needs import of_policy
from planner.model.project import Project
from planner.model.skill import PolicyKind
from planner.model.state import WorldState
from planner.motion import Workspace
from planner.motion.kinematics import servo

FAULTS = "Faults"
CAPABILITIES = "Capabilities"
"""The line about every skill. It may fail without harm: what counts is what a plan needs."""


def preflight(driver: Driver, measurement: Measurement) -> tuple[Check, ...]:
    """What every robot is checked for, and then the driver's own list."""
    fault, old = measurement.fault, stale(measurement, driver.tolerances)
    lacks = [
        f"'{name}' needs {', '.join(lacking)}"
        for name, skill in driver.project.skills.items()
        if (lacking := driver.capabilities.lacking(of_policy(skill.policy)))
    ]
    checks = [
        Check(FAULTS, fault is None, fault.message if fault else "None"),
        Check("State age", old is None, old.message if old else f"{measurement.age * 1000:.0f} ms"),
        Check(CAPABILITIES, not lacks, "; ".join(lacks) or "Enough for every skill"),
    ]
    if driver.real:
        robot = driver.project.robot
        unlimited = tuple(joint.name for joint in robot.variables if math.isinf(joint.velocity))
        unlimited = Joints(robot, driver.tolerances).among(unlimited)
        checks.append(Check("Speed limits", not unlimited, f"Missing for {', '.join(unlimited)}" if unlimited else ""))
    return (*checks, *driver.preflight())


def warm_up(project: Project) -> None:
    """Load the kernels that policies need now, since in the middle of one that would delay Stop."""
    kinds, robot, state = {skill.policy.kind for skill in project.skills.values()}, project.robot, project.state
    steered = not kinds.isdisjoint((PolicyKind.LEARNED, PolicyKind.EXTERNAL))
    if steered or PolicyKind.FORCE in kinds:
        for arm in robot.arms:
            servo(robot, arm, state.q, state.pose(arm))
    if steered:
        workspace, empty = Workspace(robot, {}), WorldState(robot, {}, state.q, {})
        for joints in (arm.joints for arm in robot.arms.values()):
            workspace.space(empty, joints, margin=0.0).certify(state.q)
