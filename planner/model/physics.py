"""The rules by which the simulator's true world behaves."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Physics:
    floor: float = 0.0
    """Height of the ground."""
