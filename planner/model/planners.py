"""The motion planners that a project may choose."""

OMPL_PLANNERS = (
    "RRTConnect",
    "RRT",
    "RRTstar",
    "InformedRRTstar",
    "AORRTC",
    "BITstar",
    "KPIECE1",
    "BKPIECE1",
    "LBKPIECE1",
)
"""Those that a seed and a count of iterations fix. PRM, for one, divides its work by the clock."""
MOTION_PLANNERS = ("rrt-connect", "ompl", *(f"ompl:{name}" for name in OMPL_PLANNERS))
