"""Collision checks, inverse kinematics, and paths that are planned, shortened, timed and certified.

`q` is always a full configuration, in float64. All results are fixed by their seeds, and budgets count samples.

Shapes are exact, to about a micrometre in single precision, and touching counts as a hit. A mesh is its surface, so
something wholly inside one does not hit it; no certified motion can get there from outside.
"""

from planner.motion.contacts import Collision, Contacts
from planner.motion.pushing import PushingSpace
from planner.motion.space import Space
from planner.motion.timing import time_path
from planner.motion.warm import is_compiled, warm_up
from planner.motion.workspace import Workspace

__all__ = ["Collision", "Contacts", "PushingSpace", "Space", "Workspace", "is_compiled", "time_path", "warm_up"]
