"""The anchor, fiducials and frames. The stand-in's own frames are turned and shifted from the scene's."""

import math

import numpy as np
import pytest

from drivers.interface import DriverError
from drivers.merge import merge
from planner.model.facts import Action
from planner.model.pose import separation
from tests.spot.bench import checks, idle, stream, until, watch

REACHING = {"arm_sh1": -0.9, "arm_el0": 1.8, "arm_wr0": -0.9, "arm_f1x": 0.0}


def base(project, q):
    return np.array(q)[project.robot.indices(project.robot.base.joints)]


@pytest.mark.parametrize("frame", ["vision", "odom"])
def test_a_90_degree_yaw_survives_the_driver(spot, connect, project, frame):
    spot.boot(joints={"base_x": -2.0, "base_y": 0.2, "base_yaw": math.pi / 2, "arm_wr1": 0.4}, yaw=math.pi / 2)
    driver = connect(frame=frame)
    measured = driver.measure()
    assert measured.q == pytest.approx(spot.status()["q"], abs=1e-3)  # the joints came shuffled, with one extra
    assert base(project, measured.q) == pytest.approx([-2.0, 0.2, math.pi / 2], abs=1e-3)

    moving = list(stream(driver, {"base_y": 0.3, "base_yaw": math.pi / 2 + 0.2}, 2.5))
    fastest = np.max([base(project, it.velocities) for it in moving], axis=0)
    assert fastest[1] > 0.1 and fastest[2] > 0.5
    until(lambda: driver.measure() and spot.status()["speed"] < 0.005)
    for q in (idle(driver, 0.3).q, spot.status()["q"]):  # past half a turn, with no jump
        assert base(project, q) == pytest.approx([-2.0, 0.5, math.pi + 0.2], abs=0.01)


def test_the_operators_anchor_outlasts_a_new_connection_but_not_a_reboot(spot, connect, project):
    spot.boot(blind=True)
    driver = connect()
    assert checks(driver)["Anchor"].passed is False
    with pytest.raises(DriverError, match="not anchored"):
        next(stream(driver, {"base_x": 0.2}, 1))
    driver.start_procedure("anchor-here")
    list(stream(driver, {"base_x": 0.2}, 1))
    driver.close()

    driver = connect()
    assert "By the operator" in checks(driver)["Anchor"].detail
    assert base(project, driver.measure().q) == pytest.approx(base(project, spot.status()["q"]), abs=0.005)

    spot.boot(blind=True, yaw=-1.0)
    watch(driver, lambda it: it.fault)
    driver.connect()
    assert "rebooted" in checks(driver)["Anchor"].detail
    with pytest.raises(DriverError, match="anchor is void"):
        next(stream(driver, {"base_x": 0.2}, 1))

    spot.set(blind=False)
    until(lambda: checks(driver)["Anchor"].detail == "By fiducial 1")
    assert base(project, driver.measure().q) == pytest.approx(base(project, project.state.q), abs=1e-3)


def test_a_wrong_anchor_is_found_out_by_the_fiducial(spot, connect):
    spot.boot(joints={"base_x": -2.0})
    driver = connect(anchor_here=True)
    until(lambda: "20 cm" in checks(driver)["Anchor"].detail)
    assert checks(driver)["Anchor"].passed is False
    driver.start_procedure("anchor-to-fiducial")
    assert checks(driver)["Anchor"].passed


def test_a_fiducial_moves_its_object_but_its_noise_and_old_sightings_do_not(spot, connect, project):
    driver = connect()
    first = watch(driver, lambda it: "door" in it.poses).poses["door"]
    assert separation(first, project.state.pose("door"))[0] < 0.005
    idle(driver, 0.5)
    assert np.array_equal(watch(driver, lambda it: "door" in it.poses).poses["door"], first)

    spot.turn(name="door", value=0.3)
    watch(driver, lambda it: merge(project.state, it).placements["door"].joint == pytest.approx(0.3, abs=0.005))
    spot.set(blind=True)
    assert idle(driver, 1.2).poses == {}


@pytest.mark.parametrize(("yaw", "wall"), [(math.pi / 2, (-2.0, 2.0)), (math.pi, (-4.0, 0.0))])
def test_a_press_is_felt_along_the_walls_normal_whichever_way_the_robot_faces(spot, connect, project, yaw, wall):
    robot, q, ahead = project.robot, project.state.q.copy(), np.array([math.cos(yaw), math.sin(yaw)])
    q[robot.indices([*robot.base.joints, *REACHING])] = 0, 0, 0, *REACHING.values()
    x, y = wall - ahead * (robot.tool_pose("arm", q)[0, 3] + 0.04)
    spot.boot(joints=REACHING | {"base_x": x, "base_y": y, "base_yaw": yaw})
    driver = connect()
    driver.policy_started(Action("erase"))
    assert np.linalg.norm(driver.measure().hands["arm"].force) < 0.5  # the estimate's bias is gone
    forward = {"base_x": 0.05 * ahead[0], "base_y": 0.05 * ahead[1], "arm_sh0": 0.0}
    list(stream(driver, forward, 1.5, {"arm": 800.0}))
    force = idle(driver, 0.7).hands["arm"].force
    assert -20 < force[:2] @ ahead < -8
    assert np.linalg.norm(force[:2] - ahead * (force[:2] @ ahead)) < 2
