"""Robots from URDF, with SRDF, meshes and xacro."""

from planner.formats.urdf.robot import read_robot

__all__ = ["read_robot"]
