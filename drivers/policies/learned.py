"""The `learned` policy: an ONNX network that turns one observation into a chunk of actions.

Its input has shape (1, 15) and its output (1, actions, 15), both float32. The first thirteen numbers of each are a
place in the skill's frame: the base's x, y, and the cosine and sine of its yaw; then the hand's position, x axis and
y axis. An observation ends with the moved object's travel, and 1 if the hand holds something. An action ends with
`done`, which counts above 0.5, and `grip`, which closes above 0.5 and opens below -0.5.
"""

from typing import Any

import numpy as np

from drivers.execution import Execution, Periods
from drivers.guard import Guard
from drivers.policies.steering import Chunk, Move, Observation, bad_action, executed, steer
from planner.model.pose import Array, Pose, translation

WIDTH = 15


def learned(run: Execution, guard: Guard) -> Periods:
    return steer(run, guard, Network(run))


def encode(base: Array | None, hand: Pose, *rest: float) -> Array:
    """A place, and then the two numbers that end an observation or an action."""
    x, y, yaw = (0.0, 0.0, 0.0) if base is None else base
    return np.array([x, y, np.cos(yaw), np.sin(yaw), *hand[:3, 3], *hand[:3, 0], *hand[:3, 1], *rest])


def decode(action: Array) -> Move:
    """The axes need be neither of unit length nor square to each other."""
    z = np.cross(action[7:10], action[10:13])
    axes = np.array([action[7:10], np.cross(z, action[7:10]), z]).T
    hand = translation(action[4:7])
    with np.errstate(invalid="ignore"):  # parallel axes give NaN, which halts the policy
        hand[:3, :3] = axes / np.linalg.norm(axes, axis=0)
    base = np.array([action[0], action[1], np.arctan2(action[3], action[2])])
    return Move(hand, base, close=None if abs(action[14]) <= 0.5 else bool(action[14] > 0))


class Network:
    def __init__(self, run: Execution) -> None:
        self.run, self.file = run, run.project.folder / run.policy.source
        self._session: Any = None
        self._running: Any = None

    def open(self) -> None:
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        settings = onnxruntime.SessionOptions()
        settings.intra_op_num_threads = 1
        self._running = onnxruntime.RunOptions()
        self._session = onnxruntime.InferenceSession(str(self.file), settings, providers=["CPUExecutionProvider"])
        shapes = [tuple(given.shape) for given in self._session.get_inputs()]
        if len(shapes) != 1 or shapes[0][1:] != (WIDTH,):
            raise bad_action(f"{self.file.name} must take one input of shape (1, {WIDTH}), and takes {shapes}.")

    def choose(self, observation: Observation) -> Chunk:
        seen = encode(observation.base, observation.hand, observation.travel or 0.0, float(bool(observation.holding)))
        feed = {self._session.get_inputs()[0].name: seen[None].astype(np.float32)}
        output = np.asarray(self._session.run(None, feed, self._running)[0], float)
        if output.ndim != 3 or output.shape[::2] != (1, WIDTH) or not output.size:
            raise bad_action(f"{self.file.name} must give shape (1, actions, {WIDTH}), and gave {output.shape}.")
        if not np.isfinite(output).all():
            raise bad_action(f"{self.file.name} gave an action that is not a number.")
        actions = output[0]
        ends = np.flatnonzero(actions[: executed(self.run, len(actions)), 13] > 0.5)
        return Chunk(tuple(map(decode, actions[: ends[0] + 1] if len(ends) else actions)), done=bool(len(ends)))

    def close(self) -> None:
        if self._running is not None:
            self._running.terminate = True
