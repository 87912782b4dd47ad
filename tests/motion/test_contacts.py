import pickle

import numpy as np
import pytest

from planner.model.pose import apply, invert, pose, translation
from planner.model.scene import ObjectJoint, Travel
from planner.model.shapes import Box, Cylinder, Geom, Sphere
from tests.motion.oracle import FAR, Oracle, ignored_pairs
from tests.motion.worlds import (
    BASE,
    DOWN,
    home,
    iiwas,
    random_configurations,
    random_pose,
    random_robot,
    random_shape,
    random_things,
    spot,
    thing,
    world,
)

CLOSE = 1e-4
TABLE = thing("table", Box((0.6, 1.0, 0.04)), (0.6, 0, -0.02))


def reach(workspace, state, tool, arm="left"):
    q, solved, _ = workspace.ik(arm, tool[None], state.q, seed=0, restarts=30)
    assert solved[0]
    return q


@pytest.mark.parametrize("seed", range(8))
def test_every_object_hit_agrees_with_mujoco(seed):
    rng = np.random.default_rng(seed)
    robot, margin = random_robot(rng), [0.0, 0.02][seed % 2]
    joints = tuple(robot.variable_index)[seed % 3 :]
    workspace, state = world(robot, random_things(rng, 20), random_configurations(rng, robot, 1)[0])
    q = random_configurations(rng, robot, 70, joints, state.q)
    found, oracle = (
        workspace.space(state, joints, margin=margin).contacts(q),
        Oracle(state, joints, robot.ignored_pairs),
    )
    assert found.objects.any()
    for i in range(len(q)):
        gaps = oracle.distances(q[i])
        for k, name in enumerate(workspace.objects):
            gap = min((gap for pair, gap in gaps.items() if name in pair), default=FAR) - margin
            assert abs(gap) < CLOSE or found.objects[i, k] == (gap < 0), (i, name, gap)
        own = min((gap for pair, gap in gaps.items() if not pair & set(workspace.objects)), default=FAR)
        assert abs(own) < CLOSE or found.robot[i] == (own < 0)
        assert found.free[i] == (not found.robot[i] and not found.objects[i].any())
        if not found.free[i]:
            assert gaps[frozenset(workspace.bodies[b] for b in found.pair[i])] < margin + CLOSE


@pytest.mark.parametrize("seed", range(4))
def test_clearance_agrees_with_mujoco(seed):
    rng = np.random.default_rng(seed)
    robot = random_robot(rng)
    joints = tuple(robot.variable_index)
    workspace, state = world(robot, random_things(rng, 5))
    q, oracle = random_configurations(rng, robot, 50), Oracle(state, joints, robot.ignored_pairs)
    clearance = workspace.space(state, joints, margin=0.01).clearance(q)
    for row, ours in zip(q, clearance, strict=True):
        gaps = oracle.distances(row)
        expected = min((gap for pair, gap in gaps.items() if pair & set(state.scene)), default=FAR)
        assert min(ours, FAR) == pytest.approx(expected if oracle.spare(row) > 0 else 0, abs=2e-4)


def test_two_loaded_arms_agree_with_mujoco():
    rng, robot = np.random.default_rng(0), iiwas("left", "right")
    things = [
        thing("tray", Box((0.3, 0.3, 0.02)), (0, 0, 0.1), "left", movable=True),
        thing("cup", Cylinder(0.04, 0.3), (0.1, 0, 0.16), "tray", movable=True),
        thing("pole", Cylinder(0.03, 0.6), pose((0, 0, 0.1), (1.5, 0, 0)), "right", movable=True),
    ]
    workspace, state = world(robot, things)
    state.q[robot.variable_index["right_A1"]] = -1.3
    joints = robot.arms["left"].joints
    q, oracle = random_configurations(rng, robot, 250, joints, state.q), Oracle(state, joints, ignored_pairs(workspace))
    found = workspace.space(state, joints, margin=0).contacts(q)
    spare = np.array([oracle.spare(row) for row in q])
    assert ((found.free == (spare > 0)) | (abs(spare) < CLOSE)).all()
    assert not found.objects.any()
    assert {"cup", "pole", "tray"} <= {workspace.bodies[b] for b in found.pair[found.robot].ravel()}


def test_the_margin_is_kept_from_the_other_arm_but_not_within_an_arm():
    robot = iiwas("left", "right")
    workspace, state = world(robot, [])
    joints = robot.arms["left"].joints
    gaps = Oracle(state, joints).distances(q := state.q + 1.2 * (np.arange(len(state.q)) == 0))
    gap = min(gap for pair, gap in gaps.items() if any(name.startswith("right") for name in pair))
    assert 0.05 < gap < FAR
    assert workspace.space(state, joints, margin=gap - 0.001).contacts(q[None]).free[0]
    assert workspace.space(state, joints, margin=gap + 0.001).contacts(q[None]).robot[0]


