"""A MuJoCo model of a robot and a scene.

Elements are named by their role, such as "link hand" or "object jar", so that no name of a project's can clash.
"""

import math

import mujoco
import numpy as np

from drivers.sim.geoms import add_geom, placed
from planner.model.robot import Joint, JointKind, Link, Robot
from planner.model.scene import WORLD, ObjectJoint, SceneObject, Travel
from planner.model.state import WorldState

TIMESTEP = 0.005
ARMATURE = 0.05
"""A motor's inertia, seen from its joint."""
FRICTION = 0.5
OBJECT_PIECES, HAND_PIECES = 96, 12
"""The most convex pieces of one mesh. Any other link collides as its hull."""
FIRM = {"solref": (0.01, 1), "solimp": (0.99, 0.999, 0.001, 0.5, 2)}
PADDED = (0.0, 0.99, 0.001, 0.5, 2)
"""The `solimp` of a robot and of what it holds. A contact that starts soft slides steadily, where a firm one hops."""
RIGID = {"solref": (0.005, 1), "solimp": (0.9999, 0.9999, 0.001, 0.5, 2)}

# Bits of MuJoCo's `contype` and `conaffinity`. Two shapes collide if either accepts the other's bit.
THING = 1
HOLDER = 2
"""What a lid is screwed to, and so does not collide with until it comes off."""
CHASSIS = 4
EVERYTHING = 2**31 - 1

HINGE, SLIDE = mujoco.mjtJoint.mjJNT_HINGE, mujoco.mjtJoint.mjJNT_SLIDE


def arm_bit(robot: Robot, arm: str) -> int:
    return 2 * CHASSIS << list(robot.arms).index(arm)


def driven(robot: Robot) -> tuple[Joint, ...]:
    """The variables that are simulated: all but the legs, which are rigid."""
    legs = {name for leg in robot.base.legs for name in leg} if robot.base else ()
    return tuple(joint for joint in robot.variables if joint.name not in legs)


def is_free(state: WorldState, name: str) -> bool:
    """Whether an object is loose, or can come loose."""
    thing = state.scene[name]
    if thing.joint is None:
        return thing.movable and bool(thing.geoms)
    return thing.joint.lets_go_at is not None or state.placements[name].joint is None


def build(state: WorldState, floor: float, touch: frozenset[frozenset[str]]) -> mujoco.MjSpec:
    """Loose objects start where the state has them, and every joint at zero. There are no actuators yet."""
    spec = mujoco.MjSpec()
    spec.compiler.degree = False
    spec.compiler.balanceinertia = True
    spec.compiler.boundmass, spec.compiler.boundinertia = 1e-3, 1e-7
    spec.option.timestep = TIMESTEP
    spec.option.integrator = mujoco.mjtIntegrator.mjINT_DISCRETE  # Implicit in stiffness, so stiff servos are stable.
    spec.option.enableflags |= mujoco.mjtEnableBit.mjENBL_SLEEP
    spec.option.disableflags |= mujoco.mjtDisableBit.mjDSBL_AUTORESET
    spec.default.geom.solref, spec.default.geom.solimp = FIRM.values()
    spec.default.geom.friction[0] = FRICTION
    spec.worldbody.add_geom(
        type=mujoco.mjtGeom.mjGEOM_PLANE, size=(0, 0, 1), pos=(0, 0, floor), contype=0, conaffinity=THING | HOLDER
    )
    _add_robot(spec, state)
    for name in (*state.riders(WORLD), *(name for arm in state.robot.arms for name in state.riders(arm))):
        _add_object(spec, state, name)
    for name, thing in state.scene.items():
        if thing.fixed:
            _excuse(spec, state, name, touch)
        else:
            for arm in state.robot.arms:
                _add_weld(spec, f"grasp {arm} {name}", f"link {state.robot.arms[arm].tool}", f"object {name}", False)
    return spec


def _add_robot(spec: mujoco.MjSpec, state: WorldState) -> None:
    robot = state.robot
    bits = {link: arm_bit(robot, name) for name, arm in robot.arms.items() for link in robot.moved_by(arm.joints)}
    arms = sum(arm_bit(robot, name) for name in robot.arms)
    hands = {link for links in robot.hands.values() for link in links}
    moving = {joint.name for joint in driven(robot)}
    for link, joint in zip(robot.links, (None, *robot.joints), strict=True):
        if joint is None:
            body = spec.worldbody.add_body()
        elif (joint.mimic.joint if joint.mimic else joint.name) in moving:
            body = spec.body(f"link {joint.parent}").add_body(**placed(joint.parent_tform_joint))
            _add_robot_joint(spec, body, joint)
        else:
            value = state.q[robot.variable_index[joint.name]] if joint.name in robot.variable_index else 0.0
            body = spec.body(f"link {joint.parent}").add_body(**placed(joint.parent_tform_child(value)))
        body.name, body.gravcomp = f"link {link.name}", 1
        _set_inertia(body, link)
        bit = bits.get(link.name, CHASSIS)
        for geom in link.collisions:
            accepted = 0 if bit == CHASSIS else arms & ~bit
            most = HAND_PIECES if link.name in hands else 1
            add_geom(spec, body, geom, most=most, contype=bit, conaffinity=accepted, solimp=PADDED, priority=1)
    for name, arm in robot.arms.items():
        spec.body(f"link {arm.tool}").add_geom(
            name=f"probe {name}", size=(1e-4, 0, 0), contype=0, conaffinity=0, mass=0
        )


