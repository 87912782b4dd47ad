import numpy as np
import pytest

from planner.model.pose import invert, pose, translation
from planner.model.robot import Joint, JointKind, Link, Robot
from planner.model.shapes import Box, Cylinder, Geom, Sphere
from tests.motion.oracle import FAR, Oracle
from tests.motion.worlds import (
    BASE,
    DOWN,
    as_mesh,
    densify,
    home,
    iiwas,
    random_configurations,
    random_robot,
    random_things,
    spot,
    thing,
    world,
)

TABLE = thing("table", Box((0.6, 1.0, 0.04)), (0.6, 0, -0.02))


@pytest.mark.parametrize("seed", range(6))
def test_certified_edges_are_free_by_mujoco_and_the_others_are_not(seed):
    rng = np.random.default_rng(seed)
    robot = random_robot(rng)
    joints, margin = tuple(robot.variable_index), 0.01 * (seed % 2)
    workspace, state = world(robot, random_things(rng, 6, size=0.15))
    space, oracle = workspace.space(state, joints, margin=margin), Oracle(state, joints, robot.ignored_pairs)
    q = random_configurations(rng, robot, 400)
    for edge in q[space.contacts(q).free][:16].reshape(-1, 2, len(joints)):
        if (hit := space.certify(edge)) is None:
            assert min(oracle.spare(row, margin) for row in densify(edge, 0.03)) > -1e-5
        else:
            assert oracle.distances(hit.q)[frozenset((hit.first, hit.second))] < margin + 1e-5


@pytest.mark.parametrize("seed", range(25))
def test_an_edge_certifies_just_below_its_least_clearance_and_not_just_above(seed):
    """The proof's bounds are tested where they matter: at a graze, which dense samples locate."""
    rng = np.random.default_rng(seed)
    robot = random_robot(rng)
    joints = tuple(robot.variable_index)
    workspace, state = world(robot, random_things(rng, 4, size=0.1))
    space = workspace.space(state, joints, margin=0)
    for edge in random_configurations(rng, robot, 30).reshape(15, 2, -1):
        dense = densify(edge, 0.002)
        if not space.contacts(dense[None]).free[0]:
            assert space.certify(edge) is not None
        elif (least := space.clearance(dense).min()) > 0.002:
            assert workspace.space(state, joints, margin=least + 2e-4).certify(edge) is not None
            hit = workspace.space(state, joints, margin=least - 0.001).certify(edge)
            assert hit is None or {hit.first, hit.second} <= set(robot.link_index)


@pytest.mark.parametrize("seed", range(10))
def test_grazes_between_two_moving_arms_are_found(seed):
    rng, robot = np.random.default_rng(seed), iiwas("left", "right")
    workspace, state = world(robot, [thing("rod", Cylinder(0.005, 0.4), (0, 0, 0.2), "left", movable=True)])
    joints = tuple(robot.variable_index)
    space = workspace.space(state, joints, margin=0)
    for edge in random_configurations(rng, robot, 8).reshape(4, 2, -1):
        if (least := space.clearance(densify(edge, 0.01)).min()) > 0.005:
            assert workspace.space(state, joints, margin=least + 2e-4).certify(edge) is not None
            assert workspace.space(state, joints, margin=least - 0.003).certify(edge) is None


@pytest.mark.parametrize("between_arms", [False, True])
def test_a_hit_at_the_very_end_of_a_curving_edge_is_found(between_arms):
    """No sample lies there, and no neighbouring piece covers it: only the bound on acceleration can find it."""
    rng, robot = np.random.default_rng(0), iiwas("left", "right")
    wall = thing("wall", Box((0.1, 4, 4)), (0.9, 0, 0))
    workspace, state = world(robot, [] if between_arms else [wall])
    joints = tuple(robot.variable_index) if between_arms else robot.arms["left"].joints
    without_right = frozenset(frozenset((a, b)) for a in robot.link_index for b in robot.link_index if "right" in b)
    touch, tried = frozenset() if between_arms else without_right, 0
    space = workspace.space(state, joints, margin=0, touch=touch)
    for start, end in random_configurations(rng, robot, 200, joints, state.q).reshape(100, 2, -1):
        dense = np.linspace(start, end, 32)
        clearance = space.clearance(dense)
        if (last := clearance.argmin()) > 8 and clearance[last] > 0:
            snug = workspace.space(state, joints, margin=clearance[last] + 1e-4, touch=touch)
            assert snug.certify(dense[[0, last]]) is not None
            tried += 1
    assert tried > 10


