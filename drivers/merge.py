"""From a measurement to a belief."""

from drivers.interface import Measurement
from planner.model.state import WorldState


def merge(believed: WorldState, measurement: Measurement) -> WorldState:
    """What is measured replaces what was believed, and the rest stays."""
    raise NotImplementedError
