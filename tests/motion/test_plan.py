import weakref

import numpy as np
import pytest

from planner.model.planners import OMPL_PLANNERS
from planner.model.pose import invert, pose, translation
from planner.model.shapes import Box, Cylinder, Geom, Sphere
from tests.motion.oracle import Oracle, ignored_pairs
from tests.motion.worlds import (
    BASE,
    DOWN,
    cart,
    densify,
    iiwas,
    random_configurations,
    random_robot,
    random_things,
    spot,
    thing,
    world,
)

ROBOT = iiwas("left")
JOINTS = ROBOT.arms["left"].joints
UPRIGHT = [("jar", 0.15)]


def length(path):
    return np.linalg.norm(np.diff(path, axis=0), axis=1).sum()


def over_a_wall():
    """A held jar, and ends on either side of a wall."""
    things = [
        thing("table", Box((0.6, 1.4, 0.04)), (0.6, 0, -0.02)),
        thing("wall", Box((0.5, 0.04, 0.4)), (0.6, 0, 0.2)),
        thing("jar", Cylinder(0.03, 0.1), invert(DOWN) @ translation((0, 0, -0.04)), "left", movable=True),
    ]
    workspace, state = world(ROBOT, things)
    ends, solved, _ = workspace.ik(
        "left", translation([(0.5, -0.3, 0.15), (0.5, 0.3, 0.15)]) @ DOWN, state.q, seed=0, restarts=0
    )
    space = workspace.space(state, JOINTS, margin=0.01)
    assert solved.all()
    assert space.certify(ends) is not None
    return space, ends


def assert_free(space, path, step=0.03):
    oracle = Oracle(space.state, space.group.joints, ignored_pairs(space.workspace))
    assert min(oracle.spare(q, space.margin) for q in densify(path, step)) > -1e-5


def worst_tilt(state, path):
    return max(np.arccos(min(state.at(q).pose("jar")[2, 2], 1)) for q in densify(path, 0.02))


@pytest.mark.parametrize("seed", range(5))
def test_trajectories_on_random_robots_are_free_by_mujoco(seed):
    rng = np.random.default_rng(seed)
    robot = random_robot(rng)
    joints = tuple(robot.variable_index)
    workspace, state = world(robot, random_things(rng, 8, size=0.2))
    space, q = workspace.space(state, joints, margin=0.005), random_configurations(rng, robot, 500)
    start, *goals = q[space.contacts(q).free][:40]
    paths = [(goal, space.plan(start, goal, seed=seed, budget=2000)) for goal in goals if space.certify([start, goal])]
    paths = [(goal, path) for goal, path in paths if path is not None]
    assert paths
    for goal, path in paths[:2]:
        assert (path[0] == start).all()
        assert np.exp(1j * path[-1]) == pytest.approx(np.exp(1j * goal))
        assert ((path >= [j.lower for j in robot.variables]) & (path <= [j.upper for j in robot.variables])).all()
        assert_free(space, space.timed(path).positions[::2], 0.1)


@pytest.mark.parametrize("planner", ["rrt-connect", "ompl", *(f"ompl:{name}" for name in OMPL_PLANNERS[1:])])
def test_each_planner_gets_over_a_wall_and_is_fixed_by_its_seed(planner, capfd):
    space, ends = over_a_wall()
    path = space.plan(*ends, seed=3, budget=1500, planner=planner)
    assert (path[[0, -1]] == ends).all()
    assert_free(space, path, 0.05)
    space.plan(*ends, seed=4, budget=50, planner=planner)
    assert np.array_equal(path, space.plan(*ends, seed=3, budget=1500, planner=planner))
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("upright", [(), UPRIGHT], ids=["plain", "constrained"])
def test_nothing_of_ompls_outlives_a_request(upright):
    """A cycle through its objects could never be collected, and would be reported as a leak at exit."""
    space, ends = over_a_wall()
    space.plan(*ends, seed=0, budget=20, upright=upright, planner="ompl")
    checked = weakref.ref(space.keeping(upright))
    del space
    assert checked() is None


def test_an_unknown_planner_is_refused_with_the_known_ones():
    space, ends = over_a_wall()
    with pytest.raises(ValueError, match="ompl:RRTConnect"):
        space.plan(*ends, seed=0, budget=10, planner="ompl:PRM")


@pytest.mark.parametrize("planner", ["rrt-connect", "ompl"])
@pytest.mark.parametrize("seed", range(3))
def test_a_jar_stays_upright(planner, seed):
    space, ends = over_a_wall()
    path = space.plan(*ends, seed=seed, budget=2000, upright=UPRIGHT, planner=planner)
    positions = space.timed(path, upright=UPRIGHT).positions
    assert (path[[0, -1]] == ends).all()
    assert worst_tilt(space.state, positions) <= 0.1501
    assert_free(space, path)


def test_a_tilt_is_a_hit_only_where_it_is_asked_about():
    space, ends = over_a_wall()
    path = ends[[0, 0]]
    path[1, 5] -= 0.5
    assert space.certify(path) is None
    hit = space.certify(path, upright=UPRIGHT)
    assert (hit.first, hit.second) == ("jar", "jar")
    assert worst_tilt(space.state, hit.q[None]) >= 0.1499
    assert space.plan(ends[0], path[1], seed=0, budget=200, upright=UPRIGHT) is None


