"""Seeded properties of the commands' shaping, against finite differences."""

import numpy as np
import pytest

from drivers.ros2.curves import Curve, braking, joined
from drivers.ros2.states import Clock

LIMITS = np.array([4.0, 8.0, 12.0])


def steady(position, velocity):
    return Curve(np.array([5.0, 6.0]), np.array([position, position + velocity]), np.array([velocity, velocity]))


def assert_smooth_and_ends_at_rest(curve):
    steps = np.diff(curve.times)[:, None]
    means = (curve.velocities[1:] + curve.velocities[:-1]) / 2
    assert np.allclose(np.diff(curve.positions, axis=0) / steps, means, atol=0.03)
    assert (np.abs(np.diff(curve.velocities, axis=0) / steps) <= LIMITS).all()
    assert not curve.velocities[-1].any()


@pytest.mark.parametrize("seed", range(20))
def test_a_step_in_the_target_is_closed_within_the_acceleration_limits(seed):
    target, gap, velocity = np.random.default_rng(seed).uniform(-1, 1, (3, 3)) * [[2], [0.3], [1]]
    curve = joined(steady(target, np.zeros(3)), 5.0, target + gap, velocity, LIMITS)
    assert np.allclose(curve.at(5.0), (target + gap, velocity)) and np.allclose(curve.positions[-1], target)
    assert_smooth_and_ends_at_rest(curve)


@pytest.mark.parametrize("seed", range(20))
def test_a_free_arm_brakes_straight_ahead_though_it_trails_and_a_blocked_one_is_unloaded(seed):
    position, velocity = np.random.default_rng(seed).uniform(-1.7, 1.7, (2, 3))
    free = braking(steady(position, velocity), 5.0, position - 0.1 * velocity, velocity, LIMITS)
    shortest = max((np.abs(velocity) / LIMITS).max(), 0.1)
    assert np.allclose(free.positions[-1], position + velocity * shortest / 2, atol=0.005)
    assert np.allclose(np.cross(free.positions - position, velocity), 0) and free.times[-1] - 5 < shortest + 0.03
    blocked = braking(steady(position, velocity), 5.0, position - 0.1 * velocity, np.zeros(3), LIMITS)
    assert np.allclose(blocked.positions[-1], position - 0.1 * velocity)
    for curve in (free, blocked):
        assert_smooth_and_ends_at_rest(curve)


def test_a_clock_is_never_judged_ahead_of_the_truth_and_follows_a_step_back():
    clock, rng = Clock(), np.random.default_rng(0)
    for now in np.arange(0, 10, 0.01):
        offset = 30.0 if now < 5 else 20.0
        clock.hear(now + offset - rng.exponential(0.02), now)
        if 1 < now < 5 or now > 8.1:
            assert offset - 0.003 < clock.offset <= offset
