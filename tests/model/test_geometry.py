import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation, Slerp

from planner.formats.project import load_project
from planner.model import pose as poses
from planner.model.facts import Fact
from planner.model.jitter import jittered
from planner.model.region import Region

angles = st.tuples(*[st.sampled_from([0, np.pi / 2, -np.pi / 2, np.pi]) | st.floats(-3.1, 3.1)] * 3)
quick = settings(derandomize=True, deadline=None)


@quick
@given(angles)
def test_every_form_of_a_rotation_agrees_with_scipy(rpy):
    matrix, rotation = poses.pose((1, 2, 3), rpy), Rotation.from_euler("xyz", rpy)
    np.testing.assert_allclose(matrix[:3, :3], rotation.as_matrix(), atol=1e-12)
    assert abs(poses.quat_xyzw_of(matrix) @ rotation.as_quat()) == pytest.approx(1)
    for again in (
        poses.pose((1, 2, 3), poses.rpy_of(matrix)),
        poses.from_quat_xyzw((1, 2, 3), rotation.as_quat()),
        poses.from_rotation_vector((1, 2, 3), poses.rotation_vector_of(matrix)),
        poses.invert(np.linalg.inv(matrix)),
    ):
        np.testing.assert_allclose(again, matrix, atol=1e-6)
    assert poses.separation(poses.IDENTITY, matrix) == pytest.approx((14**0.5, rotation.magnitude()), abs=1e-6)


def test_interpolation_is_a_line_and_a_slerp():
    ends, fractions = Rotation.random(2, rng=1), np.linspace(0, 1, 5)
    first, second = poses.from_quat_xyzw([(0, 0, 0), (4, 0, 8)], ends.as_quat())
    between = poses.interpolate(first, second, fractions)
    np.testing.assert_allclose(between[:, :3, :3], Slerp([0, 1], ends)(fractions).as_matrix(), atol=1e-9)
    np.testing.assert_allclose(between[:, :3, 3], np.outer(fractions, (4, 0, 8)), atol=1e-9)


@quick
@given(angles, st.integers(0, 1000))
def test_a_region_contains_its_samples_and_measures_what_is_outside(rpy, seed):
    bounds = np.array([[-0.1, 0.2], [0, 0], [0, 0.1], [-0.3, 0.3], [0, 2.0], [2.5, 4.0]])
    region = Region(poses.pose((1, 0, 0), rpy), bounds, poses.pose((0, 0, 0.2), rpy[::-1]))
    fractions = np.random.default_rng(seed).random(6)
    assert region.distance(region.at(fractions)) == pytest.approx((0, 0), abs=1e-6)
    aside = Region(region.frame_tform_origin @ poses.translation((0, 0.05, 0)), bounds, region.origin_tform_tool)
    assert region.distance(aside.at(fractions)) == pytest.approx((0.05, 0), abs=1e-6)


def test_spatial_facts_follow_the_scene_graph():
    project = load_project("spot-erase")
    state, on_drawer = project.state.turned("drawer", 0.22), Fact("on", ("eraser", "drawer"))
    assert {on_drawer, Fact("open", ("drawer",)), Fact("shut", ("door",)), Fact("empty")} <= project.spatial_facts(
        state
    )
    assert poses.separation(state.pose("eraser"), project.state.pose("eraser"))[0] == pytest.approx(0.22)
    held = project.spatial_facts(state.attached("eraser", "arm"))
    assert Fact("holding", ("eraser",)) in held
    assert not held & {on_drawer, Fact("empty")}


def test_jitter_is_bounded_seeded_and_keeps_objects_apart():
    state = load_project("clutter").state
    cans = [name for name, thing in state.scene.items() if thing.movable]
    before, after, again = (
        np.array([each.pose(name)[:3, 3] for name in cans])
        for each in (state, jittered(state, 0.03, 5), jittered(state, 0.03, 5))
    )
    assert np.array_equal(after, again)
    assert 0.02 < np.abs(after - before).max() <= 0.03
    assert np.linalg.norm(after[:, None] - after, axis=-1)[np.triu_indices(len(cans), 1)].min() > 0.06