def test_a_path_is_judged_as_one_and_a_fixed_obstacle_is_named_first():
    robot = iiwas("left")
    q = np.tile(home(robot), (3, 1))
    q[:, 0] = -1, 0, 1
    tools = robot.tool_pose("left", q)
    things = [thing("can", Sphere(0.08), tools[1], movable=True), thing("post", Sphere(0.08), tools[2])]
    workspace, state = world(robot, things)
    found = workspace.space(state, robot.arms["left"].joints, margin=0).contacts(q[[[0, 0, 0], [0, 1, 1], [0, 1, 2]]])
    assert found.free.tolist() == [True, False, False]
    assert found.objects.tolist() == [[False, False], [True, False], [True, True]]
    assert found.sample.tolist() == [-1, 1, 2]
    assert found.pair[:, 1].tolist() == [-1, 0, 1]


def test_touch_and_without_allow_only_what_they_name():
    robot = iiwas("left")
    links = robot.link_poses(home(robot))
    at_hand, at_elbow = links[robot.link_index["left_hand"]], links[robot.link_index["left_link_4"]]
    things = [thing("a", Sphere(0.02), at_hand @ translation((0, 0, 0.04))), thing("b", Sphere(0.02), at_elbow)]
    workspace, state = world(robot, things)

    def hits(*touch, without=()):
        pairs = frozenset(map(frozenset, touch))
        space = workspace.space(state, robot.arms["left"].joints, margin=0, touch=pairs, without=without)
        return space.contacts(state.q[None]).objects[0].tolist()

    assert hits() == [True, True]
    assert hits(("left", "a"), ("left", "b")) == [False, True]
    assert hits(("left_link_3", "b"), ("left_link_4", "b")) == [True, False]
    assert hits(without=["b"]) == [True, False]
    with pytest.raises(ValueError, match="nobody"):
        hits(("a", "nobody"))


def test_a_door_stands_where_its_joint_puts_it():
    robot = spot()
    leaf = [Geom(Box((0.04, 2.0, 2.0)), translation((0, -1.0, 1.0)))]
    workspace, state = world(robot, [thing("door", leaf, (0, 1.2, 0), joint=ObjectJoint(Travel.HINGE, (0, 0, 1), 2))])
    for angle, free in ((0.0, False), (1.5, True)):
        assert workspace.space(state.turned("door", angle), BASE, margin=0).contacts(state.q[None]).free[0] == free


def test_the_hand_alone_hits_what_it_hits_on_the_arm():
    rng, robot = np.random.default_rng(1), iiwas("left")
    load = thing("load", Box((0.05, 0.05, 0.2)), (0, 0, 0.1), "left", movable=True)
    workspace, state = world(robot, [*random_things(rng, 30, 0.9), load])
    joints, q = robot.arms["left"].joints, random_configurations(rng, robot, 200, robot.arms["left"].joints, state.q)
    arm = set(robot.link_index) - set(robot.hands["left"])
    touch = frozenset(frozenset((link, name)) for link in arm for name in state.scene)
    expected = workspace.space(state, joints, margin=0.01, touch=touch).contacts(q).objects
    found = workspace.space(state, joints, margin=0.01).hand_contacts("left", robot.tool_pose("left", q)[:, None])
    assert expected.any()
    assert (found.objects == expected).all()


def test_fingers_work_five_millimetres_from_a_table():
    robot = iiwas("left")
    workspace, state = world(robot, [TABLE])
    joints = robot.arms["left"].joints
    high = reach(workspace, state, translation((0.55, 0, 0.1)) @ DOWN)
    tips = 0.1 - min(gap for pair, gap in Oracle(state, joints).distances(high[0]).items() if "table" in pair)
    q = reach(workspace, state, translation((0.55, 0, tips + 0.005)) @ DOWN)
    assert workspace.space(state, joints, margin=0.0045).contacts(q).free[0]
    assert not workspace.space(state, joints, margin=0.0055).contacts(q).free[0]


@pytest.mark.parametrize("seed", range(5))
def test_overlapping_agrees_with_mujoco(seed):
    rng = np.random.default_rng(seed)
    robot = random_robot(rng)
    workspace, state = world(robot, random_things(rng, 25, 0.5))
    gaps = Oracle(state, tuple(robot.variable_index)).distances(state.q)
    poses = robot.link_poses(state.q)
    geoms = [
        Geom(g.shape, at @ g.body_tform_geom)
        for link, at in zip(robot.links, poses, strict=True)
        for g in link.collisions
    ]
    expected = {name for pair, gap in gaps.items() if gap < 0 for name in pair & set(state.scene)}
    assert expected
    assert workspace.overlapping(state, geoms) == expected
    assert workspace.overlapping(state, geoms, {min(expected)}) == expected - {min(expected)}
    assert workspace.overlapping(state, []) == set()


