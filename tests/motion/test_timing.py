import numpy as np
import pytest

from planner.model.shapes import Box
from planner.motion import time_path
from planner.motion.timing import CLOSE_BLEND, TURNING_LIMITS
from tests.motion.worlds import BASE, cart, densify, home, iiwas, thing, world

ROBOT = iiwas("left")
JOINTS = ROBOT.arms["left"].joints
SPEEDS = np.array([joint.velocity for joint in ROBOT.variables])
ACCELERATIONS = np.array([j.acceleration if j.acceleration < np.inf else TURNING_LIMITS[1] for j in ROBOT.variables])


def assert_followable(trajectory, path):
    steps = np.diff(trajectory.times)[:, None]
    assert trajectory.times[0] == 0
    assert ((steps > 0) & (steps < 0.0201)).all()
    assert trajectory.positions[[0, -1]] == pytest.approx(path[[0, -1]], abs=1e-9)
    assert not trajectory.velocities[[0, -1]].any()
    mean = np.diff(trajectory.positions, axis=0) / steps
    assert (np.abs(mean) <= SPEEDS * 1.0001).all()
    assert (np.abs(trajectory.velocities) <= SPEEDS * 1.0001).all()
    assert (np.abs(np.diff(trajectory.velocities, axis=0)) / steps <= ACCELERATIONS * 1.001).all()
    assert (np.abs(np.diff(mean, axis=0)) / (steps[1:] + steps[:-1]) * 2 <= ACCELERATIONS * 1.01).all()
    assert (np.abs(mean - trajectory.velocities[1:]) <= ACCELERATIONS * steps).all()


def stray(points, path):
    """The farthest that any point is from the path."""
    legs = np.diff(path, axis=0)
    offsets = points[:, None] - path[:-1]
    shares = np.clip((offsets * legs).sum(-1) / ((legs * legs).sum(-1) + 1e-30), 0, 1)
    return np.linalg.norm(offsets - shares[..., None] * legs, axis=-1).min(1).max()


def along(*values):
    """A path of the first joints alone."""
    path = np.tile(home(ROBOT), (len(values), 1))
    path[:, : np.shape(values)[1]] = values
    return path


@pytest.mark.parametrize("seed", range(30))
def test_any_path_is_timed_within_limits(seed):
    rng = np.random.default_rng(seed)
    steps = rng.normal(size=(rng.integers(1, 40), 8)) * 10.0 ** rng.uniform(-5, 0, (1, 1) if seed % 2 else (8,))
    steps *= rng.choice([0, 1, 1, 1, 0.01], (len(steps), 1)) * (np.arange(8) < 7)
    path = np.cumsum([home(ROBOT), *steps, *-steps[:3]], axis=0)
    trajectory = time_path(ROBOT, JOINTS, path)
    assert_followable(trajectory, path)
    assert stray(trajectory.positions, path) <= CLOSE_BLEND * 1.001


@pytest.mark.parametrize("distance", [0.01, 0.5, 5.0])
def test_one_leg_takes_the_least_time(distance):
    speed, acceleration = min(SPEEDS[0], np.sqrt(distance * ACCELERATIONS[0])), ACCELERATIONS[0]
    duration = time_path(ROBOT, JOINTS, along([0], [distance])).duration
    assert duration == pytest.approx(distance / speed + speed / acceleration, rel=0.02)


@pytest.mark.parametrize("count", [1, 3])
def test_a_path_of_no_length_takes_no_time(count):
    trajectory = time_path(ROBOT, JOINTS, along(*[[0.3]] * count))
    assert trajectory.times.tolist() == [0]
    assert trajectory.at(1.0)[0] == 0.3


def test_a_dense_curve_flows_and_a_reversal_reaches_its_tip():
    angles = np.linspace(0, 3, 150)
    arc = along(*np.column_stack([np.cos(angles), np.sin(angles)]))
    path = np.concatenate([arc, arc[-2::-1]])
    trajectory = time_path(ROBOT, JOINTS, path)
    assert_followable(trajectory, path)
    assert (~trajectory.velocities.any(1)).sum() == 3
    assert np.linalg.norm(trajectory.positions - arc[-1], axis=1).min() < 1e-9
    assert trajectory.duration < 7


def test_durations_keep_a_recorded_pace_and_its_pauses():
    path = densify(along([0], [0.5]), 0.02)
    path = np.concatenate([path, path[-1:], path[-2::-1]])
    durations = np.where(np.diff(path[:, 0]) == 0, 1.0, 0.1)
    trajectory = time_path(ROBOT, JOINTS, path, durations=durations)
    assert_followable(trajectory, path)
    assert durations.sum() <= trajectory.duration < durations.sum() * 1.1
    assert np.abs(trajectory.velocities).max() <= 0.2001
    assert np.ptp(trajectory.times[trajectory.positions[:, 0] > 0.5 - CLOSE_BLEND]) > 0.95
    with pytest.raises(ValueError, match="durations"):
        time_path(ROBOT, JOINTS, path, durations=durations[1:])


@pytest.mark.parametrize("gap", [1.0, 0.02, 0.002, 1e-5, -1e-3])
def test_a_corner_is_blended_as_widely_as_what_stands_in_it_allows(gap):
    robot = cart(Box((0.2, 0.2, 0.2)))
    workspace, state = world(robot, [thing("corner", Box((1, 1, 1)), (-0.6 - gap, 0.6 + gap, 0))])
    space, path = workspace.space(state, BASE, margin=0), np.array([(-1.0, 0, 0), (0, 0, 0), (0, 1, 0)])
    trajectory = space.timed(path)
    if gap < 0:
        assert trajectory is None
        return
    x, y, _ = densify(trajectory.positions, 1e-4).T
    assert (np.minimum(-x, y) < gap).all()
    assert trajectory.velocities[1:-1].any(1).all() == (gap > 1e-5)
    assert np.minimum(-x, y).max() >= (min(gap / 5, 0.01) if gap > 1e-5 else 0)
