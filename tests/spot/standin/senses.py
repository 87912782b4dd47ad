"""What the robot reports of itself and of the fiducials that it sees."""

import numpy as np
from bosdyn.api import geometry_pb2, robot_state_pb2, world_object_pb2
from bosdyn.client.math_helpers import SE3Pose

from planner.model.pose import invert, pose, translation
from tests.spot.standin.limbs import STOWED

BIAS = np.array([2.5, -2.0, 2.0])
"""Newtons by which the estimate of the hand's force is off, along the world's axes."""
SIGHT, GRAZING, REMEMBERED = 4.0, 0.15, 15.0
Power, Behavior = robot_state_pb2.PowerState, robot_state_pb2.BehaviorState
POSTURES = {"sitting": Behavior.STATE_NOT_READY, "standing": Behavior.STATE_STANDING}


def _snapshot(snapshot, root, children):
    edges = snapshot.child_to_parent_edge_map
    edges[root].parent_frame_name = ""
    for name, root_tform_child in children.items():
        edges[name].parent_frame_name = root
        edges[name].parent_tform_child.CopyFrom(SE3Pose.from_matrix(root_tform_child).to_proto())


def _vec3(values):
    return geometry_pb2.Vec3(x=values[0], y=values[1], z=values[2])


def robot_state(spot):
    world, limbs, state = spot.world, spot.limbs, robot_state_pb2.RobotState()
    q, velocities, kinematics = world.q, world.velocities, state.kinematic_state
    kinematics.acquisition_timestamp.FromNanoseconds(round(spot.clock() * 1e9))
    joints = [
        (joint.name.replace("arm_", "arm0.").replace("_", "."), q[i], velocities[i])
        for i, joint in enumerate(limbs.robot.variables)
        if i not in limbs.base
    ]
    joints.append(("arm0.hr0", 0.3, 0.0))
    for i in spot.rng.permutation(len(joints)):
        if joints[i][0] != spot.missing_joint:
            joint = kinematics.joint_states.add(name=joints[i][0])
            joint.position.value, joint.velocity.value = joints[i][1:]
    links = limbs.robot.link_poses(q)
    body, wrist = links[limbs.body_link], links[limbs.wrist_link]
    lowered = translation((0, 0, 0 if spot.posture == "standing" else -0.35))
    others = {name: invert(frame) for name, frame in spot.frames.items()} | {"gpe": translation((*body[:2, 3], 0))}
    children = {name: invert(lowered @ body) @ at for name, at in others.items()}
    children |= {"arm0.link_wr1": invert(body) @ wrist, "hand": invert(body) @ wrist @ translation((0.19557, 0, 0))}
    _snapshot(kinematics.transforms_snapshot, "body", children)
    for name, frame in spot.frames.items():
        velocity = getattr(kinematics, f"velocity_of_body_in_{name}")
        velocity.linear.CopyFrom(_vec3(frame[:3, :2] @ velocities[limbs.base[:2]]))
        velocity.angular.z = velocities[limbs.base[2]]

    hand = state.manipulator_state
    hand.stow_state = hand.STOWSTATE_STOWED if np.abs(q[limbs.arm] - STOWED).max() < 0.1 else hand.STOWSTATE_DEPLOYED
    hand.is_gripper_holding_item, hand.carry_state = spot.hand.held is not None, spot.carry
    hand.estimated_end_effector_wrench_in_end_effector.force.CopyFrom(
        _vec3(wrist[:3, :3].T @ (world.forces[limbs.name] + BIAS))
    )
    state.power_state.motor_power_state = Power.MOTOR_POWER_STATE_ON if spot.powered else Power.MOTOR_POWER_STATE_OFF
    state.power_state.locomotion_charge_percentage.value = spot.battery
    state.behavior_state.state = POSTURES.get(spot.posture, Behavior.STATE_TRANSITION)
    stop = robot_state_pb2.EStopState
    state.estop_states.add(
        name="software_estop", state=stop.STATE_ESTOPPED if spot.estopped else stop.STATE_NOT_ESTOPPED
    )
    if spot.fallen:
        fault = robot_state_pb2.BehaviorFault
        state.behavior_fault_state.faults.add(
            behavior_fault_id=7, cause=fault.CAUSE_FALL, status=fault.STATUS_CLEARABLE
        )
    for name, severity in spot.system_faults.items():
        state.system_fault_state.faults.add(name=name, severity=severity, error_message="See the admin console")
    return state


def sightings(spot):
    """A tag is seen from in front, within range, and a little unsteadily. It stays listed long after."""
    body, status = spot.limbs.robot.link_poses(spot.world.q)[spot.limbs.body_link], world_object_pb2.AprilTagProperties
    for number, tag in spot.project.drivers["spot"]["fiducials"].items() if not spot.blind else ():
        at = spot.world.bodies.pose(tag["object"]) @ pose(np.array(tag["xyz"], float), np.array(tag["rpy"], float))
        towards = body[:3, 3] - at[:3, 3]
        if (distance := np.linalg.norm(towards)) < SIGHT and towards @ at[:3, 2] > GRAZING * distance:
            seen = spot.seen[number] = world_object_pb2.WorldObject(id=int(number) + 100)
            seen.acquisition_time.FromNanoseconds(round(spot.clock() * 1e9))
            raw, filtered = f"fiducial_{number}", f"filtered_fiducial_{number}"
            seen.apriltag_properties.CopyFrom(
                status(
                    tag_id=int(number),
                    frame_name_fiducial=raw,
                    frame_name_fiducial_filtered=filtered,
                    fiducial_pose_status=status.STATUS_OK,
                    fiducial_filtered_pose_status=status.STATUS_OK,
                )
            )
            noisy = at @ pose(spot.rng.normal(0, 0.0005, 3), spot.rng.normal(0, 0.0005, 3))
            frames = {name: invert(frame) for name, frame in spot.frames.items()} | {raw: noisy, filtered: at}
            _snapshot(seen.transforms_snapshot, "body", {name: invert(body) @ it for name, it in frames.items()})
    return [it for it in spot.seen.values() if spot.clock() - it.acquisition_time.seconds < REMEMBERED]
