"""A robot, and each group of its joints, in the kernels' tables. All of it is built once for each robot."""

import copy
import weakref
from collections.abc import Collection, Sequence

import numpy as np
from numpy.typing import NDArray

from planner.model.pose import Array, Pose, invert
from planner.model.robot import JointKind, Mimic, Robot
from planner.motion.kernels.layout import world_bytes
from planner.motion.kernels.records import ABSENT, STILL, Drive, Group, Link, Variable
from planner.motion.trees import Trees


class PackedGroup:
    """With `hand_of`, that arm's hand floats alone, and the other links that the joints or the arm move are absent."""

    def __init__(self, packed: "PackedRobot", joints: tuple[str, ...], hand_of: str | None = None) -> None:
        robot = packed.robot
        if unknown := [name for name in joints if name not in robot.variable_index]:
            raise ValueError(f"no joint variable {unknown[0]!r}; the robot has {', '.join(robot.variable_index)}")
        if len(set(joints)) < len(joints):
            raise ValueError(f"a joint is named twice in {', '.join(joints)}")
        self.joints = joints
        self.columns = robot.indices(joints)
        self.is_base = robot.base is not None and joints == tuple(robot.base.joints)
        frames = np.full(len(robot.links), STILL, np.int64)
        drives = [(0, 0, 0)]
        if hand_of is None:
            for link, joint in enumerate(robot.joints, 1):
                frames[link] = frames[robot.link_index[joint.parent]]
                if (driver := (joint.mimic or Mimic(joint.name)).joint) in joints:
                    drives.append((link, frames[link], joints.index(driver)))
                    frames[link] = len(drives) - 1
        else:
            arm = robot.arms[hand_of]
            frames[[robot.link_index[name] for name in robot.moved_by(joints + arm.joints)]] = ABSENT
            frames[[robot.link_index[name] for name in robot.hands[hand_of]]] = 1
            drives.append((robot.link_index[arm.tool], 0, 0))
            joints = ()
        chosen = [robot.variables[i] for i in robot.indices(joints)]
        self.variables = np.array(
            [
                (robot.variable_index[j.name], *((-np.inf, np.inf) if wraps else (j.lower, j.upper)), wraps)
                for j in chosen
                for wraps in [j.kind is JointKind.CONTINUOUS]
            ],
            Variable.dtype,
        )
        self._tables = frames, np.array(drives, Drive.dtype), packed.links, packed.ignored
        frames_at, drives_at, links_at, ignored_at = (table.ctypes.data for table in self._tables)
        sizes = len(joints), len(robot.variables)
        header = (
            links_at,
            len(frames),
            ignored_at,
            frames_at,
            drives_at,
            len(drives),
            self.variables.ctypes.data,
            *sizes,
        )
        self._header = np.array([header], Group.dtype)
        self.address: int = self._header.ctypes.data

    def with_links(self, links: NDArray[np.void]) -> "PackedGroup":
        """The same group on a changed copy of the robot's link table, which the caller keeps alive."""
        group = copy.copy(self)
        group._header = self._header.copy()
        group._header["links"], group.address = links.ctypes.data, group._header.ctypes.data
        return group


class PackedRobot:
    """Use `pack`. Shapes are added only once collisions are asked about, so kinematics alone stays cheap."""

    def __init__(self, robot: Robot) -> None:
        self.robot: Robot = weakref.proxy(robot)
        self.names = tuple(link.name for link in robot.links)
        self.size = len(robot.variables)
        self.bytes = world_bytes(len(self.names), 0, 0)
        self.links = _link_table(robot)
        self.ignored: NDArray[np.bool_] = np.zeros((len(self.names),) * 2, bool)
        self.knows_ignored = robot.ignored_pairs is not None
        self.ignore(robot.ignored_pairs or ())
        self.tools = {name: robot.link_index[arm.tool] for name, arm in robot.arms.items()}
        self._trees: list[Trees] = []
        self._groups: dict[tuple[tuple[str, ...], str | None], PackedGroup] = {}

    def trees(self) -> Trees:
        if not self._trees:
            built = [Trees((link.collisions, True) for link in self.robot.links)]
            self.links["tree"] = built[0].roots
            self._trees += built  # should two threads race here, both sets of nodes stay alive
        return self._trees[0]

    def ignore(self, pairs: Collection[Collection[str]]) -> None:
        index = self.robot.link_index
        for pair in pairs:
            if len(known := [index[name] for name in pair if name in index]) == 2:
                self.ignored[known, known[::-1]] = True

    def group(self, joints: Sequence[str], hand_of: str | None = None) -> PackedGroup:
        key = tuple(joints), hand_of
        if (group := self._groups.get(key)) is None:
            group = self._groups.setdefault(key, PackedGroup(self, *key))
        return group

    def rows(self, q: Array) -> Array:
        """A copy in the form that kernels read, which check nothing themselves."""
        rows = np.array(q, float, order="C")
        if rows.shape[-1:] != (self.size,):
            raise ValueError(f"a configuration has {self.size} values, but got an array of shape {rows.shape}")
        return _finite(rows)


_packed: "weakref.WeakKeyDictionary[Robot, PackedRobot]" = weakref.WeakKeyDictionary()


def pack(robot: Robot) -> PackedRobot:
    if (packed := _packed.get(robot)) is None:
        packed = _packed.setdefault(robot, PackedRobot(robot))
    return packed


def pose_stack(poses: Pose) -> Pose:
    """A copy in the form that kernels read."""
    stack = np.array(poses, float, order="C")
    if stack.shape[-2:] != (4, 4):
        raise ValueError(f"poses are 4x4 matrices, but got an array of shape {stack.shape}")
    return _finite(stack)


def _finite(values: Array) -> Array:
    if not abs(np.add.reduce(values, None)) < 1e12:  # not a dot product, for which BLAS would wake its threads
        raise ValueError("configurations and poses must be finite")
    return values


def _link_table(robot: Robot) -> NDArray[np.void]:
    links = np.zeros(len(robot.links), Link.dtype)
    links["variable"] = links["arm"] = links["hand"] = -1
    links["joint_tform_link"] = np.eye(4, 3)
    for link, joint in zip(links[1:], robot.joints, strict=True):
        link_tform_joint = np.eye(4)
        if joint.kind is not JointKind.FIXED:
            drive, z = joint.mimic or Mimic(joint.name), np.array(joint.axis) / np.linalg.norm(joint.axis)
            y = np.cross(z, np.eye(3)[np.argmin(np.abs(z))])
            y /= np.linalg.norm(y)
            link_tform_joint[:3, :3] = np.column_stack([np.cross(y, z), y, z])
            link["variable"], link["slides"] = robot.variable_index[drive.joint], joint.kind is JointKind.PRISMATIC
            link["multiplier"], link["offset"] = drive.multiplier, drive.offset
        link["parent"] = robot.link_index[joint.parent]
        link["parent_tform_joint"] = (joint.parent_tform_joint @ link_tform_joint)[:3].T
        link["joint_tform_link"] = invert(link_tform_joint)[:3].T
    moved = [[robot.link_index[name] for name in robot.moved_by(arm.joints)] for arm in robot.arms.values()]
    mounts = [links["parent"][arm[0]] for arm in moved]
    for number, (name, arm, mount) in enumerate(zip(robot.arms, moved, mounts, strict=True)):
        links["arm"][arm] = number
        links["hand"][[robot.link_index[link] for link in robot.hands[name]]] = number
        if mounts.count(mount) == 1 and mount > 0:
            links["arm"][mount] = number
    return links
