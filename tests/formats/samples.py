"""A small project, and ways to change it."""

from pathlib import Path

import pytest

from planner.formats.project import load_project
from planner.model.diagnostics import InputError

URDF = """\
<robot name="gantry">
  <material name="blue"><color rgba="0 0 1 1"/></material>
  <link name="foot"><collision><geometry><box size="0.2 0.2 0.1"/></geometry></collision></link>
  <link name="upper">
    <visual><geometry><cylinder radius="0.04" length="0.4"/></geometry><material name="blue"/></visual>
    <collision><geometry><cylinder radius="0.04" length="0.4"/></geometry></collision>
  </link>
  <link name="palm"><collision><geometry><sphere radius="0.03"/></geometry></collision></link>
  <link name="finger"><collision><geometry><box size="0.02 0.01 0.06"/></geometry></collision></link>
  <link name="thumb"><collision><geometry><box size="0.02 0.01 0.06"/></geometry></collision></link>
  <link name="tip"/>
  <joint name="swing" type="revolute">
    <parent link="foot"/><child link="upper"/><origin xyz="0 0 0.3"/><axis xyz="0 0 1"/>
    <limit lower="-3" upper="3" velocity="1" effort="50"/>
  </joint>
  <joint name="reach" type="prismatic">
    <parent link="upper"/><child link="palm"/><origin xyz="0.2 0 0" rpy="3.141592653589793 0 0"/>
    <limit lower="0" upper="0.5" velocity="0.5" effort="50"/>
  </joint>
  <joint name="grip" type="prismatic">
    <parent link="palm"/><child link="finger"/><origin xyz="0 0 0.06"/><axis xyz="0 1 0"/>
    <limit lower="0" upper="0.04" velocity="0.1" effort="20"/>
  </joint>
  <joint name="follow" type="prismatic">
    <parent link="palm"/><child link="thumb"/><origin xyz="0 0 0.06"/><axis xyz="0 1 0"/>
    <mimic joint="grip" multiplier="-1"/>
  </joint>
  <joint name="flange" type="fixed"><parent link="palm"/><child link="tip"/><origin xyz="0 0 0.08"/></joint>
</robot>
"""

DOMAIN = """\
(define (domain tidy)
  (:requirements :typing)
  (:types item support box)
  (:predicates (empty) (holding ?i - item) (on ?i - item ?s - support) (open ?b - box) (clean ?s - support))
  (:action pick
    :parameters (?i - item ?s - support)
    :precondition (and (empty) (on ?i ?s))
    :effect (and (holding ?i) (not (empty)) (not (on ?i ?s))))
  (:action wipe
    :parameters (?i - item ?s - support)
    :precondition (holding ?i)
    :effect (clean ?s)))
"""

PROBLEM = """\
(define (problem one)
  (:domain tidy)
  (:objects cup - item table - support chest - box) ; all that matters
  (:init)
  (:goal (clean table)))
"""

PROJECT = """\
version: 1
robot:
  parts:
    - {urdf: robot.urdf}
  arms:
    arm:
      tool: tip
      home: [0, 0.1]
      gripper: {joint: grip, open: 0.04, closed: 0, width: 0.08}
scene:
  # The bench by the window.
  table:
    xyz: [0.5, 0, 0]
    shapes:
      - {box: [0.6, 0.8, 0.04], xyz: [0, 0, -0.02], colour: "#c9ab82"}
    surface: top
  cup:
    movable: true
    parent: table
    xyz: [0.1, 0.2, 0.05]  # measured
    shapes:
      - {cylinder: {radius: 0.03, length: 0.1}}
    frames:
      rim: {xyz: [0, 0, 0.05]}
  chest:
    xyz: [-0.5, 0, 0.1]
    joint: {kind: slide, axis: [2, 0, 0], limit: 0.2}
    shapes: [{box: [0.2, 0.2, 0.1]}]
predicates:
  empty: empty
  holding: holding
  on: on
  open: {travelled: {at_least: 0.9}}
skills:
  pick:
    frame: ?i
    start: grasps
    path: [{take: ?i}]
    approach: 0.08
  wipe:
    tool: ?i/rim
    frame: ?s
    start: {regions: [{bounds: {yaw: [-1, 1]}}]}
    path:
      - {time: 0, xyz: [0, 0, 0.1]}
      - {time: 1.5, xyz: [0.25, 0, 0.1], rpy: [0, 0, 0.5]}
    touch: [[?i, ?s]]
    policy: playback
"""

FILES = {"project.yaml": PROJECT, "domain.pddl": DOMAIN, "problem.pddl": PROBLEM, "robot.urdf": URDF}
LISTED_PATH = PROJECT[PROJECT.index("    path:\n") : PROJECT.index("    touch:")]


def write_project(folder: Path, *changes: tuple[str, str]) -> Path:
    """Each change replaces the first place where its old text is found, in any of the files."""
    files = dict(FILES)
    for old, new in changes:
        name = next(name for name, text in files.items() if old in text)
        files[name] = files[name].replace(old, new, 1)
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (folder / name).write_bytes(text.encode())
    return folder


def load(folder, *changes):
    return load_project(write_project(folder, *changes))


def errors(function, *arguments):
    with pytest.raises(InputError) as caught:
        function(*arguments)
    return [found for found in caught.value.diagnostics if not found.warning]


def line_of(found):
    """The text of the line that a message points at."""
    return Path(found.file).read_text(encoding="utf-8").splitlines()[found.line - 1]
