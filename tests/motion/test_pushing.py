import numpy as np
import pytest

from planner.model.pose import translation
from planner.model.scene import ObjectJoint, Travel
from planner.model.shapes import Box, Geom, Sphere
from planner.model.state import Placement
from planner.motion import PushingSpace
from tests.motion.oracle import Oracle, ignored_pairs
from tests.motion.worlds import BASE, cart, iiwas, random_configurations, random_pose, thing, world

JOINTS = {
    "hinge": ObjectJoint(Travel.HINGE, (0, 0.6, 0.8), 3.0),
    "slide": ObjectJoint(Travel.SLIDE, (0.6, 0, 0.8), 0.8),
    "screw": ObjectJoint(Travel.SCREW, (0, 0, 1), 5.0, pitch=0.1),
}


@pytest.mark.parametrize("on", ["world", "left", "right"], ids=["standing", "in the moving hand", "in the other hand"])
@pytest.mark.parametrize("kind", JOINTS)
def test_a_proof_agrees_with_mujoco_on_the_robot_the_object_its_rider_and_the_scene(kind, on):
    rng, robot, joint = np.random.default_rng(0), iiwas("left", "right"), JOINTS[kind]
    joints, verdicts = robot.arms["left"].joints, []
    while min(verdicts.count(True), verdicts.count(False)) < 3:
        where = translation((0.3, 0.3, 0.7) if on == "world" else (0, 0, 0.15)) @ random_pose(rng, 0.2)
        things = [
            thing("mount", [], where, on, movable=on != "world"),
            thing("leaf", [Geom(Box((0.4, 0.01, 0.1)), translation((0.25, 0, 0)))], (0, 0, 0), "mount", joint=joint),
            thing("rider", Sphere(0.03), (0.4, 0.06, 0), "leaf", movable=True),
            thing("post", Box((0.01, 0.01, 2)), (*rng.uniform((0.2, -0.3), (0.9, 0.9)), 1)),
        ]
        workspace, state = world(robot, things)
        values = rng.uniform(0, joint.limit, 2)
        path = np.array([state.q, (state.q * 3 + random_configurations(rng, robot, 1, joints, state.q)[0]) / 4])
        state = state.turned("leaf", values[0])
        oracle = Oracle(state, joints, ignored_pairs(workspace), "leaf")

        def gaps(share, oracle=oracle, state=state, path=path, values=values):
            oracle.state = state.turned("leaf", np.interp(share, (0, 1), values))
            return oracle.distances(path[0] + share * (path[1] - path[0]))

        if min(*gaps(0).values(), *gaps(1).values()) < 0.002:
            continue
        hit = PushingSpace(workspace, state, joints, frozenset(), "leaf").certify(path, values)
        verdicts.append(hit is None)
        if hit is None:
            assert min(min(gaps(share).values()) for share in np.linspace(0, 1, 100)) > 0
        else:
            share = np.linalg.norm(hit.q - path[0]) / np.linalg.norm(path[1] - path[0])
            assert gaps(share)[frozenset((hit.first, hit.second))] < 1e-4


@pytest.mark.parametrize(("movable", "free"), [(False, True), (True, False)])
def test_a_drawer_may_rub_along_its_frame_but_not_shove_what_leans_on_it(movable, free):
    drawer = thing("drawer", Box((0.4, 0.4, 0.1)), (2, 0, 0), joint=ObjectJoint(Travel.SLIDE, (1, 0, 0), 0.3))
    workspace, state = world(cart(Sphere(0.1)), [drawer, thing("it", Box((0.2,) * 3), (2.3, 0, 0), movable=movable)])
    state = state.placed("drawer", Placement("world", translation((2, 0, 0)), 0.0))
    space, path, values = PushingSpace(workspace, state, BASE, frozenset(), "drawer"), np.zeros((2, 3)), [0, 0.3]
    assert space.sweep(path, values) == (set() if free else {"it"})
    assert (space.timed(path, values, np.ones(1)) is not None) == free
