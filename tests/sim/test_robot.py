"""The simulated robot follows, yields, feels and stops."""

import mujoco
import numpy as np
import pytest

from drivers.sim.world import World
from planner.model.pose import separation
from tests.sim.bench import at, bench, block, down, line, move, take


def tool(world):
    return world.project.robot.tool_pose("arm", world.q)


@pytest.mark.parametrize("stiffness", [{}, {"arm": 800}, {"arm": 150}])
def test_a_free_arm_follows_a_quick_motion_closely(stiffness):
    world = World(bench())
    path = line(world.project.robot, world.q, down(0.4, -0.4, 0.2), 1.2)
    world.follow(path, stiffness=stiffness)
    errors = []
    for _ in range(40):
        world.advance(0.04)
        errors.append(separation(tool(world), world.project.robot.tool_pose("arm", path.at(world.time)))[0])
    assert max(errors) < (0.003 if stiffness else 0.001)


def test_the_models_links_are_where_the_planner_puts_them():
    project, rng = bench(), np.random.default_rng(0)
    world, robot = World(project), project.robot
    for _ in range(5):
        q = np.array([rng.uniform(joint.lower, joint.upper) for joint in robot.variables])
        world.arrange(project.state.at(q))
        bodies = [world.model.body(f"link {link.name}").id for link in robot.links]
        assert world.bodies.world_tform_bodies(bodies) == pytest.approx(robot.link_poses(q), abs=1e-9)


@pytest.mark.parametrize("stiffness", [150, 800, 2000])
def test_a_yielding_arm_is_a_spring_of_the_stiffness_asked_for(stiffness):
    world = World(bench())
    move(world, down(0.5, 0, 0.019))
    move(world, down(0.5, 0, 0.019 - 0.02), stiffness=stiffness)
    world.advance(1)
    assert world.forces["arm"] == pytest.approx([0, 0, 0.02 * stiffness], abs=0.002 * stiffness)


def test_the_force_is_steady_while_a_held_thing_slides():
    world = World(bench((block("pad", mass=0.05), at(0.5, 0, 0.02))))
    take(world, 0.5, 0, 0.03)
    move(world, down(0.5, 0, 0.02), stiffness=1000)
    world.follow(line(world.project.robot, world.servo.target, down(0.5, -0.3, 0.02), 2), stiffness={"arm": 1000})
    pressed = []
    for _ in range(50):
        world.advance(0.04)
        pressed.append(world.forces["arm"][2])
    assert pressed == pytest.approx([9.5] * 50, abs=0.6)


def test_a_load_neither_sags_nor_is_felt():
    world = World(bench((block("weight", mass=2.0), at(0.5, 0, 0.02))))
    take(world, 0.5, 0, 0.03)
    move(world, down(0.5, 0, 0.2), stiffness=150)
    world.advance(2)
    assert tool(world)[2, 3] == pytest.approx(0.2, abs=0.002)
    assert world.forces["arm"] == pytest.approx([0, 0, 0], abs=0.1)


def test_a_stiff_arm_cannot_push_through_the_table_and_stop_unloads_it():
    world = World(bench())
    move(world, down(0.5, 0, -0.1), 2)
    assert tool(world)[2, 3] > 0.01
    assert 50 < world.forces["arm"][2] < 1000
    world.stop()
    world.advance(0.5)
    assert world.forces["arm"][2] < 25


def test_an_arm_that_starts_late_catches_up_on_the_way():
    world = World(bench())
    path = line(world.project.robot, world.q, down(0.4, -0.4, 0.2), 1.5)
    world.follow(path, start=-0.15)
    world.advance(0.6)
    assert world.q == pytest.approx(path.at(0.75), abs=0.002)


def test_stop_brings_a_fast_arm_to_rest_for_good():
    world = World(bench())
    world.follow(line(world.project.robot, world.q, down(0.4, -0.4, 0.2), 1))
    world.advance(0.5)
    before = tool(world)
    world.stop()
    world.advance(0.24)
    assert np.abs(world.velocities).max() < 0.02
    world.advance(2)
    assert separation(before, tool(world))[0] < 0.06


def test_the_same_calls_give_the_same_world_bit_for_bit():
    def run():
        world = World(bench((block("box"), at(0.5, 0.01, 0.02))))
        take(world, 0.5, 0, 0.03)
        move(world, down(0.4, 0.1, 0.02), stiffness=500)
        assert not world.data.warning[mujoco.mjtWarning.mjWARN_BADQACC].number
        return world.data.qpos.tobytes()

    assert run() == run()


def test_time_is_not_lost_in_waits_shorter_than_a_step():
    world = World(bench())
    for _ in range(100):
        world.advance(0.0013)
    assert world.time == pytest.approx(0.13, abs=0.003)
