"""Single motions outside a search: the operator's own, a tail from where the robot really is, and a shorter head."""

from dataclasses import replace

import numpy as np

from planner.model.facts import Action
from planner.model.manual import BackOut, CloseGripper, Home, Jog, Manual, Nudge, OpenGripper
from planner.model.plan import Grip, Motion, Phase, Step
from planner.model.pose import Array, invert
from planner.model.scene import WORLD, Travel
from planner.model.shapes import Geom, Sphere
from planner.model.state import WorldState
from planner.search.context import Context
from planner.search.escape import SPACING, back_out, contacts_now, crowding, eased, fingers, motion_of, straight
from planner.search.job import Job, way_out
from planner.search.legs import Leg, supports_of
from planner.search.motions import BUDGET, NoPath, free_motion
from planner.search.staging import at_home, upright_loads

WORTH_OFFERING = 0.95
"""A new head must be shorter than this share of the old."""
ALONG = 0.5
"""The least cosine between a nudge and the way that a held handle moves."""
LARGEST_MOVE = 100.0
"""Metres or radians, of one jog or nudge."""


def manual(context: Context, state: WorldState, move: Manual) -> Step | str:
    """A step with only a head, or why the motion cannot be made."""
    if not isinstance(move, Jog) and move.arm not in state.robot.arms:
        return f"there is no arm '{move.arm}'; the arms are {', '.join(state.robot.arms)}"
    if isinstance(move, Jog | Nudge) and not np.abs(move.by).max() <= LARGEST_MOVE:
        return f"a move must be of at most {LARGEST_MOVE:g} metres or radians, not {move.by}"
    motions: list[Motion | str]
    match move:
        case Jog(joint, by):
            action, motions = Action("jog", (joint, f"{by:+g}")), [_jog(context, state, joint, by)]
        case Nudge(arm, by) if name := _handle(context, state, arm):
            return _pull(context, state, arm, name, np.array(by, float))
        case Nudge(arm, by):
            action, path = Action("nudge", (arm,)), straight(context, state, arm, np.array(by, float))
            joints = state.robot.arms[arm].joints
            motions = ["that is out of reach" if path is None else eased(context, state, joints, path)]
        case Home(arm):
            action, motions = Action("home", (arm,)), _home(context, state, arm)
        case BackOut(arm):
            action, motions = Action("back-out", (arm,)), [back_out(context, state, arm) or "no way out was found"]
        case OpenGripper(arm):
            action, load = Action("open-gripper", (arm,)), state.held_by(arm)
            motions = [fingers(context, state.attached(load, WORLD) if load else state, Grip(arm, False, load))]
        case CloseGripper(arm):
            action, motions = Action("close-gripper", (arm,)), [fingers(context, state, Grip(arm, True))]
    head = tuple(motion for motion in motions if isinstance(motion, Motion))
    if len(head) < len(motions):
        return f"{action}: {motions[-1]}"
    return Step(action, state, head, (), (), head[-1].state_at(np.inf), arm=getattr(move, "arm", None))


def _handle(context: Context, state: WorldState, arm: str) -> str | None:
    """The door or drawer that the fingers are shut on: they are part closed, and it is at the tool."""
    gripper = state.robot.arms[arm].gripper
    if gripper is None or state.held_by(arm):
        return None
    closure = (state.q[state.robot.variable_index[gripper.joint]] - gripper.open) / (gripper.closed - gripper.open)
    if not 0.05 < closure < 0.97:
        return None
    between = context.workspace.overlapping(state, [Geom(Sphere(gripper.width / 2), state.pose(arm))])
    for _, name in contacts_now(context, state, (gripper.joint,)):
        joint = state.scene[name].joint if name in between else None
        if joint and joint.kind is not Travel.SCREW and state.placements[name].joint is not None:
            return name
    return None