@pytest.mark.parametrize("depth", [5e-5, -5e-5])
def test_a_swing_that_ends_just_inside_another_moving_link_is_hit(depth):
    ball = Geom(Sphere(0.01), translation((1, 0, 0)))
    wall = Geom(Box((1, 4, 1)), translation((np.cos(1.2) - 0.51 + depth, 0, 0)))
    joints = (
        Joint("swing", JointKind.REVOLUTE, "root", "ball", np.eye(4)),
        Joint("lift", JointKind.PRISMATIC, "root", "wall", np.eye(4)),
    )
    links = Link("root"), Link("ball", (ball,)), Link("wall", (wall,))
    for order in (1, -1):
        robot = Robot("pendulum", (links[0], *links[1:][::order]), joints[::order], frozenset())
        workspace, state = world(robot, [])
        path = np.array([(0, 0), (1.2, 0.1)])[:, ::order]
        assert (workspace.space(state, ["swing", "lift"], margin=0).certify(path) is None) == (depth < 0)


def test_a_thin_wire_between_samples_is_hit_and_swept():
    robot = iiwas("left")
    path = np.tile(home(robot), (2, 1))
    path[:, 0] = -2.9, 2.9
    turned = [home(robot) + angle * (np.arange(8) == 0) for angle in (-1.234, 0.777)]
    wires = [
        thing(f"wire{i}", Sphere(1e-4), robot.tool_pose("left", q) @ translation((0, 0, -0.1)))
        for i, q in enumerate(turned)
    ]
    workspace, state = world(robot, [*wires, thing("far", Sphere(0.1), (2, 2, 2))])
    space = workspace.space(state, robot.arms["left"].joints, margin=0)
    assert space.contacts(path).free.all()
    assert space.certify(path).second.startswith("wire")
    assert space.sweep(path) == space.sweep(densify(path, 0.05)) == {"wire0", "wire1"}
    assert space.certify(path[:1]) is None


def carried_along(shape, height, tools, others=()):
    """A space and a path in which the tool, holding a shape by its top, visits these positions."""
    robot = iiwas("left")
    load = thing("load", shape, invert(DOWN) @ translation((0, 0, -height / 2 - 0.03)), "left", movable=True)
    workspace, state = world(robot, [TABLE, load, *others])
    poses = translation(np.add(tools, (0, 0, height + 0.03))) @ DOWN
    start = workspace.ik("left", poses[:1], state.q, seed=0, restarts=20)[0]
    path, solved = workspace.follow("left", poses[None], start)
    assert solved[0]
    return workspace.space(state, robot.arms["left"].joints, margin=0), path[0]


@pytest.mark.parametrize(
    ("gap", "height", "hit"), [(0.002, 0.001, None), (-0.0005, 0.001, "next"), (0.002, -0.0005, "table")]
)
def test_a_block_is_set_down_a_millimetre_up_and_two_from_its_neighbour(gap, height, hit):
    block = Box((0.07, 0.07, 0.07))
    neighbour = thing("next", block, (0.55, 0.07 + gap, 0.036), movable=True)
    space, path = carried_along(block, 0.07, np.linspace((0.55, 0, 0.1), (0.55, 0, height), 6), [neighbour])
    assert getattr(space.certify(path), "second", None) == hit
    assert (space.timed(path) is None) == bool(hit)


@pytest.mark.parametrize(("height", "free"), [(0.001, True), (-0.0002, False)])
def test_a_can_slides_level_just_above_a_table(height, free):
    space, path = carried_along(Cylinder(0.033, 0.12), 0.12, np.linspace((0.55, -0.2, height), (0.55, 0.2, height), 21))
    assert (space.certify(path) is None) == free


