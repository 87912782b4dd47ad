"""The gliding base, its legs, and its own door opener."""

from dataclasses import replace

import numpy as np
import pytest

from drivers.interface import DriverError, Progress
from drivers.playhead import eased
from drivers.sim import SimDriver
from drivers.sim.faults import SetFact
from planner.formats.pddl import parse_goal
from planner.formats.project import load_project
from planner.model.facts import Fact
from planner.model.request import PlanRequest
from planner.search import Planner
from tests.sim.bench import at


@pytest.fixture(scope="module")
def office():
    return load_project("spot-erase")


def at_the_door(office, angle=0.0):
    """A simulator whose robot stands where the planner would start the push, and that step."""
    state, goal = office.state.turned("door", angle), parse_goal("(open door)", office.domain, office.problem)
    request = PlanRequest(state, office.problem.init | office.spatial_facts(state), goal=goal)
    step = Planner(office).plan(request).plan.steps[-1]
    return SimDriver(replace(office, state=step.policy[0].start)), step


def push(driver, step):
    """How it ends, and the most newtons on the hand."""
    driver.start_native("push-door", step, {})
    most = 0.0
    while driver.native_status().progress is Progress.RUNNING and driver.now() < 40:
        driver.wait(driver.period)
        most = max(most, np.linalg.norm(driver.measure().hands["arm"].force))
    return driver.native_status(), most


def walk(robot, q, by, seconds):
    goal = q.copy()
    goal[robot.indices(robot.base.joints)] += by
    return eased(robot.base.joints, q, goal, seconds)


@pytest.mark.parametrize("angle", [0.0, 0.4, 1.1])
def test_the_door_is_pushed_open_by_contact_and_walked_through(office, angle):
    driver, step = at_the_door(office, angle)
    status, most = push(driver, step)
    assert status.progress is Progress.DONE
    assert driver.truth(Fact("open", ("door",)))
    assert 3 < most < office.skills["open-door"].policy.force_limit
    assert driver.measure().q[:3] == pytest.approx(step.policy[-1].trajectory.positions[-1, :3], abs=0.02)


def test_a_locked_door_stays_shut_and_the_push_stalls(office):
    driver, step = at_the_door(office)
    driver.inject(SetFact(Fact("unlocked", ("door",)), False))
    status, most = push(driver, step)
    assert status.progress is Progress.FAILED
    assert "'door' does not give" in status.reason
    assert driver.measure().joints["door"] < 0.002
    assert 30 < most < office.skills["open-door"].policy.force_limit


def test_the_walk_fails_where_something_stands_in_the_way(office):
    driver, step = at_the_door(office)
    driver.rearrange(replace(office, state=driver.true_state().placed("cabinet", at(1.3, -0.2, 0.345))))
    assert "is blocked" in push(driver, step)[0].reason


def test_stop_ends_the_push(office):
    driver, step = at_the_door(office)
    driver.start_native("push-door", step, {})
    driver.wait(4)
    driver.stop()
    driver.wait(0.4)
    q = driver.measure().q
    driver.wait(2)
    assert driver.measure().q == pytest.approx(q, abs=1e-3)
    assert driver.native_status().progress is Progress.FAILED
    assert not driver.truth(Fact("open", ("door",)))


def test_a_step_that_moves_no_hinge_is_refused(office):
    driver, step = at_the_door(office)
    with pytest.raises(DriverError, match="hinged object"):
        driver.start_native("push-door", replace(step, action=step.action._replace(args=("drawer",))), {})


def test_the_legs_trot_above_the_floor_and_end_as_they_began(office):
    world, robot = SimDriver(office).world, office.robot
    path = walk(robot, world.q, (0.8, -0.5, 0.5), 3)
    world.follow(path)
    heights = []
    for _ in range(90):
        world.advance(0.04)
        feet = robot.link_poses(world.q)[[robot.link_index[name] for name in ("fl_lleg", "hr_lleg", "fr_lleg")]]
        heights.append((feet @ (0, 0, -0.3365, 1))[:, 2] - 0.036)
    heights = np.array(heights)
    assert heights.min() > -0.01
    assert (heights.max(0) > 0.04).all()
    assert np.corrcoef(heights.T)[0, 1] > 0.8 > 0 > np.corrcoef(heights.T)[0, 2]
    assert world.q == pytest.approx(path.positions[-1], abs=1e-4)


def test_a_wall_stops_the_base(office):
    world = SimDriver(office).world
    world.follow(walk(office.robot, world.q, (3, 0, 0), 5))
    world.advance(6)
    fingertips = office.robot.tool_pose("arm", world.q)[0, 3] + 0.02
    assert fingertips == pytest.approx(-0.1, abs=0.02)