def test_improve_shortens_a_detour():
    space, ends = over_a_wall()
    raised = ends.copy()
    raised[:, 1], raised[:, 3] = -0.3, -0.6
    detour = np.array([ends[0], *raised, ends[1]])
    assert space.certify(detour) is None
    better = space.improve(detour, seed=0, budget=500)
    assert (better[[0, -1]] == ends).all()
    assert length(better) < 0.7 * length(detour)
    assert np.array_equal(better, space.improve(detour, seed=0, budget=500))
    assert_free(space, better)


@pytest.mark.parametrize("planner", ["rrt-connect", "ompl"])
def test_only_goals_that_are_free_and_within_limits_are_used(planner):
    space, (start, goal) = over_a_wall()
    blocked, beyond = (start + goal) / 2, start + 7 * (np.arange(8) == 6)
    assert (space.plan(start, [blocked, beyond, goal], seed=0, budget=2000, planner=planner)[-1] == goal).all()
    for first, goals in ((start, [blocked]), (start, [blocked, beyond]), (blocked, [goal]), (start, np.empty((0, 8)))):
        assert space.plan(first, goals, seed=0, budget=2000, planner=planner) is None


def test_the_nearest_straight_edge_comes_first():
    space, (start, goal) = over_a_wall()
    near, nearer = start + 0.3 * (np.arange(8) == 6), start - 0.2 * (np.arange(8) == 6)
    assert np.array_equal(space.plan(start, [goal, near, nearer], seed=0, budget=0), [start, nearer])
    assert space.plan(start, [goal], seed=0, budget=0) is None
    assert np.array_equal(space.plan(start, [start], seed=0, budget=9), [start, start])


@pytest.mark.parametrize("joints", [BASE, BASE[::-1]])
def test_a_continuous_joint_goes_the_short_way(joints):
    workspace, state = world(cart(Sphere(0.1)), [])
    path = workspace.space(state, joints, margin=0).plan([0, 0, 3.1], [0, 0, -3.1], seed=0, budget=100)
    assert path[:, 2] == pytest.approx([3.1, 2 * np.pi - 3.1])


def flat(door_at, turn=0.0, width=0.91):
    """Two rooms, parted by a wall with one doorway."""
    sides = [Geom(Box((0.12, 20, 2)), translation((0, door_at + side * (10 + width / 2), 1))) for side in (-1, 1)]
    door = thing(
        "door", [Geom(Box((0.04, width, 2)), translation((0, door_at, 1)))], pose(rpy=(0, 0, turn)), movable=True
    )
    return world(spot(), [thing("wall", sides, pose(rpy=(0, 0, turn))), door])


def standing(state, *places):
    q = np.tile(state.q, (len(places), 1))
    q[:, :3] = places
    return q


@pytest.mark.parametrize("seed", range(12))
def test_spot_walks_forwards_through_a_doorway_unless_the_door_is_shut(seed):
    rng = np.random.default_rng(seed)
    workspace, state = flat(rng.uniform(-3.5, 3.5), rng.uniform(-0.3, 0.3) * (seed % 2))
    ends = standing(state, rng.uniform((-4.5, -4, -9), (-2.5, 4, 9)), rng.uniform((2.5, -4, -9), (4.5, 4, 9)))
    assert workspace.space(state, BASE, margin=0.02).plan(*ends, seed=0, budget=2000) is None
    space = workspace.space(state, BASE, margin=0.02, without=["door"])
    path = space.plan(*ends, seed=0, budget=2000)
    assert (path[0] == ends[0]).all()
    assert np.exp(1j * path[-1]) == pytest.approx(np.exp(1j * ends[1]))
    dense = densify(space.timed(path).positions, 0.02)
    steps = np.diff(dense[:, :2], axis=0)
    forwards = steps[:, 0] @ np.cos(dense[1:, 2]) + steps[:, 1] @ np.sin(dense[1:, 2])
    assert forwards > 0.85 * length(dense[:, :2])
    assert space.clearance(dense).min() > 0.05
    assert len(path) < 15
    if seed < 2:
        oracle = Oracle(state, BASE)
        assert all(gap > 0.02 for q in dense[::8] for pair, gap in oracle.distances(q).items() if "wall" in pair)


def test_spot_backs_out_of_a_dead_end_and_picks_the_goal_that_it_can_reach():
    sides = [Geom(Box((3, 0.1, 1)), translation((0, y, 0.5))) for y in (-0.4, 0.4)]
    pen = [Geom(Box(size), translation((*at, 0.5))) for size, at in [((2, 0.1, 1), (4, 3)), ((0.1, 2, 1), (3, 4))]]
    things = [
        thing("alley", [*sides, Geom(Box((0.1, 0.9, 1)), translation((1.5, 0, 0.5)))], (0, 0, 0)),
        thing("pen", pen, (0, 0, 0)),
    ]
    workspace, state = world(spot(), things)
    start, *goals = standing(state, (0.5, 0.02, 0), (4, 4, 0), (4, -4, 2))
    space = workspace.space(state, BASE, margin=0.01)
    path = space.plan(start, goals, seed=0, budget=2000)
    assert path[-1, :2] == pytest.approx([4, -4])
    assert space.certify(path) is None