def _add_robot_joint(spec: mujoco.MjSpec, body: mujoco.MjsBody, joint: Joint) -> None:
    kind = SLIDE if joint.kind is JointKind.PRISMATIC else HINGE
    added = body.add_joint(name=f"joint {joint.name}", type=kind, axis=joint.axis, armature=ARMATURE)
    if joint.mimic:
        _couple(spec, added.name, f"joint {joint.mimic.joint}", joint.mimic.multiplier, joint.mimic.offset)
    elif -math.inf < joint.lower < joint.upper < math.inf:
        added.range = (joint.lower, joint.upper)


def _set_inertia(body: mujoco.MjsBody, link: Link) -> None:
    """A link that gives none has the inertia of its shapes, were they water."""
    if link.inertia is not None:
        moments, axes = np.linalg.eigh(link.inertia.matrix)
        link_tform_axes = np.eye(4)
        link_tform_axes[:3, :3] = axes * np.linalg.det(axes)
        body.explicitinertial = True
        body.mass, body.ipos, body.inertia = link.inertia.mass, link.inertia.centre, np.abs(moments)
        body.iquat = placed(link_tform_axes)["quat"]


def _add_object(spec: mujoco.MjSpec, state: WorldState, name: str) -> None:
    """One that can come off its joint is a loose body, welded until then to a seat that has the joint."""
    thing, placement, arms = state.scene[name], state.placements[name], state.robot.arms
    free, joint = is_free(state, name), thing.joint if placement.joint is not None else None
    parent = f"link {arms[placement.parent].tool}" if placement.parent in arms else f"object {placement.parent}"
    if joint or not free:
        mount = spec.worldbody if placement.parent == WORLD else spec.body(parent)
        body = mount.add_body(name=f"{'seat' if free else 'object'} {name}", **placed(placement.parent_tform_object))
    if joint:
        _add_object_joint(spec, body, thing, joint)
    if free:
        body = spec.worldbody.add_body(name=f"object {name}", **placed(state.pose(name)))
        body.add_freejoint()
    if joint and free:
        _add_weld(spec, f"seat {name}", f"seat {name}", body.name, True)
    elif joint and placement.parent != WORLD:
        spec.add_exclude(bodyname1=parent, bodyname2=body.name)

    seats = any(p.parent == name and p.joint is not None and is_free(state, n) for n, p in state.placements.items())
    for geom in thing.geoms:
        bit = HOLDER if seats else THING
        add_geom(spec, body, geom, most=OBJECT_PIECES, contype=bit, conaffinity=EVERYTHING)


def _add_object_joint(spec: mujoco.MjSpec, body: mujoco.MjsBody, thing: SceneObject, joint: ObjectJoint) -> None:
    travel = body.add_joint(
        name=f"travel {thing.name}",
        type=SLIDE if joint.kind is Travel.SLIDE else HINGE,
        axis=joint.axis,
        range=(0, joint.limit),
        frictionloss=joint.friction,
        armature=1e-3,
    )
    travel.damping[0] = joint.friction / joint.limit
    travel.solref_limit, travel.solimp_limit = RIGID.values()
    travel.solref_friction, travel.solimp_friction = RIGID.values()
    if joint.pitch:
        body.add_joint(name=f"advance {thing.name}", type=SLIDE, axis=joint.axis, armature=thing.mass)
        _couple(spec, f"advance {thing.name}", travel.name, joint.pitch, 0.0)


def _excuse(spec: mujoco.MjSpec, state: WorldState, fixed: str, touch: frozenset[frozenset[str]]) -> None:
    """Nothing fixed rubs on a door or a drawer, nor on a link that may always touch it, as feet do the floor."""
    others = [f"link {link}" for link in state.robot.link_index if frozenset((link, fixed)) in touch]
    others += [f"object {name}" for name, thing in state.scene.items() if thing.joint and not is_free(state, name)]
    for other in others:
        spec.add_exclude(bodyname1=f"object {fixed}", bodyname2=other)


def _couple(spec: mujoco.MjSpec, follower: str, leader: str, multiplier: float, offset: float) -> None:
    equality = spec.add_equality(type=mujoco.mjtEq.mjEQ_JOINT, name1=follower, name2=leader, **RIGID)
    equality.objtype = mujoco.mjtObj.mjOBJ_JOINT
    equality.data[:5] = (offset, multiplier, 0, 0, 0)


def _add_weld(spec: mujoco.MjSpec, name: str, first: str, second: str, active: bool) -> None:
    weld = spec.add_equality(type=mujoco.mjtEq.mjEQ_WELD, name=name, name1=first, name2=second, active=active, **RIGID)
    weld.objtype = mujoco.mjtObj.mjOBJ_BODY
    weld.data[:11] = (0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 1)  # Anchor, relative position and rotation, and torque scale.


def compiled(spec: mujoco.MjSpec, state: WorldState) -> mujoco.MjModel:
    """The model, with each object's mass spread evenly through its shapes."""
    model = spec.compile()
    for name, thing in state.scene.items():
        body = model.body(f"object {name}")
        body.inertia *= thing.mass / body.mass
        body.mass = thing.mass
    mujoco.mj_setConst(model, mujoco.MjData(model))
    return model
