import numpy as np
import pytest

from drivers.guard import Polyline
from drivers.interface import Tolerances
from drivers.joints import Joints
from drivers.playhead import STEP, Playhead
from tests.drivers.bench import rig, swing


@pytest.mark.parametrize("seed", range(12))
def test_any_changes_of_speed_keep_to_the_path_and_the_limits_and_every_segment_ends_at_rest(seed):
    rng, state = np.random.default_rng(seed), rig().state
    names = state.robot.arms["left"].joints
    trajectory = swing(state, *(dict(zip(names, rng.uniform(-0.5, 0.5, 7), strict=True)) for _ in range(3))).trajectory
    limits = Joints(state.robot, Tolerances()).acceleration
    playhead, path, now, wanted, sent = Playhead(trajectory, limits), Polyline(trajectory.positions), 0.0, 1.0, None
    while not playhead.finished:
        if rng.random() < 0.05:
            wanted = rng.choice([0.0, 0.1, 0.5, 1.0, 1.0])
        times, positions, velocities = playhead.ahead(now, wanted, 0.1)
        assert np.all(np.abs(np.diff(velocities, axis=0)) / STEP <= 1.1 * limits)
        assert np.abs(np.diff(positions, axis=0) / STEP - (velocities[1:] + velocities[:-1]) / 2).max() < 0.06
        assert not velocities[-1].any()
        assert max(map(path.distance, positions[::7])) < 1e-9
        if sent is not None:
            assert np.allclose(positions[0], sent[0]) and np.allclose(velocities[0], sent[1])
        late = min(int(rng.choice([2, 2, 2, 15])), len(times) - 1)
        sent, now = (positions[late], velocities[late]), now + times[late]
        playhead.advance(now)
    assert np.allclose(sent[0], trajectory.positions[-1])


@pytest.mark.parametrize("speed", [0.1, 1.0])
def test_a_steady_speed_stretches_time_and_nothing_else(speed):
    trajectory = swing(rig().state, {"left_A1": 1.0}).trajectory
    playhead, now = Playhead(trajectory, np.full(trajectory.positions.shape[1], 4.0)), 0.0
    while not playhead.finished:
        assert playhead.ahead(now, speed, 0.1)[1][0] == pytest.approx(trajectory.at(now * speed))
        playhead.advance(now := now + 0.02)
    assert now == pytest.approx(trajectory.duration / speed, abs=0.021)
