"""The driver's settings, checked before any robot is touched."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import AfterValidator, Field, SecretStr, StringConstraints, field_validator, model_validator

from drivers.interface import DriverError, FaultKind
from drivers.settings import Problem, Reader, Section, matching, unknown
from planner.model.diagnostics import InputError
from planner.model.pose import Pose, Vector, from_quat_xyzw, pose
from planner.model.project import Project

OPERATORS_OWN = ("password", "certificate", "take_lease", "stand", "unstow", "anchor_here", "sit_on_close")
"""Secrets, trust and acts. A file must not decide these for whoever opens it."""
USERNAME, PASSWORD = "BOSDYN_CLIENT_USERNAME", "BOSDYN_CLIENT_PASSWORD"

Quaternion = tuple[float, float, float, float]
Address = Annotated[
    str,
    StringConstraints(strip_whitespace=True),
    matching(r"[\w.-]+|\[[:.%\w]+\]", "the robot's host name or IP address, with no port"),
]


def _radians(angle: float) -> float:
    if abs(angle) > 7:
        raise ValueError("give radians, and not degrees")
    return angle


Radians = Annotated[float, AfterValidator(_radians)]


class Tag(Section):
    """Where a fiducial is on its object. Facing the tag, its x axis points up, y left, and z at the viewer."""

    object: Annotated[str, StringConstraints(to_lower=True)]
    xyz: Vector = (0.0, 0.0, 0.0)
    rpy: tuple[Radians, Radians, Radians] | None = None
    quat_xyzw: Quaternion | None = None
    quat_wxyz: Quaternion | None = None

    @field_validator("rpy", mode="before")
    @classmethod
    def _three_angles(cls, angles: Any) -> Any:
        if isinstance(angles, list | tuple) and len(angles) == 4:
            raise ValueError("this takes three angles; for a quaternion, say its order with quat_xyzw or quat_wxyz")
        return angles

    @model_validator(mode="after")
    def _one_rotation(self) -> Self:
        if sum(turn is not None for turn in (self.rpy, self.quat_xyzw, self.quat_wxyz)) > 1:
            raise ValueError("give only one of rpy, quat_xyzw and quat_wxyz")
        if (quaternion := self.quat_xyzw or self.quat_wxyz) and abs(np.linalg.norm(quaternion) - 1) > 0.02:
            raise ValueError("a quaternion has length 1")
        return self

    @property
    def object_tform_tag(self) -> Pose:
        xyzw = np.roll(self.quat_wxyz, -1) if self.quat_wxyz else self.quat_xyzw
        return pose(self.xyz, self.rpy or (0, 0, 0)) if xyzw is None else from_quat_xyzw(self.xyz, xyzw)


class Settings(Section):
    """The manual describes each. Units are SI."""

    address: Address
    port: Annotated[int, Field(ge=1, le=65535)] = 443
    certificate: Path | None = None
    username: str = ""
    password: SecretStr = SecretStr("")
    take_lease: bool = False
    stand: bool = False
    unstow: bool = False
    anchor_here: bool = False
    frame: Literal["vision", "odom"] = "vision"
    anchor: int | None = None
    fiducials: dict[Annotated[int, Field(ge=0)], Tag] = Field(default_factory=dict)
    fiducial_noise: Annotated[float, Field(ge=0, le=0.1)] = 0.01
    max_stiffness: Annotated[float, Field(gt=0, le=2000)] = 500.0
    grip_torque: Annotated[float, Field(gt=0, le=15)] = 5.5
    door_timeout: Annotated[float, Field(gt=0, le=600)] = 30.0
    min_battery: Annotated[float, Field(ge=0, le=100)] = 15.0
    stale_after: Annotated[float, Field(ge=0.1, le=3)] = 0.5
    motors_off_after: Annotated[float, Field(ge=2, le=120)] = 10.0
    sit_on_close: bool = False

    def credentials(self) -> tuple[str, str]:
        """What was given, or else the SDK's environment variables."""
        username = self.username or os.environ.get(USERNAME, "")
        password = self.password.get_secret_value() or os.environ.get(PASSWORD, "")
        if not (username and password):
            raise DriverError(
                FaultKind.LINK, f"Spot needs a user and a password: give them, or set {USERNAME} and {PASSWORD}."
            )
        return username, password


def read_settings(project: Project, given: Mapping[str, Any]) -> Settings:
    """Raises `InputError`."""
    reader = Reader("spot", project, given)
    message = "this is the operator's to give on connecting, so take it out of the project's file"
    if forbidden := [(name, key) for name, it in reader.stored.items() for key in OPERATORS_OWN if key in it]:
        raise InputError(project.bad_setting(name, key, message) for name, key in forbidden)
    settings = reader.read(Settings)
    reader.refuse(_misfits(settings, project))
    return settings


def _misfits(settings: Settings, project: Project) -> Iterator[Problem]:
    scene = project.scene
    for number, tag in settings.fiducials.items():
        yield from unknown(f"fiducials.{number}", [tag.object], scene, "object")
    if settings.anchor is not None:
        anchor = settings.fiducials.get(settings.anchor)
        if anchor is None:
            yield "anchor", f"this is fiducial {settings.anchor}, which 'fiducials' does not list"
        elif anchor.object in scene and not scene[anchor.object].fixed:
            yield "anchor", f"this is on '{anchor.object}', which can move; put it on something fixed"
    if settings.certificate and not settings.certificate.is_file():
        yield "certificate", f"{settings.certificate} is not a file"