def test_overlapping_sees_what_is_carried():
    workspace, state = world(iiwas("left"), [thing("can", Sphere(0.03), (0, 0, 0), "left", movable=True)])
    assert workspace.overlapping(state, [Geom(Sphere(0.01), state.pose("can"))]) == {"can"}


@pytest.mark.parametrize("seed", range(40))
def test_a_cover_contains_its_shape(seed):
    rng = np.random.default_rng(seed)
    geom = Geom(shape := random_shape(rng, 0.3), random_pose(rng, 0.2))
    workspace, _ = world(iiwas("left"), [thing("it", [geom], (0, 0, 0), movable=True)])
    points = rng.uniform(-1, 1, (4000, 3)) * np.abs(apply(invert(geom.body_tform_geom), geom.corners)).max(0) * 1.5
    if isinstance(shape, Box):
        points = np.clip(points, -np.array(shape.size) / 2, np.array(shape.size) / 2)
    else:
        half = getattr(shape, "length", 0) / 2
        core = np.clip(points, (0, 0, -half), (0, 0, half))
        out = (points - core) * ((1, 1, 0) if isinstance(shape, Cylinder) else 1)
        points = core + out * np.minimum(shape.radius / (np.linalg.norm(out, axis=1, keepdims=True) + 1e-12), 1)
    spheres = workspace.cover("it")
    outside = np.linalg.norm(apply(geom.body_tform_geom, points)[:, None] - spheres[:, :3], axis=-1) - spheres[:, 3]
    assert outside.min(1).max() < 1e-6


@pytest.mark.parametrize("robot", [lambda: iiwas("left", "right"), spot])
def test_without_an_srdf_home_is_free_and_real_self_hits_are_still_found(robot):
    robot = robot()
    workspace, state = world(robot, [])
    joints = next(iter(robot.arms.values())).joints
    space = workspace.space(state, joints, margin=0.01)
    assert space.contacts(state.q[None]).free[0]
    assert (
        0.4
        < space.contacts(random_configurations(np.random.default_rng(0), robot, 500, joints, state.q)).free.mean()
        < 1
    )


def test_a_pickled_workspace_gives_the_same_answers():
    rng, robot = np.random.default_rng(0), iiwas("left")
    workspace, state = world(robot, random_things(rng, 10))
    q, joints = random_configurations(rng, robot, 50), robot.arms["left"].joints
    copy, copied_state = pickle.loads(pickle.dumps((workspace, state)))
    expected = workspace.space(state, joints, margin=0).contacts(q).objects
    assert (copy.space(copied_state, joints, margin=0).contacts(q).objects == expected).all()


def test_bad_input_is_refused():
    robot = iiwas("left")
    workspace, state = world(robot, [TABLE])
    space = workspace.space(state, robot.arms["left"].joints, margin=0)
    assert space.contacts(np.empty((0, len(state.q)))).free.shape == (0,)
    for ask in (space.contacts, space.certify, space.clearance, space.sweep, space.timed):
        with pytest.raises(ValueError, match="8 values"):
            ask(np.zeros((2, 7)))
        with pytest.raises(ValueError, match="finite"):
            ask(np.full((2, 8), np.nan))
    with pytest.raises(ValueError, match="elbow"):
        workspace.space(state, ["elbow"], margin=0)
    with pytest.raises(ValueError, match="margin"):
        workspace.space(state, ["left_A1"], margin=-1)


def test_a_tall_stack_of_riders_moves_with_the_hand():
    robot = iiwas("left")
    parents = ["left"] + [f"plate{i}" for i in range(59)]
    stack = [
        thing(f"plate{i}", Box((0.01, 0.01, 0.01)), (0, 0, 0.01), on, movable=True) for i, on in enumerate(parents)
    ]
    turned = home(robot) + np.eye(8)[0]
    post = thing("post", Sphere(0.002), robot.tool_pose("left", turned) @ translation((0, 0, 0.6)))
    workspace, state = world(robot, [*stack[::-1], post])
    found = workspace.space(state, robot.arms["left"].joints, margin=0).contacts([state.q, turned])
    assert found.free.tolist() == [True, False]
    assert [workspace.bodies[i] for i in found.pair[1]] == ["plate59", "post"]
