"""Physics decides what is held, and what opens."""

from dataclasses import replace

import numpy as np
import pytest
import trimesh

from drivers.sim.world import World
from planner.model.facts import Fact
from planner.model.physics import Lock, Physics
from planner.model.pose import translation
from planner.model.scene import ObjectJoint, SceneObject, Surface, Travel
from planner.model.shapes import Box, Cylinder, Geom, Mesh, Sphere
from planner.model.state import Placement
from tests.sim.bench import at, bench, block, down, grip, move, take

JAR = SceneObject("jar", (Geom(Cylinder(0.032, 0.14), hollow=(0.003, 0.05)),))
SCREW = ObjectJoint(Travel.SCREW, (0, 0, 1), 2.0, pitch=0.001, lets_go_at=1.7, friction=0.1)
LID = SceneObject("lid", (Geom(Cylinder(0.034, 0.03)),), movable=True, joint=SCREW, mass=0.03)
BALL = SceneObject("ball", (Geom(Sphere(0.01)),), movable=True, mass=0.02)


def where(world, name):
    return world.state().pose(name)[:3, 3]


def test_a_grasp_of_air_holds_nothing():
    world = World(bench((block("box"), at(0.5, 0, 0.02))))
    assert take(world, 0.5, 0, 0.065) is None
    move(world, down(0.5, 0, 0.2))
    assert where(world, "box") == pytest.approx([0.5, 0, 0.02], abs=0.001)


def test_fingers_that_press_on_top_of_a_thing_do_not_hold_it():
    world = World(bench((block("slab", (0.2, 0.2, 0.04)), at(0.5, 0, 0.02))))
    move(world, down(0.5, 0, 0.1))
    move(world, down(0.5, 0, 0.055), stiffness=800)
    assert grip(world, True) is None


def test_a_grasped_thing_is_carried_and_falls_when_let_go():
    world = World(bench((block("box"), at(0.5, 0.01, 0.02))))
    assert take(world, 0.5, 0, 0.03) == "box"
    move(world, down(0.4, 0.2, 0.08))
    assert world.truth(Fact("holding", ("box",)))
    assert where(world, "box") == pytest.approx([0.4, 0.2, 0.07], abs=0.002)
    grip(world, False)
    world.advance(0.5)
    assert world.true_facts() == {Fact("on", ("box", "table"))}
    assert world.state().placements["box"].parent == "table"


def test_stop_leaves_closing_fingers_where_they_are_and_keeps_a_grip():
    world = World(bench((block("box", (0.04, 0.02, 0.04)), at(0.5, 0, 0.02))))
    move(world, down(0.5, 0, 0.03))
    world.hands["arm"].grip(True)
    world.advance(0.12)
    world.stop()
    world.advance(1)
    assert world.q[-1] > 0.02
    assert world.hands["arm"].held is None
    grip(world, True)
    world.stop()
    world.advance(1)
    assert world.hands["arm"].held == "box"


@pytest.mark.parametrize(("height", "held"), [(0.055, "box"), (0.07, None)])
def test_a_bare_flange_takes_only_what_is_within_two_centimetres(height, held):
    world = World(bench((block("box"), at(0.5, 0, 0.02)), gripper=False))
    assert take(world, 0.5, 0, height) == held


def test_a_world_may_start_with_something_in_the_hand():
    world = World(bench((block("box"), Placement("arm", np.eye(4)))))
    move(world, down(0.4, 0.2, 0.2))
    assert where(world, "box") == pytest.approx([0.4, 0.2, 0.2], abs=0.001)


@pytest.mark.parametrize(("turn", "off"), [(0.0, False), (1.5, False), (1.9, True)])
def test_a_lid_comes_off_only_once_turned_past_its_threshold(turn, off):
    world = World(bench((JAR, at(0.5, 0, 0.07)), (LID, at(0, 0, 0.085, "jar", 0.0))))
    assert take(world, 0.5, 0, 0.165) == "lid"
    move(world, down(0.5, 0, 0.166, turn), 2, stiffness=1000)
    move(world, down(0.5, 0, 0.2, turn), stiffness=1000)
    assert where(world, "lid")[2] == pytest.approx(0.19 if off else 0.156, abs=0.003)
    assert world.truth(Fact("holding", ("lid",))) == off
    assert world.bodies.joints() == ({} if off else {"lid": pytest.approx(turn, abs=0.01)})
    assert world.forces["arm"][2] == pytest.approx(0 if off else -33, abs=3)