SHELF = [Geom(Box(size), translation(at)) for size, at in [
    ((0.4, 0.8, 0.02), (0, 0, 0)), ((0.4, 0.8, 0.02), (0, 0, 0.4)), ((0.02, 0.8, 0.4), (0.2, 0, 0.2)),
    ((0.4, 0.02, 0.4), (0, 0.4, 0.2)), ((0.4, 0.02, 0.4), (0, -0.4, 0.2)),
]]  # fmt: skip


@pytest.mark.parametrize("cuts", [0, 3])
def test_a_concave_mesh_is_as_exact_as_the_boxes_that_make_it(cuts):
    rng, robot = np.random.default_rng(0), iiwas("left")
    joints, where = robot.arms["left"].joints, pose((0.6, 0, 0.4), (0, 0.1, 0.2))
    q = random_configurations(rng, robot, 300, joints, home(robot))
    _, state = world(robot, [thing("shelf", SHELF, where)])
    oracle = Oracle(state, joints)
    expected = [min((gap for pair, gap in oracle.distances(row).items() if "shelf" in pair), default=FAR) for row in q]
    for _ in range(2):  # a large mesh comes from the disk the second time
        workspace, state = world(robot, [thing("shelf", as_mesh(SHELF, cuts), where)])
        space = workspace.space(state, joints, margin=0)
        found = space.contacts(q)
        assert found.objects[:, 0].tolist() == [gap < 0 for gap in expected]
        assert np.minimum(space.clearance(q), FAR)[found.free] == pytest.approx(
            np.array(expected)[found.free], abs=2e-4
        )


def test_links_made_of_meshes_match_links_made_of_boxes():
    rng = np.random.default_rng(3)
    model = random_robot(rng)
    boxes = {
        link.name: [Geom(Box((0.2, 0.05, 0.03)), g.body_tform_geom) for g in link.collisions] for link in model.links
    }
    things, joints, q = random_things(rng, 8), tuple(model.variable_index), random_configurations(rng, model, 100)
    verdicts = []
    for convert in (tuple, lambda geoms: (Geom(as_mesh(geoms, 1)),) if geoms else ()):
        links = tuple(Link(name, convert(geoms)) for name, geoms in boxes.items())
        workspace, state = world(Robot("r", links, model.joints, model.ignored_pairs), things)
        space = workspace.space(state, joints, margin=0.005)
        verdicts.append(([space.certify(q[i : i + 2]) is None for i in range(99)], space.contacts(q).objects.tolist()))
    assert verdicts[0] == verdicts[1]
    spheres, mesh = workspace.cover("link1"), links[1].collisions[0].shape
    points = np.einsum("fk,fkx->fx", rng.dirichlet(np.ones(3), len(mesh.faces)), mesh.vertices[mesh.faces])
    assert (np.linalg.norm(points[:, None] - spheres[:, :3], axis=-1) - spheres[:, 3]).min(1).max() < 1e-6


def test_a_held_concave_mesh_fits_over_a_peg():
    cup = [Geom(Box((0.01, 0.1, 0.1)), translation((x, 0, 0))) for x in (-0.03, 0.03)]
    for width, free in ((0.046, True), (0.054, False)):
        peg = thing("peg", Box((width, 0.05, 0.06)), (0.55, 0, 0.03))
        space, path = carried_along(as_mesh(cup), 0.1, np.linspace((0.55, 0, 0.1), (0.55, 0, 0.002), 6), [peg])
        assert (space.certify(path) is None) == free


def test_thousands_of_boxes_act_the_same_as_one_object_or_as_many():
    rng, robot = np.random.default_rng(0), spot()
    cells = [(*at, 0.5) for at in rng.uniform(-40, 40, (3000, 2))]
    cube, q = Box((0.1, 0.1, 1.0)), np.tile(home(robot), (300, 1))
    q[:, :3] = rng.uniform(-40, 40, (300, 3))
    one = [thing("map", [Geom(cube, translation(at)) for at in cells], (0, 0, 0))]
    many = [thing(f"cell{i}", cube, at) for i, at in enumerate(cells)]
    free = [w.space(s, BASE, margin=0.01).contacts(q).free for w, s in (world(robot, one), world(robot, many))]
    assert (free[0] == free[1]).all()
    assert 0.3 < free[0].mean() < 0.9
