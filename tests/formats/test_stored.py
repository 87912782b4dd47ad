"""A project that a user stored opens whole, and means the same, in every later release.

If one of these fails, change the reader: the files under stored/ never change.
"""

import math
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

from planner.formats.project import copy_project, load_project
from planner.formats.save import save_project
from planner.model.facts import Fact
from planner.model.observers import FromDriver, FromFunction, FromOperator
from planner.model.pddl import Atom
from planner.model.physics import Amount, Lock, Mishap, Transfer
from planner.model.pose import pose
from planner.model.robot import Arm, Base, Gripper
from planner.model.scene import ObjectJoint, Travel
from planner.model.shapes import Box, Capsule, Cylinder, Sphere
from planner.model.skill import Beside, Grasping, Policy, PolicyKind, Resting, Sampled
from planner.model.spatial import Empty, Holding, Near, On, Travelled

FOLDER = Path(__file__).parent / "stored" / "v1"
TURNED = pose(rpy=(0, 0, 2 * math.atan2(0.6, 0.8)))


@pytest.fixture(scope="module")
def project():
    return load_project(FOLDER, trusted=True)


def rows(*values):
    return approx(np.array(values, float))


def test_settings(project):
    assert project.warnings == ()
    assert (project.description, project.margin) == ("Every key of version 1.", 0.02)
    assert (project.motion_planner, project.touch) == ("ompl:BITstar", {frozenset({"table", "trunk"})})
    own = {"port": 7, "rate": 0.001, "name": "7", "mode": "no", "safe": True, "arms": {"main": ["a", "b"]}}
    assert project.drivers == {"own": own}


def test_robot(project):
    robot, q = project.robot, project.state.q
    assert robot.base == Base(("base_x", "base_y", "base_yaw"), "trunk", (("hip",),))
    assert robot.arms == {"main": Arm("main", ("swing", "reach"), "tip", (0.2, 0.1), Gripper("grip", 0.04, 0, 0.08))}
    joints = {
        joint.name: (value, joint.lower, joint.upper, joint.velocity, joint.acceleration)
        for joint, value in zip(robot.variables, q, strict=True)
    }
    assert joints == {
        "base_x": (1, -3, 3, 0.4, 0.8),
        "base_y": (2, -2, 4, 0.4, 0.8),
        "base_yaw": (0.5, -math.inf, math.inf, 0.7, 0.9),
        "hip": (0.3, -math.inf, math.inf, 2, math.inf),
        "swing": (0.2, -3, 3, 1.5, 3),
        "reach": (0.1, 0, 0.5, 0.25, 0.75),
        "grip": (0.04, 0, 0.04, 0.1, math.inf),
    }
    trunk, post = robot.link_index["trunk"], robot.link_index["aux_post"]
    assert robot.link_poses(q)[post] == approx(pose((1, 2, 0.3), (0, 0, 0.5)) @ pose((0, 0.2, 0), (0, 0, 0.5)))
    assert robot.links[post].collisions[0].shape == Sphere(0.25)
    assert robot.links[trunk].collisions[0].corners.max() == approx(0.2)
    assert frozenset({"trunk", "palm"}) in robot.ignored_pairs


def test_objects_and_where_they_start(project):
    scene, state = project.scene, project.state
    assert list(scene) == ["table", "shelf", "jar", "spare", "block", "lid", "drawer", "door", "walls", "corner"]
    assert [name for name, thing in scene.items() if thing.movable] == ["jar", "spare", "block", "lid"]
    assert state.pose("jar/rim") == approx(pose((2.1, 0.2, 0.6))) and state.held_by("main") == "spare"
    assert state.pose("shelf") == approx(TURNED) and state.pose("lid") == approx(TURNED)
    assert [(scene[name].mass, scene[name].max_tilt) for name in ("spare", "block")] == [(0.4, 0.25), (0.2, None)]
    assert [(scene[name].joint, state.placements[name].joint) for name in ("lid", "drawer", "door")] == [
        (ObjectJoint(Travel.SCREW, (0, 0, 1), 9, 0.001, 8, 0.1), None),
        (ObjectJoint(Travel.SLIDE, (1, 0, 0), 0.2, 0, None, 0), 0.05),
        (ObjectJoint(Travel.HINGE, (0, 0, -1), 1.5, 0, None, 0), 0),
    ]
    for name, size, height in (("table", (0.6, 0.8), 0), ("shelf", (0.2, 0.1), 0.3)):
        assert scene[name].surface.size == approx(size)
        assert scene[name].surface.object_tform_surface == approx(pose((0, 0, height)))


