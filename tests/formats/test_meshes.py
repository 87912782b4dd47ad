import numpy as np
import pytest
import trimesh

from planner.formats import limits
from planner.formats.urdf import read_robot
from tests.formats.samples import errors, load

CUP = "{cylinder: {radius: 0.03, length: 0.1}}"
DAE = """\
<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<asset><unit meter="{unit}"/><up_axis>Z_UP</up_axis></asset>
<library_effects><effect id="e"><profile_COMMON><technique sid="t"><phong>
  <diffuse>{diffuse}</diffuse></phong></technique></profile_COMMON></effect></library_effects>
<library_materials><material id="m"><instance_effect url="#e"/></material></library_materials>
<library_geometries><geometry id="g"><mesh>
  <source id="p"><float_array id="a" count="24">{points}</float_array><technique_common>
    <accessor source="#a" count="8" stride="3"><param name="X"/><param name="Y"/><param name="Z"/></accessor>
  </technique_common></source>
  <vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
  <triangles count="12" material="s"><input semantic="VERTEX" source="#v" offset="0"/><p>{faces}</p></triangles>
</mesh></geometry></library_geometries>
<library_nodes>{nodes}</library_nodes>
<library_visual_scenes><visual_scene id="scene"><node id="n"><scale>{scale} {scale} {scale}</scale>
  <instance_geometry url="#g"><bind_material><technique_common><instance_material symbol="s" target="#m"/>
  </technique_common></bind_material></instance_geometry>{extra}
</node></visual_scene></library_visual_scenes>
<scene><instance_visual_scene url="#scene"/></scene>
</COLLADA>
"""


def dae(side, unit=1, scale=1, diffuse="<color>1 0 0 1</color>", nodes="", extra=""):
    box = trimesh.creation.box((side,) * 3)
    points, faces = (" ".join(map(str, values.ravel())) for values in (box.vertices, box.faces))
    return DAE.format(**locals()).encode()


def exported(side, kind):
    data = trimesh.creation.box((side,) * 3).export(file_type=kind)
    return data.encode() if isinstance(data, str) else data


def robot_with(folder, name, data, scale="1 1 1"):
    (folder / name).write_bytes(data)
    geometry = f'<geometry><mesh filename="{name}" scale="{scale}"/></geometry>'
    link = f'<link name="a"><visual>{geometry}</visual><collision>{geometry}</collision></link>'
    (folder / "r.urdf").write_text(f'<robot name="r">{link}</robot>')
    return folder / "r.urdf"


BARE_OBJ = b"v " + exported(0.1, "obj").partition(b"\nv ")[2]
CUBES = {
    "inches.dae": (dae(0.1 / 0.0254, unit=0.0254), "1 1 1"),
    "node-scale.DAE": (dae(2, scale=0.05), "1 1 1"),
    "mirrored.dae": (dae(2, scale=-0.05), "1 1 1"),
    "lost-texture.dae": (dae(0.1, diffuse='<texture texture="gone" texcoord="uv"/>'), "1 1 1"),
    "millimetres.stl": (exported(100, "stl"), "0.001 0.001 0.001"),
    "one-factor.STL": (exported(100, "stl_ascii"), "0.001"),
    "mirrored.obj": (b"mtllib gone.mtl\nusemtl gone\n" + exported(0.1, "obj"), "1 -1 1"),
    "notepad.obj": (b"\xef\xbb\xbf" + BARE_OBJ.replace(b"\n", b"\r\n"), "1 1 1"),
    "indented.obj": (BARE_OBJ.replace(b"\nv ", b"\n  v ", 1), "1 1 1"),
    "tabs.obj": (BARE_OBJ.replace(b" ", b"\t"), "1 1 1"),
    "latin-1.obj": (b"# pi\xe8ce\n" + BARE_OBJ, "1 1 1"),
    "cube.ply": (exported(0.1, "ply"), "1 1 1"),
    "cube.glb": (exported(0.1, "glb"), "1 1 1"),
}


@pytest.mark.parametrize("name", CUBES)
def test_one_cube_in_any_format_and_unit_is_the_same_solid(tmp_path, name):
    [link] = read_robot(robot_with(tmp_path, name, *CUBES[name])).links
    for [geom] in (link.visuals, link.collisions):
        solid = trimesh.Trimesh(geom.shape.vertices, geom.shape.faces, process=False)
        assert solid.bounds == pytest.approx(np.array([[-0.05] * 3, [0.05] * 3]), abs=1e-7)
        assert solid.is_watertight and solid.volume == pytest.approx(0.001, rel=1e-5)


def test_a_mesh_keeps_its_own_colours(tmp_path):
    assert read_robot(robot_with(tmp_path, "a.dae", dae(0.1))).links[0].visuals[0].colour == (1, 0, 0, 1)
    (tmp_path / "a.mtl").write_text("newmtl leaf\nKd 0 1 0\n")
    green = robot_with(tmp_path, "a.obj", b"mtllib a.mtl\nusemtl leaf\n" + exported(0.1, "obj"))
    assert read_robot(green).links[0].visuals[0].colour == (0, 1, 0, 1)


REPEATING = "".join(f'<node id="n{i}">' + f'<instance_node url="#n{i + 1}"/>' * 10 + "</node>" for i in range(12))
BROKEN = {
    "cut.stl": (exported(0.1, "stl")[:-70], "cut.stl"),
    "cut.ply": (trimesh.creation.box().export(file_type="ply", encoding="ascii")[:-32], "cut short"),
    "empty.obj": (b"# nothing\n", "no triangles"),
    "pointer.stl": (b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
    "part.step": (b"ISO-10303-21;", "convert it"),
    "nan.obj": (b"v 0 0 nan\nv 1 0 0\nv 0 1 0\nf 1 2 3\n", "not a finite number"),
    "lost-part.dae": (dae(0.1, extra='<instance_geometry url="#gone"/>'), "gone"),
    "repeating.dae": (dae(0.1, nodes=REPEATING, extra='<instance_node url="#n0"/>'), "limit"),
}


@pytest.mark.parametrize("name", BROKEN)
def test_a_collision_mesh_that_cannot_be_read_whole_is_an_error(tmp_path, name):
    [found] = errors(read_robot, robot_with(tmp_path, name, BROKEN[name][0]))
    assert BROKEN[name][1] in found.message and found.line == 1


def test_a_scene_mesh_has_units_and_scale_and_stays_concave(tmp_path):
    ring = trimesh.creation.annulus(20, 30, 50)
    ring.export(tmp_path / "ring.stl")
    [geom] = load(tmp_path, (CUP, "{mesh: {file: ring.stl, units: mm, scale: 2}}")).scene["cup"].geoms
    assert trimesh.Trimesh(geom.shape.vertices, geom.shape.faces).volume == pytest.approx(ring.volume * 0.002**3)
    assert any("units: mm" in warning.message for warning in load(tmp_path, (CUP, "{mesh: ring.stl}")).warnings)


def test_triangles_are_counted_each_time_that_a_mesh_is_used(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "TRIANGLES", 30)
    (tmp_path / "a.stl").write_bytes(exported(0.1, "stl"))
    assert len(load(tmp_path, (CUP, "{mesh: a.stl}\n      - {mesh: a.stl}")).scene["cup"].geoms) == 2
    assert "limit" in errors(load, tmp_path, (CUP, "{mesh: a.stl}" + "\n      - {mesh: a.stl}" * 2))[0].message
