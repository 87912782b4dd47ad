"""The 3D view alone: its shapes, its picking and its pixels."""

import os
import subprocess
import sys
from dataclasses import replace

import mujoco
import numpy as np
import pytest
import trimesh
from PySide6.QtCore import QPoint, QPointF
from PySide6.QtTest import QTest

from planner.formats.project import load_project
from planner.model.pose import pose, quat_xyzw_of
from planner.model.robot import Link, Robot
from planner.model.scene import WORLD, SceneObject
from planner.model.shapes import Box, Capsule, Cylinder, Geom, Mesh, Sphere
from planner.model.state import Placement, WorldState
from tasp_app.ui import picture
from tasp_app.ui.view3d.bodies import Bodies
from tasp_app.ui.view3d.camera import Camera
from tasp_app.ui.view3d.marks import vertices
from tasp_app.ui.view3d.tessellate import tessellate
from tasp_app.ui.view3d.viewport import Picture, Viewport
from tests.ui.hands import LEFT, differing, pixels, spin

CUBE = trimesh.creation.box((0.2, 0.2, 0.2))
MAGENTA = (1, 0, 1, 1)


@pytest.fixture
def viewport(qtbot):
    made = Viewport(picture.colours())
    qtbot.addWidget(made)
    made.resize(640, 400)
    made.show()
    return made


def drawn(viewport, shown):
    viewport.show_picture(shown, picture.colours())
    while not viewport.settled:
        spin(10)
    return pixels(viewport)


def framed(viewport, name):
    project = load_project(name)
    shown = Picture(project.state, project.physics.floor)
    viewport.show_picture(shown, picture.colours())
    viewport.frame_scene()
    return shown


def magentas(image):
    return int(((image[..., 0] > 150) & (image[..., 1] < 90) & (image[..., 2] > 150)).sum())


@pytest.mark.parametrize(
    ("geom", "volume"),
    [
        (Geom(Box((0.3, 0.2, 0.1))), 0.006),
        (Geom(Sphere(0.1)), 4 / 3 * np.pi * 1e-3),
        (Geom(Capsule(0.1, 0.2)), (4 / 3 + 2) * np.pi * 1e-3),
        (Geom(Cylinder(0.1, 0.2)), 2 * np.pi * 1e-3),
        (Geom(Cylinder(0.1, 0.2), hollow=(0.05, 0.1)), 1.75 * np.pi * 1e-3),
        (Geom(Mesh(np.array(CUBE.vertices), np.array(CUBE.faces)[:, ::-1])), 0.008),
    ],
)
def test_a_shape_is_closed_faces_outwards_and_has_its_volume(geom, volume):
    points, normals, faces = tessellate(replace(geom, body_tform_geom=pose((1, 2, 3), (0.3, 0.5, 0.7))))
    mesh = trimesh.Trimesh(points, faces)
    assert mesh.is_watertight
    assert mesh.volume == pytest.approx(volume, rel=0.04)
    assert ((normals[faces].sum(1) * mesh.face_normals).sum(1) > 0).all()


def test_a_ray_picks_what_mujoco_says_it_hits():
    rng, spec, scene, placements = np.random.default_rng(0), mujoco.MjSpec(), {}, {}
    for i in range(12):
        half, placed = rng.uniform(0.1, 0.3, 3), pose(rng.uniform(-0.8, 0.8, 3), rng.uniform(-3, 3, 3))
        shape = Box(tuple(2 * half)) if i % 2 else Cylinder(half[0], 2 * half[1])
        kind = mujoco.mjtGeom.mjGEOM_BOX if i % 2 else mujoco.mjtGeom.mjGEOM_CYLINDER
        spec.worldbody.add_geom(type=kind, size=half, pos=placed[:3, 3], quat=np.roll(quat_xyzw_of(placed), 1))
        scene[str(i)], placements[str(i)] = SceneObject(str(i), (Geom(shape),)), Placement(WORLD, placed)
    state = WorldState(Robot("none", (Link("root"),), ()), scene, np.zeros(0), placements)
    model, bodies, camera = spec.compile(), Bodies(state, 0), Camera(distance=4)
    mujoco.mj_forward(model, data := mujoco.MjData(model))
    poses, agreed, found = bodies.poses(state), [], np.zeros(1, np.int32)
    for x, y in rng.uniform((200, 100), (600, 400), (200, 2)):
        mujoco.mj_ray(model, data, camera.eye.copy(), camera.ray(x, y), None, 1, -1, found)
        hit = bodies.pick(poses, bodies.cuts(poses, camera.eye), camera.eye, camera.ray(x, y))
        agreed.append((int(hit.body) if hit else -1) == found[0])
    assert np.mean(agreed) > 0.97, "they may differ only at the rounded edges"


