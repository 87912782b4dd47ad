"""Sightings of fiducials, and the poses of the objects that bear them."""

import math
import time
from collections.abc import Mapping
from dataclasses import dataclass

from bosdyn.api import world_object_pb2

from drivers.spot.geometry import between
from drivers.spot.link import TIMEOUT, Link
from drivers.spot.settings import Settings
from planner.model.pose import Pose, invert, separation

FRESH = 1.0
"""Seconds for which a sighting counts. The robot goes on listing one for 15."""
FOLLOWED = 1.0
"""Seconds for which an object that was seen to move is followed exactly, so that it is left where it came to rest."""
LEVER = 0.3
"""Metres at which a turn is compared with the noise."""


@dataclass(frozen=True, eq=False)
class Sighting:
    taken: float
    """On our monotonic clock."""
    fixed_tform_tag: Pose
    steadied: Pose | None
    """The robot's filtered estimate, which is right only for a tag that never moves."""

    @property
    def fresh(self) -> bool:
        return time.monotonic() - self.taken <= FRESH


def look(link: Link, frame: str) -> dict[int, Sighting]:
    """By the tag's number, leaving out those whose pose the robot itself doubts."""
    listed = link.objects.list_world_objects([world_object_pb2.WORLD_OBJECT_APRILTAG], timeout=TIMEOUT)
    sightings, sound = {}, world_object_pb2.AprilTagProperties.STATUS_OK
    for seen in sorted(listed.world_objects, key=lambda it: it.acquisition_time.ToNanoseconds()):
        tag, snapshot = seen.apriltag_properties, seen.transforms_snapshot
        if tag.fiducial_pose_status == sound and (raw := between(snapshot, frame, tag.frame_name_fiducial)) is not None:
            filtered = tag.fiducial_filtered_pose_status == sound
            steadied = between(snapshot, frame, tag.frame_name_fiducial_filtered) if filtered else None
            sightings[tag.tag_id] = Sighting(time.monotonic() - link.age_of(seen.acquisition_time), raw, steadied)
    return sightings


class Tracker:
    """An object stays where it was last put until a sighting differs by more than noise, which would void approvals."""

    def __init__(self, settings: Settings) -> None:
        self._noise = settings.fiducial_noise
        self._tags = {
            number: (tag.object, tag.object_tform_tag)
            for number, tag in settings.fiducials.items()
            if number != settings.anchor
        }
        self._kept: dict[str, tuple[Pose, float]] = {}
        """Each object's pose in the robot's fixed frame, and when it was last seen to move."""

    def poses(self, sightings: Mapping[int, Sighting], world_tform_fixed: Pose) -> dict[str, Pose]:
        """`world_tform_object` for what is in sight. Of an object's tags, the one seen last counts."""
        seen = [(it, *self._tags[number]) for number, it in sightings.items() if number in self._tags and it.fresh]
        newest = {name: (sighting, at) for sighting, name, at in sorted(seen, key=lambda it: it[0].taken)}
        return {name: world_tform_fixed @ self._steady(name, *found) for name, found in newest.items()}

    def _steady(self, name: str, sighting: Sighting, object_tform_tag: Pose) -> Pose:
        fixed_tform_seen = sighting.fixed_tform_tag @ invert(object_tform_tag)
        fixed_tform_object, moved = self._kept.get(name, (fixed_tform_seen, -math.inf))
        metres, radians = separation(fixed_tform_object @ object_tform_tag, sighting.fixed_tform_tag)
        if max(metres, radians * LEVER) > self._noise:
            moved = sighting.taken
        if sighting.taken - moved < FOLLOWED:
            fixed_tform_object = fixed_tform_seen
        self._kept[name] = fixed_tform_object, moved
        return fixed_tform_object
