"""Where the scene is in the robot's own frame, which begins wherever it booted."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from drivers.interface import Check, DriverError, FaultKind
from drivers.spot.body import Body
from drivers.spot.fiducials import Sighting
from drivers.spot.geometry import heading, on_floor
from drivers.spot.reading import Reading
from drivers.spot.settings import Settings
from planner.model.pose import Pose, invert, separation, translation
from planner.model.project import Project

ASKEW = 0.15
"""Radians by which the anchor's fiducial may be tilted from how the project has it."""
DRIFT = (0.05, 0.1)
"""Metres and radians by which it may be seen out of place later."""


class Tie(NamedTuple):
    boot: str
    world_tform_fixed: Pose
    how: str


_TIES: dict[tuple[object, ...], Tie] = {}
"""By project, robot and frame. Taking the lease back makes a new driver, which must not lose the scene."""


class Anchor:
    """Until it is `tied`, the robot is shown where the project has it, and may not move."""

    def __init__(
        self, project: Project, settings: Settings, body: Body, serial: str, boot: str, first: Reading
    ) -> None:
        """`boot` differs each time that the robot starts, and is empty if that cannot be told."""
        self._key, self._boot = (project.folder, serial, settings.frame), boot
        self._number, self._stance = settings.anchor, project.state.q[body.base]
        self._world_tform_tag = None
        if settings.anchor is not None:
            tag = settings.fiducials[settings.anchor]
            self._world_tform_tag = project.state.pose(tag.object) @ tag.object_tform_tag
        earlier = _TIES.get(self._key)
        self._rebooted = earlier is not None and (earlier.boot != boot or not boot)
        self._tie = None if self._rebooted else earlier
        self._guess = self._at_stance(first)
        self._trouble = ""

    @property
    def tied(self) -> bool:
        return self._tie is not None

    @property
    def world_tform_fixed(self) -> Pose:
        """A turn about the vertical and a shift."""
        return self._tie.world_tform_fixed if self._tie else self._guess

    @property
    def stance(self) -> str:
        x, y, yaw = self._stance
        return f"x {x:.2f} m, y {y:.2f} m, facing {math.degrees(math.remainder(yaw, math.tau)):.0f}°"

    def tie_here(self, reading: Reading) -> None:
        """The operator says that the robot is where the scene had it on connecting."""
        self._keep(self._at_stance(reading), f"By the operator, at {self.stance}")

    def tie_to_tag(self, sightings: Mapping[int, Sighting]) -> None:
        fixed_tform_tag = self._seen(sightings)
        if fixed_tform_tag is None or self._world_tform_tag is None:
            raise DriverError(FaultKind.REJECTED, f"Spot does not see fiducial {self._number} clearly.")
        turn = self._world_tform_tag[:3, :3] @ fixed_tform_tag[:3, :3].T
        # Both frames have z up, and gravity tells tilt far better than a tag does.
        if (tilt := math.acos(np.clip(turn[2, 2], -1, 1))) > ASKEW:
            message = f"Fiducial {self._number} is turned {math.degrees(tilt):.0f}° from how the project has it."
            raise DriverError(FaultKind.REJECTED, message)
        level = on_floor(0, 0, math.atan2(turn[1, 0] - turn[0, 1], turn[0, 0] + turn[1, 1]))
        shift = self._world_tform_tag[:3, 3] - (level @ fixed_tform_tag)[:3, 3]
        self._keep(translation(shift) @ level, f"By fiducial {self._number}")

    def notice(self, sightings: Mapping[int, Sighting]) -> None:
        """Only a first sighting ties the scene: later ones would move it under an approved motion."""
        if not self.tied and self._seen(sightings) is not None:
            try:
                self.tie_to_tag(sightings)
            except DriverError as error:
                self._trouble = str(error)

    def check(self, sightings: Mapping[int, Sighting]) -> Check:
        if self._tie is None:
            why = "Spot has rebooted, so the anchor is void." if self._rebooted else "The scene is not anchored."
            show = "" if self._number is None else f"Show Spot fiducial {self._number}, or "
            mend = f"{show}{'p' if show else 'P'}ut it at {self.stance} and anchor it there."
            return Check("Anchor", False, f"{why} {self._trouble or mend}")
        if (fixed_tform_tag := self._seen(sightings)) is not None and self._world_tform_tag is not None:
            metres, radians = separation(self.world_tform_fixed @ fixed_tform_tag, self._world_tform_tag)
            if metres > DRIFT[0] or radians > DRIFT[1]:
                off = f"{metres * 100:.0f} cm and {math.degrees(radians):.0f}°"
                return Check("Anchor", False, f"Fiducial {self._number} is seen {off} out of place. Anchor again.")
        return Check("Anchor", True, self._tie.how)

    def _seen(self, sightings: Mapping[int, Sighting]) -> Pose | None:
        sighting = None if self._number is None else sightings.get(self._number)
        return sighting.steadied if sighting and sighting.fresh else None

    def _at_stance(self, reading: Reading) -> Pose:
        x, y = reading.fixed_tform_body[:2, 3]
        return on_floor(*self._stance) @ invert(on_floor(x, y, heading(reading.fixed_tform_body), reading.floor))

    def _keep(self, world_tform_fixed: Pose, how: str) -> None:
        self._tie = _TIES[self._key] = Tie(self._boot, world_tform_fixed, how)
