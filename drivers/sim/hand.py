"""One arm's hand: fingers that close until they stall, and the weld that stands for a sound grasp."""

from collections import defaultdict

import mujoco
import numpy as np

from drivers.sim.bodies import Bodies
from drivers.sim.build import FIRM, PADDED, arm_bit
from drivers.sim.geoms import quat_wxyz_of
from drivers.sim.servo import Servo
from planner.model.pose import Array, Pose, invert
from planner.model.state import WorldState

FLANGE_REACH = 0.02
"""Metres within which a bare flange takes hold."""
LEAST_SQUEEZE = 1.0
"""Newtons across the grip that count as a finger pressing."""
STILL = 0.002
"""Of their travel: fingers that move less than this in a tick are at rest."""
SETTLE = 0.07
"""Seconds for which they must be."""


class SimHand:
    def __init__(self, arm: str, state: WorldState, bodies: Bodies, servo: Servo) -> None:
        robot = state.robot
        self._arm, self._scene, self._bodies, self._servo = arm, state.scene, bodies, servo
        self._arms = tuple(robot.arms)
        self._gripper, self._bit = robot.arms[arm].gripper, arm_bit(robot, arm)
        self._links = np.array([bodies.model.body(f"link {link}").id for link in robot.hands[arm]])
        self._tool = bodies.model.body(f"link {robot.arms[arm].tool}").id
        self.held: str | None = None
        """What it is shut on, a handle included."""
        self.busy = False
        self._closing = False
        self._wanted: str | None = None
        self._rest_position, self._rest_time = 0.0, 0.0
        if (held := state.held_by(arm)) and not state.scene[held].fixed:
            self._take(held)

    @property
    def world_tform_tool(self) -> Pose:
        return self._bodies.world_tform_bodies([self._tool])[0]

    def grip(self, close: bool, wanted: str | None = None) -> None:
        """`wanted` only tells a bare flange which to take, of the things within its reach."""
        if close and self.held:
            return
        if self.held:
            self._weld(self.held, False)
            self.held = None
        self.busy, self._closing, self._wanted, self._rest_time = True, close, wanted, 0.0
        if self._gripper:
            self._aim(self._gripper.closed if close else self._gripper.open)

    def stop(self) -> None:
        if self.busy:
            self.busy = False
            self._aim(self._fingers())

    def update(self, seconds: float) -> str | None:
        """After a tick. Gives the object that it has just taken hold of, if any."""
        if not self.busy:
            return None
        if gripper := self._gripper:
            self._rest_time += seconds
            if abs(self._fingers() - self._rest_position) > STILL * abs(gripper.open - gripper.closed):
                self._rest_position, self._rest_time = self._fingers(), 0.0
            if self._rest_time < SETTLE:
                return None
        self.busy = False
        if self._closing and (found := self._pinched() if gripper else self._within_reach()):
            self._take(found)
            return found
        return None

    def force(self) -> Array:
        """What the world exerts on the hand and its load, as of the last `mj_rnePostConstraint`."""
        model, external = self._bodies.model, self._bodies.data.cfrc_ext[:, 3:]
        total = external[self._links].sum(0)
        if self.held is not None and self.held not in self._bodies.joints():
            total += external[model.body_rootid == self._bodies.ids[self.held]].sum(0)
        return total

    def _fingers(self) -> float:
        if self._gripper is None:
            return 0.0
        return float(self._bodies.data.qpos[self._servo.positions[self._servo.index[self._gripper.joint]]])

    def _aim(self, value: float) -> None:
        if self._gripper:
            self._servo.target[self._servo.index[self._gripper.joint]] = value

    def _pinched(self) -> str | None:
        """What is squeezed from both sides. A handle cannot slide to meet the other finger, so for it one will do."""
        assert self._gripper
        grip_axis, centre = self.world_tform_tool[:3, [1, 3]].T
        squeezes: dict[str, Array] = defaultdict(lambda: np.zeros(2))
        for touch in self._bodies.touches(self._links):
            name = self._bodies.names.get(touch.other)
            across, offset = touch.force @ grip_axis, (touch.point - centre) @ grip_axis
            if name and not self._scene[name].fixed and abs(offset) <= self._gripper.width / 2:
                squeezes[name][int(across > 0)] += abs(across) * (abs(across) > np.linalg.norm(touch.force) / 2)
        jointed = self._bodies.joints()
        firmness = {name: sides.max() if name in jointed else sides.min() for name, sides in squeezes.items()}
        return max(
            (name for name in firmness if firmness[name] >= LEAST_SQUEEZE), key=firmness.__getitem__, default=None
        )

    def _within_reach(self) -> str | None:
        model, data = self._bodies.model, self._bodies.data
        probe = model.geom(f"probe {self._arm}").id
        gaps = sorted(
            (mujoco.mj_geomDistance(model, data, probe, geom, 2 * FLANGE_REACH, None), name)
            for name, thing in self._scene.items()
            if not thing.fixed
            for geom in range(model.ngeom)[self._bodies.geoms(name)]
        )
        near = [name for gap, name in gaps if gap <= FLANGE_REACH]
        return self._wanted if self._wanted in near else next(iter(near), None)

    def _take(self, name: str) -> None:
        self.held = name
        self._weld(name, True)
        self._aim(self._fingers())

    def _weld(self, name: str, active: bool) -> None:
        """While it lasts, the arm does not collide with its load, and bears its weight without sagging."""
        model, weld = self._bodies.model, self._bodies.model.equality(f"grasp {self._arm} {name}")
        self._bodies.data.eq_active[weld.id] = active
        tool_tform_object = invert(self.world_tform_tool) @ self._bodies.pose(name)
        weld.data[:10] = (*invert(tool_tform_object)[:3, 3], 0, 0, 0, *quat_wxyz_of(tool_tform_object))
        carried = any(self._bodies.data.eq_active[model.equality(f"grasp {arm} {name}").id] for arm in self._arms)
        model.body_gravcomp[self._bodies.ids[name]] = carried
        geoms = self._bodies.geoms(name)
        model.geom_solimp[geoms], model.geom_priority[geoms] = PADDED if carried else FIRM["solimp"], carried
        accepted = model.geom_conaffinity[geoms]
        accepted[:] = accepted & ~self._bit if active else accepted | self._bit
