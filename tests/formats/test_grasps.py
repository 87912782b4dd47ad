import math

import numpy as np
import pytest

from planner.model.grasps import Jaws, jaws_of, side_grasps, top_grasps
from planner.model.pose import apply, invert, pose
from planner.model.shapes import Box, Cylinder, Geom
from tests.formats.samples import load

JAWS = Jaws(width=0.08, reach=0.01)
CAN = Geom(Cylinder(0.03, 0.12), pose((0.1, 0, 0.06)))


def tools(grasp):
    return grasp.region.at(np.random.default_rng(0).random((50, 6)))


def test_the_jaws_are_measured_from_the_robot(tmp_path):
    jaws = jaws_of(load(tmp_path).robot)
    assert (jaws.width, jaws.reach) == pytest.approx((0.08, 0.01))


@pytest.mark.parametrize("seed", range(30))
def test_every_grasp_of_a_box_is_square_to_it_and_fits_between_the_fingers(seed):
    rng = np.random.default_rng(seed)
    turn = pose(rpy=(0, 0, rng.uniform(-3, 3))) @ pose(rpy=rng.integers(4, size=3) * math.pi / 2)
    box = Geom(Box(tuple(rng.uniform(0.02, 0.12, 3))), pose(rng.normal(size=3)) @ turn)
    level = np.array(box.shape.size)[np.abs(turn[2, :3]) < 0.5]
    tops, sides = top_grasps(box, JAWS), side_grasps(box, JAWS)
    assert 2 * len(tops) == len(sides) == 4 * (level < 0.078).sum()
    for grasp in tops + sides:
        for tool in tools(grasp):
            low, high = (extreme(apply(invert(tool), box.corners), 0) for extreme in (np.min, np.max))
            assert (low[1], high[1]) == pytest.approx((-grasp.thickness / 2, grasp.thickness / 2))
            assert low[2] < JAWS.reach and low[0] < 0 < high[0]
            assert tool[2, 2] == pytest.approx(-1 if grasp in tops else 0)
            assert grasp in sides or high[2] > JAWS.reach


def test_side_grasps_circle_a_cylinder_and_tilt_downwards():
    for grasp in side_grasps(CAN, JAWS, height=(0.01, 0.01), pitch=(0.3, 0.6)):
        poses = tools(grasp)
        assert poses[:, :3, 3] == pytest.approx(np.tile([0.1, 0, 0.07], (50, 1)))
        assert poses[:, 2, 1] == pytest.approx(0) and grasp.thickness == 0.06
        assert (np.abs(np.arcsin(-poses[:, 2, 2]) - 0.45) <= 0.15).all()
        assert np.ptp(np.arctan2(poses[:, 1, 2], poses[:, 0, 2])) > 5


def test_a_bare_flange_stands_off_the_surface_whatever_its_width():
    assert not top_grasps(CAN, Jaws(0.05))
    [top] = top_grasps(CAN, Jaws(0.05), standoff=0.01)
    assert tools(top)[:, 2, 3] == pytest.approx(0.13)
    poses = tools(side_grasps(CAN, None)[0])
    assert poses[:, :2, 3] + 0.032 * poses[:, :2, 2] == pytest.approx(np.tile([0.1, 0], (50, 1)))
