"""Samples of start envelopes, and of places for the base to stand."""

import contextlib
import itertools
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from planner.model.diagnostics import bad
from planner.model.pose import IDENTITY, Array, Pose, invert, pose, rpy_of
from planner.model.region import Region
from planner.model.robot import Robot
from planner.model.scene import SceneObject, Surface
from planner.model.shapes import Cylinder
from planner.model.skill import Grasping, Resting, Sampled, Within
from planner.search.job import Job, owner

LoadFunction = Callable[[str], Callable[..., Array]]
"""Finds a lab's function from its name in the project. It must refuse a folder that is not trusted."""

ELBOW_ROOM = 0.35
"""Metres from later work, past which one place to put a thing down is as good as another."""
CROWDED = 0.15
"""The share of a surface which, if the plan is to cover it, makes the sampler pack from the outside in."""
STANCE_SLACK = (0.08, 0.08, 0.12)
"""How far outside a skill's stance a base that has already arrived may be: x, y and yaw."""


class Outlook(NamedTuple):
    """What the rest of the plan is going to do, as far as it bears on where to put things down."""

    work: tuple[str, ...] = ()
    """The objects that later steps work on."""
    placements: tuple[str, ...] = ()
    """The surface of every step that puts something down."""


class Starts(NamedTuple):
    frame_tform_start: Pose
    thickness: Array
    """Of what the fingers close on; NaN where the envelope does not say."""
    merit: Array
    """The higher are tried first."""


def from_regions(regions: Sequence[Region], rng: Generator, count: int) -> tuple[Pose, NDArray[np.int64]]:
    """Poses shared evenly among the regions, and the region that each came from."""
    which = rng.permutation(max(count, len(regions)))[:count] % len(regions)
    origins, bounds, offsets = (np.array(values)[which] for values in zip(*map(_parts, regions), strict=True))
    displacement = bounds[..., 0] + rng.random((count, 6)) * (bounds[..., 1] - bounds[..., 0])
    return origins @ pose(displacement[:, :3], displacement[:, 3:]) @ offsets, which


def _parts(region: Region) -> tuple[Pose, Array, Pose]:
    return region.frame_tform_origin, region.bounds, region.origin_tform_tool


def random_joints(robot: Robot, joints: Sequence[str], rng: Generator, count: int) -> Array:
    """Values (count, joints) within the joints' limits, and within about half a turn of zero."""
    limits = np.clip([(robot.variables[i].lower, robot.variables[i].upper) for i in robot.indices(joints)], -3, 3)
    return rng.uniform(limits[:, 0], limits[:, 1], (count, len(joints)))


def sample_starts(job: Job, rng: Generator, count: int, outlook: Outlook, load: LoadFunction) -> Starts:
    """Up to `count` samples; none where the object has no grasp or no surface."""
    thing, unknown = job.state.scene.get(owner(job.frame)), np.full(count, np.nan)
    match job.skill.start:
        case Within(regions):
            return Starts(from_regions(regions, rng, count)[0], unknown, np.zeros(count))
        case Grasping() if thing and thing.grasps:
            poses, which = from_regions([grasp.region for grasp in thing.grasps], rng, count)
            return Starts(poses, np.array([grasp.thickness for grasp in thing.grasps])[which], np.zeros(count))
        case Resting(gap) if thing and thing.surface and job.load:
            poses, merit = _placements(job, job.state.scene[job.load], thing.surface, gap, rng, count, outlook)
            return Starts(poses, unknown, merit)
        case Sampled(source):
            poses = _rigid(job, source, load(source)(job.state, job.action, rng, count))[:count]
            return Starts(poses, unknown[: len(poses)], np.zeros(len(poses)))
    return Starts(np.zeros((0, 4, 4)), np.zeros(0), np.zeros(0))


def _rigid(job: Job, source: str, answer: object) -> Pose:
    """What a lab's sampler returned, as poses (N, 4, 4)."""
    with contextlib.suppress(TypeError, ValueError):
        poses = np.asarray(answer, float).reshape(-1, 4, 4)
        if np.allclose(invert(poses) @ poses, IDENTITY, atol=1e-3) and (np.linalg.det(poses) > 0).all():
            return poses
    message = f"'{source}', the sampler of skill '{job.skill.name}', must return rigid poses, as 4x4 matrices"
    raise bad(str(job.project.folder / "project.yaml"), message)


def in_envelope(job: Job, frame_tform_start: Pose) -> bool:
    """Whether a pose that came from outside the sampler is one that the skill may start from."""
    thing = job.state.scene.get(owner(job.frame))
    match job.skill.start:
        case Within(regions):
            return any(max(region.distance(frame_tform_start)) < 2e-3 for region in regions)
        case Grasping() if thing:
            return any(max(grasp.region.distance(frame_tform_start)) < 2e-3 for grasp in thing.grasps)
        case Resting(gap) if thing and thing.surface and job.load:
            placed = invert(thing.surface.object_tform_surface) @ frame_tform_start
            height = gap - job.state.scene[job.load].bounds[0, 2]
            over = (np.abs(placed[:2, 3]) <= np.array(thing.surface.size) / 2).all()
            return bool(over and abs(placed[2, 3] - height) < 2e-3 and placed[2, 2] > 0.9999)
    return isinstance(job.skill.start, Sampled)


