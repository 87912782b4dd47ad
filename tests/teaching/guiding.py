"""Demonstrations as a robot with no perception measures them: a shaky hand, and objects that never seem to move."""

from itertools import pairwise

import numpy as np

from planner.motion import Workspace
from tasp_app import Demonstration, pose

DOWN = (np.pi, 0, np.pi)
OPEN, ON_HANDLE, ON_PART = 0.035, 0.01, 0.015
CSV = """Pulling the drawer;;;;;;;;;
time;x;y;z;roll;pitch;yaw;travel;take;release
0;-0,04;0;0,11;3,1416;0;3,1416;0;;
1;-0,04;0;0,03;3,1416;0;3,1416;0;Drawer;
2;-0,11;0;0,03;3,1416;0;3,1416;0,4667;;
3;-0,18;0;0,03;3,1416;0;3,1416;0,9333;;drawer
4;-0,18;0;0,11;3,1416;0;3,1416;0,9333;;
"""


def guided(project, stops, *, state=None, seed=0, noise=2e-4, yaw=0.0):
    """`stops` are the hand's position and the fingers' value, a second apart, measured at 25 Hz."""
    state, rng = state or project.state, np.random.default_rng(seed)
    rows = np.concatenate([np.linspace(a, b, 25) for a, b in pairwise([(*at, fingers) for at, fingers in stops])])
    workspace, hands = (
        Workspace(project.robot, project.scene),
        pose(rows[:, :3], np.add(DOWN, (0, 0, yaw)) + 0 * rows[:, :3]),
    )
    first = workspace.ik("arm", hands[:1], state.q, seed=0, restarts=0)[0]
    q, solved = workspace.follow("arm", hands[None], first)
    assert solved[0]
    q = q[0] + rng.normal(0, noise, q[0].shape)
    q[:, project.robot.variable_index["grip"]] = rows[:, 3] + rng.normal(0, noise / 10, len(rows))
    return Demonstration(f"take {seed}", tuple(np.arange(len(q)) / 25), tuple(map(state.at, q)))


def pull(project, *, shift=(0, 0, 0), waits=0, **options):
    handle = project.state.pose("drawer")[:3, 3] + (-0.04, 0, 0.03) + shift
    up, out = np.array([0, 0, 0.08]), handle - (0.14, 0, 0)
    stops = [(handle + up, OPEN), *[(handle, OPEN)] * (1 + waits), (handle, ON_HANDLE), (out, ON_HANDLE), (out, OPEN)]
    return guided(project, [*stops, (out + up, OPEN)], **options)


def carry(project, *, drop=0.0, to="bowl", **options):
    """From the open drawer. With nowhere to go, it ends with the part in the hand."""
    state = project.state.turned("drawer", 0.15)
    part, up = state.pose("part")[:3, 3] + (0, 0, 0.015), np.array([0, 0, 0.12])
    stops = [(part + up, OPEN), (part, OPEN), (part, ON_PART), (part + up, ON_PART)]
    if to:
        goal = state.pose(to)[:3, 3] + (0, 0, 0.047 + drop)
        stops += [(goal + up, ON_PART), (goal, ON_PART), (goal, OPEN), (goal + up, OPEN)]
    return guided(project, stops, state=state, **options)
