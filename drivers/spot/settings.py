"""The driver's settings, checked before any robot is touched."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, SecretStr, ValidationError, field_validator, model_validator

from drivers.interface import DriverError, FaultKind
from planner.model.diagnostics import Diagnostic, InputError
from planner.model.pose import Pose, from_quat_xyzw, pose
from planner.model.project import Project

OPERATORS_OWN = ("password", "certificate", "take_lease", "stand", "unstow", "anchor_here")
"""Secrets, trust and acts. A file must not decide these for whoever opens it."""
USERNAME, PASSWORD = "BOSDYN_CLIENT_USERNAME", "BOSDYN_CLIENT_PASSWORD"

Triple = tuple[float, float, float]
Quaternion = tuple[float, float, float, float]


class Strict(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True, hide_input_in_errors=True
    )


class Tag(Strict):
    """Where a fiducial is on its object. Facing the tag, its x axis points up, y left, and z at the viewer."""

    object: str
    xyz: Triple = (0.0, 0.0, 0.0)
    rpy: Triple | None = None
    quat_xyzw: Quaternion | None = None
    quat_wxyz: Quaternion | None = None

    @field_validator("object")
    @classmethod
    def _lowered(cls, name: str) -> str:
        return name.lower()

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


class Settings(Strict):
    """The manual describes each. Units are SI."""

    address: Annotated[str, Field(pattern=r"^([\w.-]+|\[[0-9a-fA-F:.%\w]+\])$")]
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

    @field_validator("password", "address", mode="before")
    @classmethod
    def _as_typed(cls, value: Any, info: Any) -> Any:
        if isinstance(value, str):
            return value.strip() if info.field_name == "address" else value
        return str(value) if isinstance(value, int) else value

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
    """Raises `InputError`, with every problem. No message repeats a value, which might be a password."""
    stored = [it for name, it in project.drivers.items() if it.get("source", name) == "spot"]
    problems = [
        (key, f"'{key}' is the operator's to give on connecting, so take it out of the project's file")
        for key in OPERATORS_OWN
        if any(key in settings for settings in stored)
    ]
    try:
        settings = Settings.model_validate(dict(given))
    except ValidationError as invalid:
        problems += [(".".join(map(str, it["loc"])), _described(it)) for it in invalid.errors(include_input=False)]
    else:
        problems += _misfits(settings, project)
    if problems:
        raise InputError(
            project.bad_setting("spot", key, problem)
            if any(key.partition(".")[0] in settings for settings in stored)
            else Diagnostic("spot settings", 0, f"{key}: {problem}" if key not in problem else problem)
            for key, problem in problems
        )
    return settings


def _described(error: Any) -> str:
    key = ".".join(map(str, error["loc"]))
    if key == "address":
        return "give the robot's host name or IP address as 'address', with no port; it has no default"
    if error["type"] == "extra_forbidden":
        known = Settings if len(error["loc"]) == 1 else Tag
        return f"'{key}' is unknown; known keys: {', '.join(known.model_fields)}"
    return error["msg"].removeprefix("Value error, ")


def _misfits(settings: Settings, project: Project) -> list[tuple[str, str]]:
    """Each key, with what is wrong with it."""
    scene = project.scene
    problems = [
        (f"fiducials.{number}", f"fiducial {number} is on '{tag.object}'; known objects: {', '.join(scene)}")
        for number, tag in settings.fiducials.items()
        if tag.object not in scene
    ]
    if settings.anchor is not None:
        tag = settings.fiducials.get(settings.anchor)
        if tag is None:
            problems.append(("anchor", f"the anchor is fiducial {settings.anchor}, which 'fiducials' does not list"))
        elif tag.object in scene and not scene[tag.object].fixed:
            problems.append(("anchor", f"the anchor is on '{tag.object}', which can move; put it on something fixed"))
    if settings.certificate and not settings.certificate.is_file():
        problems.append(("certificate", f"the certificate {settings.certificate} is not a file"))
    return problems
