"""Telling a walk that was blocked from one that strayed."""

import numpy as np

from drivers.execution import Execution

CRAWL = 0.25
"""Of the speed that it was told to have: a base that is slower makes no headway."""


def blocked(run: Execution, joint: int) -> str | None:
    """What to tell the operator of a joint that is out of tolerance, if that is because the base makes no headway.

    It is judged by measurement. A robot that is streamed a walk knows only the next fraction of a second of it.
    """
    base, measurement = run.robot.base, run.measurement
    if base is None or run.segment is None or joint not in (floor := run.robot.indices(base.joints[:2])):
        return None
    wanted = float(np.linalg.norm(run.segment.trajectory.velocities[0, floor]))
    if np.linalg.norm(measurement.velocities[floor]) > max(CRAWL * wanted, run.driver.tolerances.still[1]):
        return None
    short = np.linalg.norm((run.motions[-1].trajectory.positions[-1] - measurement.q)[floor])
    return f"The walk was blocked, {short:.2f} m short of its goal."
