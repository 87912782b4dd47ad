from dataclasses import replace

import numpy as np
import pytest

from planner.model.pose import interpolate, pose, rotation_vector_of, separation, translation
from planner.model.robot import Arm
from planner.motion.kinematics import ik, servo
from tests.motion.worlds import DOWN, home, iiwas, random_configurations, random_robot, spot, world

ARMS = [(lambda: iiwas("left", "right"), "right"), (spot, "arm")]


def assert_reaches(robot, arm, q, poses):
    metres, radians = separation(robot.tool_pose(arm, q), poses)
    assert metres.max() < 1e-4
    assert radians.max() < 1e-3
    lower, upper = np.array([(j.lower, j.upper) for j in robot.variables]).T
    assert ((lower <= q) & (q <= upper)).all()


def differences(robot, arm, q):
    columns = []
    for step in np.eye(len(q))[robot.indices(robot.arms[arm].joints)] * 1e-6:
        before, after = robot.tool_pose(arm, q - step), robot.tool_pose(arm, q + step)
        columns.append([*(after - before)[:3, 3], *rotation_vector_of(after @ np.linalg.inv(before))])
    return np.array(columns).T / 2e-6


@pytest.mark.parametrize("seed", range(10))
def test_ik_steps_along_the_true_jacobian_of_any_chain(seed):
    """Damped steps arrive, from 0.02 away, only if each joint's column has the right direction."""
    rng = np.random.default_rng(seed)
    robot = random_robot(rng, 8)
    joints = tuple(robot.variable_index)[seed % 2 :]
    robot = replace(robot, arms={"arm": Arm("arm", joints, "link8", (0,) * len(joints))})
    q = 0.9 * random_configurations(rng, robot, 20)
    near = q.copy()
    near[:, robot.indices(joints)] += rng.uniform(-0.02, 0.02, (len(q), len(joints)))
    found, solved, _ = ik(robot, "arm", robot.tool_pose("arm", q), near, seed=0, restarts=0)
    assert solved.mean() >= 0.9
    assert_reaches(robot, "arm", found[solved], robot.tool_pose("arm", q[solved]))


@pytest.mark.parametrize(("robot", "arm"), ARMS)
def test_ik_solves_reachable_poses_and_keeps_each_rows_other_variables(robot, arm):
    rng, robot = np.random.default_rng(0), robot()
    workspace, _ = world(robot, [])
    columns, q = robot.indices(robot.arms[arm].joints), random_configurations(rng, robot, 300)
    poses = robot.tool_pose(arm, q)
    q[:, columns] = robot.arms[arm].home
    found, solved, quality = workspace.ik(arm, poses, q, seed=1, restarts=20)
    assert solved.mean() > 0.98
    assert_reaches(robot, arm, found[solved], poses[solved])
    assert (np.delete(found, columns, 1) == np.delete(q, columns, 1)).all()
    assert (workspace.ik(arm, poses, q, seed=1, restarts=20)[0] == found).all()
    assert (quality[~solved] == 0).all()


def test_ik_prefers_its_start_and_rates_by_manipulability_and_limits():
    robot = iiwas("left")
    workspace, state = world(robot, [])
    q = np.tile(state.q, (2, 1))
    q[1, 6] = robot.variables[6].upper - 0.02
    found, solved, quality = workspace.ik("left", robot.tool_pose("left", q), q, seed=0, restarts=30)
    assert solved.all()
    assert (found == q).all()
    matrix = differences(robot, "left", q[0])
    assert quality[0] == pytest.approx(np.sqrt(np.linalg.det(matrix @ matrix.T)), rel=1e-3)
    assert quality[1] < 0.1 * quality[0]
    near = workspace.ik("left", translation([(0.05, 0, 0)]) @ state.pose("left"), state.q, seed=0, restarts=30)[0]
    assert np.abs(near - state.q).max() < 0.4


def test_ik_gives_up_on_what_is_out_of_reach():
    workspace, state = world(iiwas("left"), [])
    _, solved, _ = workspace.ik("left", translation([(3, 0, 0), (0.95, 0, 0.34)]) @ DOWN, state.q, seed=0, restarts=5)
    assert not solved.any()


def test_follow_is_continuous_and_fails_on_leaving_reach_or_on_a_jump():
    robot = iiwas("left")
    workspace, state = world(robot, [])
    start, shares = state.pose("left"), np.linspace(0, 1, 15)
    ends = [start @ pose((0.05, 0.25, 0.1), (0, 0, 1.5)), translation((0.8, 0, 0)) @ start]
    poses = np.array(
        [interpolate(start, end, shares) for end in ends]
        + [[start] * 8 + [pose(rpy=(0, 0, 2)) @ start @ pose(rpy=(0, 0, 2))] * 7]
    )
    paths, solved = workspace.follow("left", poses, np.tile(state.q, (3, 1)))
    assert solved.tolist() == [True, False, False]
    assert (paths[0, 0] == state.q).all()
    assert_reaches(robot, "left", paths[0], poses[0])
    assert np.abs(np.diff(paths[0], axis=0)).max() < 0.2


def test_follow_holds_the_tool_still_while_the_base_walks():
    robot = spot()
    workspace, state = world(robot, [])
    start = workspace.ik("arm", pose([(1.0, 0, 0.9)], (0, np.pi / 2, 0)), state.q, seed=0, restarts=30)[0]
    q = np.tile(start, (20, 12, 1))
    q[..., :3] = np.linspace(0, np.linspace((0, 0, 0), (0.1, 0.1, 0.1), 20), 12, axis=1)
    poses = np.broadcast_to(robot.tool_pose("arm", start), (20, 12, 4, 4))
    paths, solved = workspace.follow("arm", poses, q)
    assert solved.all()
    assert (paths[..., :3] == q[..., :3]).all()
    assert_reaches(robot, "arm", paths, poses)


def test_follow_drifts_away_from_a_limit():
    robot = iiwas("left")
    workspace, state = world(robot, [])
    state.q[:7] = -1.0, 0.7, 2.8, 1.4, 0.3, -1.0, 0.0
    there_and_back = translation(np.outer(np.sin(np.linspace(0, 2 * np.pi, 30)), (0, 0, 0.08))) @ state.pose("left")
    paths, solved = workspace.follow("left", there_and_back[None], state.q[None])
    assert solved[0]
    assert paths[0, -1, 2] < 2.7


def test_servo_reaches_a_near_pose_and_leans_towards_a_far_one():
    robot = iiwas("left")
    q = home(robot)
    target = translation((0.002, 0, 0.001)) @ robot.tool_pose("left", q)
    assert_reaches(robot, "left", servo(robot, "left", q, target), target)
    far = translation((1, 0, 0)) @ target
    assert robot.tool_pose("left", servo(robot, "left", q, far))[0, 3] > target[0, 3] + 0.1