def test_zooming_keeps_the_point_under_the_mouse():
    camera = Camera(distance=3)
    point = camera.target + camera.world_tform_camera[:3, :2] @ (0.4, -0.2)
    pixel = camera.project(point[None])[0][0]
    assert np.allclose(camera.zoomed(0.5, *pixel).project(point[None])[0][0], pixel)


def test_none_one_fifty_thousand_and_no_samples_are_drawn_and_picked(viewport):
    shown, picked = framed(viewport, "wipe"), []
    viewport.point_picked.connect(picked.append)
    bare = drawn(viewport, shown)
    assert bare.shape[1] == 640 * viewport.devicePixelRatio()
    assert magentas(bare) == 0

    lone = np.array([[0.6, 0.4, 0.3]])
    x, y = viewport.camera.project(lone)[0][0].round().astype(int).tolist()
    one, scale = drawn(viewport, replace(shown, points=vertices(lone, MAGENTA, 8))), int(viewport.devicePixelRatio())
    assert 25 < magentas(one[scale * (y - 6) : scale * (y + 6), scale * (x - 6) : scale * (x + 6)]) / scale**2 < 70

    crowd = np.concatenate([np.random.default_rng(0).uniform((0.3, -0.7, 0), (0.8, -0.2, 0.3), (49_999, 3)), lone])
    assert magentas(drawn(viewport, replace(shown, points=vertices(crowd, MAGENTA, 3)))) > 5000
    QTest.mouseClick(viewport, LEFT, pos=QPoint(x + 2, y))
    assert picked == [49_999]
    assert differing(drawn(viewport, shown), bare) == 0


def test_drawing_and_picking_work_at_twice_the_scale():
    test = f"{__file__}::{test_none_one_fifty_thousand_and_no_samples_are_drawn_and_picked.__name__}"
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", test]
    done = subprocess.run(command, env=os.environ | {"QT_SCALE_FACTOR": "2"}, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def test_walls_never_hide_the_robot(viewport):
    shown = framed(viewport, "spot-erase")
    base = shown.state.robot.link_poses(shown.state.q)[shown.state.robot.link_index[shown.state.robot.base.link]]
    hidden = 0
    for azimuth in np.arange(8) * np.pi / 4:
        viewport.look(replace(viewport.camera, azimuth=azimuth, elevation=0.25))
        at = QPointF(*viewport.camera.project(base[None, :3, 3])[0][0])
        viewport.show_picture(replace(shown, cut_walls=False), picture.colours())
        hidden += viewport.body_at(at).body == "walls"
        red, _, blue = drawn(viewport, shown).transpose(2, 0, 1)
        assert viewport.body_at(at).body != "walls"
        assert ((red > 150) & (blue < 60)).sum() > 20, "its yellow shows"
    assert hidden >= 6


def test_nothing_is_drawn_again_until_something_changes(viewport):
    shown, frames = framed(viewport, "wipe"), []
    drawn(viewport, shown)
    viewport.drawn.connect(lambda: frames.append(1))
    drawn(viewport, replace(shown, state=shown.state.at(shown.state.q + 1e-6)))
    spin(100)
    assert not frames
    drawn(viewport, replace(shown, state=shown.state.at(shown.state.q + 0.01)))
    assert frames