@pytest.mark.parametrize("unlocked", [True, False])
def test_a_drawer_opens_with_what_is_in_it_unless_it_is_locked(unlocked):
    geoms = (Geom(Box((0.2, 0.2, 0.01))), Geom(Box((0.02, 0.02, 0.05)), translation((-0.09, 0, 0.03))))
    slide = ObjectJoint(Travel.SLIDE, (-1, 0, 0), 0.1, friction=4)
    drawer = SceneObject("drawer", geoms, joint=slide, mass=1, surface=Surface(translation((0, 0, 0.005)), (0.2, 0.2)))
    lock = Physics(facts={Fact("unlocked", ("drawer",)): Lock("drawer", False)})
    things = (drawer, at(0.6, 0, 0.02, joint=0.0)), (block("box"), at(0.05, 0, 0.025, "drawer"))
    world = World(bench(*things, init="(unlocked drawer)" * unlocked, physics=lock))
    assert take(world, 0.51, 0, 0.07) == "drawer"
    move(world, down(0.41, 0, 0.07), 2, stiffness=800)
    assert world.truth(Fact("open", ("drawer",))) == unlocked
    assert world.bodies.joints()["drawer"] == pytest.approx(0.095 * unlocked, abs=0.003)
    assert where(world, "box")[0] == pytest.approx(0.65 - 0.095 * unlocked, abs=0.003)
    assert world.state().riders("drawer") == ("box",)
    assert world.state().held_by("arm") is None


def test_a_ball_falls_into_a_hollow_cylinder():
    world = World(bench((JAR, at(0.5, 0.3, 0.07)), (BALL, at(0.51, 0.3, 0.16))))
    world.advance(1)
    assert where(world, "ball")[2] == pytest.approx(0.1, abs=0.002)


@pytest.mark.parametrize(
    ("outline", "sections", "floor"),
    [
        ([(0, 0), (0.1, 0), (0.1, 0.1), (0.09, 0.1), (0.09, 0.01), (0, 0.01)], 4, 0.01),
        ([(0, 0), (0.05, 0), (0.05, 0.1), (0.045, 0.1), (0.045, 0.02), (0, 0.02)], 24, 0.02),
        (
            [(0, 0), (0.03, 0), (0.08, 0.03), (0.1, 0.08), (0.095, 0.08), (0.076, 0.033), (0.03, 0.005), (0, 0.005)],
            24,
            0.005,
        ),
    ],
    ids=["bin", "cup", "bowl"],
)
def test_a_ball_falls_into_a_concave_mesh(outline, sections, floor):
    solid = trimesh.creation.revolve(outline, sections=sections)
    vessel = SceneObject("vessel", (Geom(Mesh(np.array(solid.vertices), np.array(solid.faces))),))
    world = World(bench((vessel, at(0.5, 0.4, 0)), (BALL, at(0.505, 0.403, 0.12))))
    world.advance(1)
    assert where(world, "ball") == pytest.approx([0.5, 0.4, floor + 0.01], abs=0.04)
    assert where(world, "ball")[2] == pytest.approx(floor + 0.01, abs=0.003)


def test_markers_stay_and_fixed_things_ride_on_their_parents():
    world = World(
        bench(
            (SceneObject("marker", movable=True), at(0, 0, 1)),
            (block("box"), at(0.5, 0, 0.05)),
            (block("tag", (0.01, 0.01, 0.01), movable=False), at(0, 0, 0.025, "box")),
            (block("camera", (0.01, 0.01, 0.01), movable=False), at(0.05, 0, 0, "arm")),
        )
    )
    move(world, down(0.4, 0.2, 0.2))
    seen = [world.bodies.pose(name)[:3, 3] for name in ("marker", "tag", "camera")]
    assert np.array(seen) == pytest.approx(np.array([(0, 0, 1), (0.5, 0, 0.045), (0.35, 0.2, 0.2)]), abs=0.001)


def test_objects_may_be_added_and_removed():
    project = bench((block("box"), at(0.5, 0, 0.02)))
    world, table = World(project), project.state.placements["table"]
    scene = {"table": project.scene["table"], "ball": BALL}
    world.arrange(replace(project.state, scene=scene, placements={"table": table, "ball": at(0.3, 0.3, 0.05)}))
    world.advance(0.5)
    assert set(world.bodies.poses()) == {"table", "ball"}
    assert where(world, "ball") == pytest.approx([0.3, 0.3, 0.01], abs=0.001)