def _placements(
    job: Job, thing: SceneObject, surface: Surface, gap: float, rng: Generator, count: int, outlook: Outlook
) -> tuple[Pose, Array]:
    """Upright poses that lie wholly over the surface, with their merit."""
    low, high = thing.bounds
    half, centre, size = (high - low)[:2] / 2, (high + low)[:2] / 2, np.array(surface.size)
    crowded = outlook.placements.count(job.frame) * 4 * half.prod() > CROWDED * size.prod()
    yaw, spot = rng.uniform(-np.pi, np.pi, count), rng.uniform(-1, 1, (count, 2))
    if crowded:  # Half of the samples are squared up, and many of those pushed against an edge.
        yaw[::2], spot[::2] = np.round(yaw[::2] / (np.pi / 2)) * np.pi / 2, np.clip(2.5 * spot[::2], -1, 1)
    cos, sin = np.cos(yaw), np.sin(yaw)
    if all(isinstance(geom.shape, Cylinder) and geom.body_tform_geom[2, 2] > 0.999 for geom in thing.geoms):
        extent = np.full((count, 2), half.max())
    else:
        extent = np.abs(cos)[:, None] * half + np.abs(sin)[:, None] * half[::-1]
    middle = spot * np.maximum(size / 2 - extent, 0)
    xyz, rpy = np.full((count, 3), gap - low[2]), np.zeros((count, 3))
    xyz[:, 0], xyz[:, 1] = middle.T - (cos * centre[0] - sin * centre[1], sin * centre[0] + cos * centre[1])
    rpy[:, 2] = yaw
    poses = surface.object_tform_surface @ pose(xyz, rpy)
    if crowded:
        return poses, np.linalg.norm(middle, axis=1) / np.linalg.norm(size / 2)
    state = job.state
    work = [state.pose(name)[:3, 3] for name in outlook.work if name != thing.name and state.scene[name].movable]
    if not work:
        return poses, np.zeros(count)
    in_world = (job.world_tform_frame @ poses)[:, None, :3, 3]
    return poses, np.minimum(np.linalg.norm(in_world - work, axis=-1).min(1) / ELBOW_ROOM, 1)


def facing(points: Array, nearest: float, farthest: float, rng: Generator) -> Array:
    """Base poses (x, y, yaw) at any bearing from each point, turned roughly towards it."""
    bearing, distance, askew = rng.uniform((-np.pi, nearest, -0.3), (np.pi, farthest, 0.3), (len(points), 3)).T
    return np.stack(
        [points[:, 0] - distance * np.cos(bearing), points[:, 1] - distance * np.sin(bearing), bearing + askew], -1
    )


def sample_stances(job: Job, hands: Array, rng: Generator) -> Array:
    """A base pose in the world for each position (N, 3) of the hand."""
    if job.skill.stance is None and job.nominal.base is None:
        reach = _reach(job)
        return facing(hands, 0.5 * reach, 0.82 * reach, rng)
    low, high = _stance_bounds(job).T
    return to_world(job, rng.uniform(low, high, (len(hands), 3)))


def in_stance(job: Job, base: Array) -> NDArray[np.bool_]:
    """Whether the skill may start with the base at each of these poses (N, 3) in the world."""
    if job.skill.stance is None and job.nominal.base is None:
        return np.ones(len(base), bool)
    low, high = _stance_bounds(job).T
    off = to_frame(job, base) - (low + high) / 2
    off[:, 2] = wrapped(off[:, 2])
    return (np.abs(off) <= (high - low) / 2 + STANCE_SLACK).all(1)


def _stance_bounds(job: Job) -> Array:
    bounds = np.zeros((3, 2)) if job.skill.stance is None else job.skill.stance
    return bounds if job.nominal.base is None else bounds + job.nominal.base[0][:, None]


def _reach(job: Job) -> float:
    """An upper bound on how far the hand can be from the base's centre."""
    robot, poses = job.state.robot, job.state.robot.link_poses(job.state.q)
    arm = robot.arms[job.arm]
    links = [joint.child for joint in robot.joints if joint.name in arm.joints]
    points = [poses[robot.link_index[link], :3, 3] for link in (robot.base.link if robot.base else links[0], *links)]
    points.append(job.state.pose(job.arm)[:3, 3])
    return float(sum(np.linalg.norm(second - first) for first, second in itertools.pairwise(points)))


def _floor_pose(job: Job) -> tuple[Array, float, Array]:
    yaw = float(rpy_of(job.world_tform_frame)[2])
    return job.world_tform_frame[:2, 3], yaw, np.array([[np.cos(yaw), np.sin(yaw)], [-np.sin(yaw), np.cos(yaw)]])


def to_world(job: Job, base: Array) -> Array:
    """Base poses (..., 3), from the skill's frame to the world's."""
    origin, yaw, turn = _floor_pose(job)
    return np.concatenate([base[..., :2] @ turn + origin, base[..., 2:] + yaw], -1)


def to_frame(job: Job, base: Array) -> Array:
    origin, yaw, turn = _floor_pose(job)
    return np.concatenate([(base[..., :2] - origin) @ turn.T, base[..., 2:] - yaw], -1)


def wrapped(angle: Array) -> Array:
    return (angle + np.pi) % (2 * np.pi) - np.pi