def test_shapes(project):
    scene = project.scene
    assert [(geom.shape, geom.colour) for geom in scene["table"].visuals] == [
        (Box((0.6, 0.8, 0.04)), (1, 0, 0, 0.2)),
        (Sphere(0.05), (0, 1, 0, 1)),
        (Sphere(0.06), (0, 0, 1, 0.5)),
    ]
    assert len(scene["table"].geoms) == 1 and not scene["corner"].geoms
    assert scene["shelf"].geoms[0].shape == Capsule(0.02, 0.5)
    assert (scene["jar"].geoms[0].shape, scene["jar"].geoms[0].hollow) == (Cylinder(0.03, 0.1), (0.003, 0.05))
    far_corners = np.array([scene[name].bounds[1] for name in ("lid", "drawer", "door")])
    assert far_corners == rows([0.01, 0.02, 0.03], [1] * 3, [0.002] * 3)
    walls = np.array([[*geom.corners.min(0), *geom.corners.max(0)] for geom in scene["walls"].geoms])
    assert walls == rows([-1, 2.5, 0, 0, 3, 1.5], [0, 2, 0, 0.5, 2.5, 2], [-1, 2.5, 0, 0, 3, 2])


def test_grasps(project):
    listed, top, side, _ = project.scene["jar"].grasps
    assert listed.region.at(np.ones(6)) == approx(pose((0, 0, 0.04), (3, 0, 1))) and listed.thickness == 0.05
    assert top.region.at(np.zeros(6))[:3, 3] == approx([0, 0, 0.06])
    assert side.region.bounds[[2, 4]] == rows([0.01, 0.02], [0.3, 0.3])
    assert side.region.origin_tform_tool[:3, 3] == approx([-0.01, 0, 0])
    assert [grasp.thickness for grasp in project.scene["spare"].grasps] == approx([0.06] * 3)
    assert [grasp.thickness for grasp in project.scene["block"].grasps] == approx([0.04] * 6)


def test_predicates(project):
    assert project.spatial == {
        "empty": Empty(),
        "holding": Holding(),
        "on": On(0.01),
        "about": On(0.05),
        "open": Travelled(0.2, 0.9),
        "near": Near(1.5),
        "close": Near(0.5),
    }
    assert project.given == {"fragile"}
    assert project.observers == {
        **dict.fromkeys(("clean", "locked", "free"), FromDriver()),
        **dict.fromkeys(("wet", "seen"), FromOperator()),
        "cracked": FromFunction("lab.py:look"),
    }


def test_skills(project):
    pick, place, drop, walk, roam, pull, wipe, *_ = project.skills.values()
    starts = [skill.start for skill in (pick, place, drop, walk, roam, pull)]
    assert starts == [Grasping(), Resting(0.004), Resting(0.001), Beside(0.9), Beside(1.5), Sampled("lab.py:sample")]
    assert [
        (it.arm, it.tool, it.frame, it.moves, it.approach, it.retreat, it.lift, it.corridor, it.motion_planner)
        for it in (place, pull, wipe)
    ] == [
        ("?a", "?i", "?s", None, 0.08, 0.07, 0.06, 0.05, None),
        ("main", None, "?d", "?d", 0, 0, 0, 0.05, None),
        ("main", "?i/rim", "?s", None, 0, 0, 0, 0.09, "ompl"),
    ]
    assert pull.stance == rows([1, 1.2], [0.1, 0.1], [3, 3.3])
    assert wipe.start.regions[0].bounds == rows([-0.1, 0.1], [0, 0.2], [0.3, 0.3], [0, 0.4], [0, 0.5], [0, 0.6])
    assert wipe.end == rows([-0.03, 0.03], [-0.03, 0.03], [0, 0.1], *[[-0.3, 0.3]] * 3)
    assert (wipe.hold.object, wipe.hold.frame) == ("block", "world")
    assert wipe.hold.regions[0].at(np.zeros(6)) == approx(pose((0.5, 0, 1)))
    assert wipe.touch == (("?i", "?s"), ("hand", "?s")) and wipe.volume[0].shape == Box((0.3, 0.4, 0.2))


