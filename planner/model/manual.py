"""Motions that the operator asks for directly. Each is planned, certified and approved like a step."""

from dataclasses import dataclass
from typing import TypeAlias

from planner.model.pose import Vector


@dataclass(frozen=True)
class Jog:
    """Move one joint, the base's included, by this much."""

    joint: str
    by: float


@dataclass(frozen=True)
class Nudge:
    """Move a hand in a straight line, along the world's axes."""

    arm: str
    by: Vector


@dataclass(frozen=True)
class Home:
    """Take an arm to its home pose, which on a mobile base stows it."""

    arm: str


@dataclass(frozen=True)
class OpenGripper:
    arm: str


@dataclass(frozen=True)
class CloseGripper:
    arm: str


@dataclass(frozen=True)
class BackOut:
    """Draw a hand straight out of whatever it touches, until it is clear."""

    arm: str


Manual: TypeAlias = Jog | Nudge | Home | OpenGripper | CloseGripper | BackOut
