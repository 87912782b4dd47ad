"""Writes the bundled projects again at other sizes. Each function fills a new folder, and gives that folder."""

import re
import shutil
from pathlib import Path

import numpy as np
import trimesh
from PIL import Image

from tasp_app import bundled_projects


def _copy(name: str, folder: Path) -> Path:
    return Path(shutil.copytree(bundled_projects()[name], folder, ignore=shutil.ignore_patterns("__pycache__")))


def _edit(file: Path, pattern: str, replacement: str) -> None:
    text, count = re.subn(pattern, replacement, file.read_text(), count=1, flags=re.DOTALL)
    assert count, f"{file} has no {pattern}"
    file.write_text(text)


def _add_to_scene(folder: Path, lines: list[str]) -> None:
    _edit(folder / "project.yaml", r"\n+predicates:", "\n" + "\n".join(lines) + "\n\npredicates:")


def many_objects(folder: Path, count: int) -> Path:
    """`clutter`, with more cans in rows on a shelf behind the arm and beyond its work, to `count` in all."""
    folder, names = _copy("clutter", folder), [f"extra{i}" for i in range(count - 16)]
    spots = [(-1.0 - 0.1 * (i // 16), -0.75 + 0.1 * (i % 16)) for i in range(len(names))]
    depth = 0.1 * (len(names) // 16 + 2)
    shelf = f"  shelf: {{xyz: [{-0.55 - depth / 2:.3f}, 0, -0.02], shapes: [{{box: [{depth:.2f}, 1.7, 0.04]}}]}}"
    cans = [f"  {n}: {{<<: *can, xyz: [{x:.2f}, {y:.2f}, 0.075]}}" for n, (x, y) in zip(names, spots, strict=True)]
    _add_to_scene(folder, [shelf, *cans])
    _edit(folder / "problem.pddl", " - item", f" {' '.join(names)} - item")
    return folder


def long_plan(folder: Path, steps: int) -> Path:
    """`clutter`'s skills take `steps / 2` cubes from one side of the table to a mat on the other."""
    folder, names = _copy("clutter", folder), [f"cube{i}" for i in range(steps // 2)]
    _edit(folder / "project.yaml", r"\n  target:.*?\n+predicates:", "\n\npredicates:")
    cube = "movable: true, grasps: [top], shapes: [{box: [0.03, 0.03, 0.04]}]"
    spots = [(0.46 + 0.08 * (i % 3)) * np.exp(-1j * (0.2 + 0.19 * (i // 3))) for i in range(len(names))]
    cubes = [
        f"  {name}: {{{cube}, xyz: [{spot.real:.3f}, {spot.imag:.3f}, 0.02]}}"
        for name, spot in zip(names, spots, strict=True)
    ]
    _add_to_scene(folder, ["  mat: {xyz: [0.42, 0.3, 0], surface: {size: [0.45, 0.5]}}", *cubes])
    goal = " ".join(f"(on {name} mat)" for name in names)
    objects = f"{' '.join(names)} - item table mat - support"
    (folder / "problem.pddl").write_text(
        f"(define (problem long) (:domain pick-and-place) (:objects {objects}) (:init) (:goal (and {goal})))\n"
    )
    return folder


def big_mesh(folder: Path, triangles: int) -> Path:
    """`wipe`, with a ridged column of about this many triangles between the sponge and the stain."""
    folder, side = _copy("wipe", folder), int(np.sqrt(triangles / 2))
    angle, height = np.meshgrid(np.linspace(0, 2 * np.pi, side + 1), np.linspace(0, 0.35, side + 1))
    radius = 0.04 + 0.005 * np.sin(9 * angle) * np.sin(60 * height)
    vertices = np.stack([radius * np.cos(angle), radius * np.sin(angle), height], -1).reshape(-1, 3)
    corner = (np.arange(side)[:, None] * (side + 1) + np.arange(side)).ravel()
    above = corner + side + 1
    faces = np.concatenate([np.stack([corner, corner + 1, above], 1), np.stack([corner + 1, above + 1, above], 1)])
    trimesh.Trimesh(vertices, faces, process=False).export(folder / "column.stl")
    _add_to_scene(folder, ["  column: {xyz: [0.7, -0.2, 0], shapes: [{mesh: column.stl}]}"])
    return folder


def big_map(folder: Path, metres: int) -> Path:
    """Spot fetches the eraser from the far corner of a square map of 5 m rooms, at 5 cm a cell."""
    folder, cells = _copy("spot-erase", folder), metres * 20
    along = np.arange(cells + 2) % 100
    wall, doorway = along < 2, (along > 38) & (along < 62)
    occupied = (wall[:, None] & ~doorway) | (wall & ~doorway[:, None])
    occupied[[0, 1, -2, -1]] = occupied[:, [0, 1, -2, -1]] = True
    Image.fromarray(np.where(occupied, 0, 254).astype(np.uint8)).save(folder / "rooms.pgm")
    (folder / "rooms.yaml").write_text("image: rooms.pgm\nresolution: 0.05\norigin: [0, 0, 0]\n")
    project, far = folder / "project.yaml", metres - 1.5
    _edit(
        project,
        r"start: \[[^\]]*\]\n    bounds: [^\n]*",
        f"start: [2, 2, 0]\n    bounds: {{x: [0, {metres}], y: [0, {metres}]}}",
    )
    floor = f"{{box: [{metres}, {metres}, 0.1], xyz: [{metres / 2}, {metres / 2}, -0.05]}}"
    shapes = f"\n  floor:\n    shapes: [{floor}]\n  walls:\n    shapes: [{{map: rooms.yaml}}]\n  #"
    _edit(project, r"\n  floor:\n.*?\n  #", shapes)
    for name, xyz in (("door", "-2, -2, 0"), ("dresser", f"{far}, {far - 2.9}, 0"), ("cabinet", "3.8, 1, 0.345")):
        _edit(project, rf"(\n  {name}:\n    xyz: )\[[^\]]*\]", rf"\1[{xyz}]")
    _edit(project, r"(\n  board:\n    xyz: )\[[^\]]*\]", r"\1[1, 4.98, 0.8]")
    return folder
