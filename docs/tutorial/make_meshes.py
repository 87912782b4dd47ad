"""Writes the tutorial's meshes, in the mix of formats and units that makers ship."""

from pathlib import Path

import numpy as np
import trimesh

HERE = Path(__file__).parent
ARM = HERE / "lab6_description" / "meshes"
ALONG_Y = trimesh.transformations.rotation_matrix(np.pi / 2, (1, 0, 0))


def post(radius, low, high):
    return trimesh.creation.cylinder(radius, segment=[(0, 0, low), (0, 0, high)], sections=12)


def drum(radius, width, z):
    return trimesh.creation.cylinder(radius, width, 12, transform=ALONG_Y).apply_translation((0, 0, z))


def block(size, centre):
    return trimesh.creation.box(size).apply_translation(centre)


LINKS = {
    "base": [post(0.09, 0, 0.03), post(0.07, 0.03, 0.1)],
    "turret": [post(0.06, 0.002, 0.15), drum(0.06, 0.13, 0.15)],
    "upper_arm": [post(0.045, 0, 0.36), drum(0.05, 0.11, 0.36)],
    "elbow": [post(0.04, 0, 0.118)],
    "forearm": [post(0.034, 0, 0.24), drum(0.036, 0.08, 0.24)],
    "wrist": [post(0.03, 0, 0.068)],
    "palm": [post(0.032, 0, 0.02), block((0.04, 0.1, 0.04), (0, 0, 0.04))],
    "finger": [block((0.02, 0.008, 0.07), (0, 0.004, 0.035))],
}

for name, parts in LINKS.items():
    mesh = trimesh.util.concatenate(parts)
    if name in ("palm", "finger"):
        mesh.export(ARM / f"{name}.obj", digits=5, header=None)
    else:
        mesh.copy().apply_scale(1000).export(ARM / f"{name}.stl")
    if name in ("upper_arm", "forearm"):
        paint = trimesh.visual.material.PBRMaterial(baseColorFactor=(224, 227, 230, 255))
        mesh.visual = trimesh.visual.TextureVisuals(material=paint)
        mesh.export(ARM / f"{name}.dae")

PROFILE_MM = [(0, 0), (80, 0), (120, 70), (114, 70), (76, 6), (0, 6)]
trimesh.creation.revolve(PROFILE_MM, sections=16).export(HERE / "bowl.stl")