def test_paths(project):
    points = [point for name in ("pick", "place", "pull", "wipe", "push") for point in project.skills[name].path]
    assert [(it.time, it.travel, it.base, it.force, it.take, it.release, it.onto) for it in points] == [
        (0, None, None, None, "?i", None, None),
        (0, None, None, None, None, "?i", "?s"),
        (0, 0, (1, 0, 3), None, None, None, None),
        (2, 1, (1.2, 0, 3), (5, 0, 0), None, None, None),
        (0, None, None, None, "block", None, None),
        (1.5, None, None, (1, 2, -10), None, "block", "?s"),
        (0, 0, (1, 0, 0), None, None, None, None),
        (2, 1, (1.5, 0.25, 3), None, None, None, None),
    ]
    assert np.array([point.start_tform_tool for point in points[2:]]) == rows(
        pose((0.1, 0, 0)),
        TURNED,
        pose((0, 0, 0.1)),
        pose((0.25, 0.2, 0), (0.1, 0.2, 0.3)),
        pose(),
        pose((0.5, 0, 0)) @ TURNED,
    )


def test_policies(project):
    def policy(kind, stiffness=800, force_limit=40, rate=10, **settings):
        return Policy(PolicyKind(kind), stiffness, force_limit, rate=rate, **settings)

    assert {name: skill.policy for name, skill in project.skills.items()} == {
        **dict.fromkeys(("pick", "place", "walk", "roam"), policy("motion")),
        "drop": policy("native", source="let-go"),
        "pull": policy("playback"),
        "wipe": policy("force", 1200, 30, options={"gain": 2.5}),
        "push": policy("learned", source="push.onnx", rate=20, timeout=15),
        "stir": policy("external", source="lab.py:act"),
        "shake": policy("external", command=("python", "lab.py", "007")),
    }


def test_simulation(project):
    physics, wet = project.physics, Fact("wet", ("table",))
    assert physics.floor == -0.1 and physics.mishaps == (Mishap("cracked", 0.25, "fragile"),)
    assert [(it.object, it.size, it.cells, it.amount, it.capacity) for it in physics.quantities.values()] == [
        ("table", (0.2, 0.1), (4, 2), 0.5, 3),
        ("jar", (0.02, 0.02), (1, 1), 1, 1),
    ]
    dirt = physics.quantities["dirt"]
    assert dirt.object_tform_patch == approx(pose((0.1, 0, 0))) and dirt.colour == (0, 0, 1, 1)
    assert physics.transfers == (
        Transfer("dirt", "block", None, (5, 30), (wet,)),
        Transfer("dirt", "jar", "film", (0.1, math.inf), ()),
    )
    assert physics.facts == {
        Fact("clean", ("table",)): Amount("dirt", 0, 0.02),
        wet: Amount("film", 0.5, 1),
        Fact("locked", ("drawer",)): Lock("drawer", True),
        Fact("free", ("door",)): Lock("door", False),
    }


def test_pddl(project):
    domain, problem = project.domain, project.problem
    assert domain.supertypes(problem.objects["jar"]) == {"vessel", "item", "object"}
    assert domain.constants == {"table": ("support",)}
    assert domain.predicates["near"].parameters[0].types == ("support", "jointed")
    assert str(domain.derived["tidy"][0].body) == "(forall (?i - vessel) (on ?i table))"
    assert str(domain.actions["place"].precondition) == "(or (not (cracked ?i)) (not (= ?s table)))"
    whole, cracked = domain.actions["pick"].outcomes
    assert (whole.probability, cracked.probability, cracked.effects[1].condition) == (
        0.75,
        0.25,
        Atom("fragile", ("?i",)),
    )
    assert [domain.actions[name].outcomes[0].costs for name in ("walk", "roam")] == [(Atom("distance", ("?s",)),), (2,)]
    assert set(map(str, problem.init)) == {"(fragile jar)", "(wet table)"}
    assert str(problem.goal) == "(and (clean table) (tidy))"
    assert problem.minimize_cost and problem.values == {Fact("distance", ("table",)): 1.5}


def test_saving_it_unchanged_changes_no_byte(tmp_path):
    copy = load_project(copy_project(FOLDER, tmp_path / "copy"), trusted=True)
    save_project(copy, copy.state, copy.problem.init, copy.problem.goal)
    assert {path.name for path in copy.folder.iterdir()} == {path.name for path in FOLDER.iterdir()}
    assert all(file.read_bytes() == (FOLDER / file.relative_to(copy.folder)).read_bytes() for file in copy.files)
