import numpy as np
import pytest

from drivers.distance import distance_to
from drivers.interface import Hand, Measurement
from drivers.merge import merge
from planner.model.pose import pose, translation
from planner.model.shapes import CORNERS, Box, Capsule, Cylinder, Geom, Mesh, Sphere
from tests.drivers.bench import end, reach, rig


def measured(state, **fields):
    return Measurement(0.0, 0.0, state.q, np.zeros_like(state.q), **fields)


def over(xyz):
    return end(reach(rig().state, xyz))


def test_what_is_not_seen_rides_on_its_parent_and_noise_changes_nothing():
    state = rig().state
    poses = {"box": translation((0, 0.1, 0)) @ state.pose("box"), "block": state.pose("block") @ pose((1e-5, 0, 0))}
    merged = merge(state, measured(state, poses=poses))
    assert np.allclose(merged.pose("cap"), translation((0, 0.1, 0)) @ state.pose("cap"))
    assert merged.placements["box"].parent == "table" and merged.placements["block"] is state.placements["block"]


def test_a_sighting_that_is_not_a_number_is_ignored():
    state = rig().state
    nonsense = measured(state, poses={"block": np.full((4, 4), np.nan)}, joints={"drawer": np.nan})
    assert merge(state, nonsense).placements is state.placements


def test_an_object_seen_in_a_drawer_moves_with_it():
    state = rig().state
    merged = merge(state, measured(state, poses={"block": translation((0.9, -0.8, 0.15))}, joints={"drawer": 0.1}))
    assert merged.placements["block"].parent == "drawer"
    assert merged.turned("drawer", 0.0).pose("block")[:3, 3] == pytest.approx((1.0, -0.8, 0.15))


@pytest.mark.parametrize(("name", "value"), [("drawer", 0.12), ("cap", 1.2)])
def test_a_pose_alone_gives_a_joints_value(name, value):
    state = rig().state
    merged = merge(state, measured(state, poses={name: state.turned(name, value).pose(name)}))
    assert merged.placements[name].joint == pytest.approx(value)
    assert np.allclose(merged.shut_pose(name), state.shut_pose(name))


def test_a_cap_is_held_only_once_it_is_off_its_joint_and_can_be_seen_back_on():
    state = over((0.55, 0.5, 0.13))
    state = merge(
        state, measured(state, poses={"box": translation((0.55, 0.5, 0.05)), "block": translation((1, 1, 1))})
    )
    shut = {"left": Hand(holding=True)}
    turning = merge(state, measured(state, hands=shut, joints={"cap": 1.0}))
    assert turning.held_by("left") is None
    off = merge(turning, measured(state, hands=shut, poses={"cap": state.turned("cap", 1.9).pose("cap")}))
    assert off.held_by("left") == "cap" and off.placements["cap"].joint is None
    back = merge(off, measured(state, poses={"cap": state.pose("cap")}, joints={"cap": 0.0}))
    assert (back.placements["cap"].parent, back.placements["cap"].joint) == ("box", 0.0)


def test_the_fingers_decide_what_is_held_and_not_knowing_changes_nothing():
    state = over((0.55, 0.5, 0.07))
    held = merge(state, measured(state, hands={"left": Hand(holding=True), "right": Hand(holding=True)}))
    assert (held.held_by("left"), held.held_by("right")) == ("block", None)
    for hand, parent in ((Hand(), "left"), (Hand(holding=False, busy=True), "left"), (Hand(holding=False), "table")):
        assert merge(held, measured(state, hands={"left": hand})).placements["block"].parent == parent
    assert merge(held, measured(state, poses={"block": translation((0.9, 0.5, 0.04))})).held_by("left") is None


@pytest.mark.parametrize(
    "shape", [Box((2, 2, 2)), Sphere(1), Cylinder(1, 2), Capsule(0.5, 1), Mesh(CORNERS, np.zeros((0, 3), int))]
)
def test_distance_to_each_shape(shape):
    geoms = [Geom(shape, pose((5, 0, 0), (0, np.pi / 2, 0)))]
    assert distance_to(geoms, np.array([5.9, 0, 0])) == 0
    assert distance_to(geoms, np.array([6.5, 0, 0])) == pytest.approx(0.5)