def _pull(context: Context, state: WorldState, arm: str, name: str, by: Array) -> Step | str:
    """A nudge with a handle in the hand follows the handle's joint, as far as the nudge lies along it."""
    action, joint, value = Action("nudge", (arm,)), state.scene[name].joint, state.placements[name].joint
    assert joint is not None and value is not None
    object_tform_hand = invert(state.pose(name)) @ state.pose(arm)

    def hands(values: Array) -> Array:
        return state.shut_pose(name) @ joint.motion(values) @ object_tform_hand

    tangent = np.diff(hands(value + np.array([0, 1e-4]))[:, :3, 3], axis=0)[0] / 1e-4
    if not abs(by @ tangent) > ALONG * np.linalg.norm(by) * np.linalg.norm(tangent):
        return f"{action}: the hand holds {name}, which does not move that way; open the gripper first"
    end = float(np.clip(value + by @ tangent / (tangent @ tangent), 0, joint.limit))
    metres = abs(end - value) * float(np.linalg.norm(tangent))
    if metres < 1e-4:
        return f"{action}: {name} is at the end of its travel"
    values = np.linspace(value, end, int(metres / SPACING) + 2)
    paths, solved = context.workspace.follow(arm, hands(values)[None], state.q[None])
    if not solved[0]:
        return f"{action}: that is out of reach"
    paths[0, 0] = state.q
    touch = context.project.touch | {frozenset((name, state.placements[name].parent))} - {frozenset((name, WORLD))}
    leg = Leg(Phase.HEAD, state.attached(name, arm), state.robot.arms[arm].joints, paths[0], touch, arm)
    if isinstance(motion := motion_of(context, leg), str):
        return f"{action}: {motion}"
    return Step(action, state, (motion,), (), (), state.at(paths[0, -1]).turned(name, end), arm=arm)


def _jog(context: Context, state: WorldState, joint: str, by: float) -> Motion | str:
    robot = state.robot
    groups = [arm.joints for arm in robot.arms.values()] + ([robot.base.joints] if robot.base else [])
    group = next((joints for joints in groups if joint in joints), None)
    if group is None:
        return f"only these joints can be jogged: {', '.join(name for joints in groups for name in joints)}"
    index = robot.variable_index[joint]
    if not robot.variables[index].lower <= state.q[index] + by <= robot.variables[index].upper:
        return f"that is past the limit of {joint}"
    path = np.repeat(state.q[None], 16, 0)
    path[:, index] += np.linspace(0, by, len(path))
    return eased(context, state, group, path)


def _home(context: Context, state: WorldState, arm: str) -> list[Motion | str]:
    motions: list[Motion | str] = []
    if crowding(context, state, state.robot.arms[arm].joints):
        if (out := back_out(context, state, arm)) is None:
            return ["the arm is in contact, and no way out was found"]
        motions, state = [out], out.state_at(np.inf)
    home = free_motion(context, state, arm, at_home(state, arm), level=4)
    if isinstance(home, NoPath):
        names = sorted(home.blockers) or [f"the arm {other}" for other in home.arms]
        return ["no path was found" + (f"; {', '.join(names)} is in the way" if names else "")]
    return [*motions, home]


def tail(context: Context, step: Step, measured: WorldState) -> tuple[Motion, ...] | str:
    """The skill's own lift and retreat from the measured state, and then whatever else it takes to be clear."""
    if step.arm is None:
        return ()
    job, joints, motions = Job(context.project, step.action, step.before), measured.robot.arms[step.arm].joints, []
    hand, lift = measured.pose(step.arm)[None], job.skill.lift * bool(measured.held_by(step.arm))
    if lift or job.skill.retreat:
        poses = np.concatenate([hand[:, None], way_out(hand, job.skill.retreat, lift)], 1)
        paths, solved = context.workspace.follow(step.arm, poses, measured.q[None])
        paths[0, 0] = measured.q
        leg = Leg(Phase.TAIL, measured, joints, paths[0], job.touch, step.arm, supports=supports_of(job))
        if solved[0] and (motion := leg.timed(context.workspace)):
            motions.append(motion)
    state = motions[-1].state_at(np.inf) if motions else measured
    if hit := crowding(context, state, joints):
        if (out := back_out(context, state, step.arm)) is None:
            return f"{step.action}: no way was found to take {hit.first} clear of {hit.second}"
        motions.append(out)
    return tuple(motions)


def improve(context: Context, step: Step) -> Step | None:
    """The step with its head's free motions shortened by OMPL's optimiser, if that gains enough."""
    project, head = context.project, list(step.head)
    for index, motion in enumerate(head):
        if motion.grip is None and motion.margin == project.margin and motion.touch == project.touch:
            old = motion.trajectory
            arm = next((name for name, arm in project.robot.arms.items() if arm.joints == old.joints), None)
            space, upright = context.free_space(motion.start, old.joints), upright_loads(motion.start, arm)
            new = space.timed(
                space.improve(old.positions, seed=context.seed(), budget=BUDGET, upright=upright), upright=upright
            )
            if new and new.length < old.length and np.allclose(new.positions[-1], old.positions[-1]):
                head[index] = replace(motion, trajectory=new)
    before, after = (sum(motion.trajectory.length for motion in motions) for motions in (step.head, head))
    return replace(step, head=tuple(head)) if after < WORTH_OFFERING * before else None
