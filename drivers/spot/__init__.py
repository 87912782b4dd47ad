"""Boston Dynamics' Spot with its arm, through the maker's SDK."""

from drivers.spot.driver import SpotDriver

__all__ = ["SpotDriver"]
