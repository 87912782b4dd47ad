"""The objects in a running MuJoCo model: their poses, joints and contacts."""

from collections.abc import Iterator
from typing import NamedTuple

import mujoco
import numpy as np
from numpy.typing import NDArray

from drivers.sim.build import EVERYTHING, HOLDER, THING, is_free
from planner.model.pose import Array, Pose, translation
from planner.model.state import WorldState


class Touch(NamedTuple):
    """One point of contact, seen from one of its two sides."""

    other: int
    """The body on the other side."""
    geom: int
    other_geom: int
    point: Array
    force: Array
    """On the other side, along the normal."""


class Bodies:
    def __init__(self, model: mujoco.MjModel, data: mujoco.MjData, state: WorldState) -> None:
        self.model, self.data, self._scene = model, data, state.scene
        self.ids = {name: model.body(f"object {name}").id for name in state.scene}
        self.names = {body: name for name, body in self.ids.items()}
        self._all = np.array(list(self.ids.values()), int)
        self._travels: dict[str, int] = {}
        """Where in `qpos` each object that is still on its joint has its value."""
        for name, placement in state.placements.items():
            joint = state.scene[name].joint
            if joint is None or placement.joint is None:
                continue
            self._travels[name] = model.joint(f"travel {name}").qposadr[0]
            data.qpos[self._travels[name]] = placement.joint
            if joint.pitch:
                data.joint(f"advance {name}").qpos = placement.joint * joint.pitch
            if is_free(state, name):
                model.geom_contype[self.geoms(name)] = 0
                model.geom_conaffinity[self.geoms(name)] = EVERYTHING & ~HOLDER

    def geoms(self, name: str) -> slice:
        first = self.model.body_geomadr[self.ids[name]]
        return slice(first, first + self.model.body_geomnum[self.ids[name]])

    def world_tform_bodies(self, bodies: NDArray[np.int64] | list[int]) -> Pose:
        out = translation(self.data.xpos[bodies])
        out[:, :3, :3] = self.data.xmat[bodies].reshape(-1, 3, 3)
        return out

    def pose(self, name: str) -> Pose:
        return self.world_tform_bodies([self.ids[name]])[0]

    def poses(self) -> dict[str, Pose]:
        return dict(zip(self.ids, self.world_tform_bodies(self._all), strict=True))

    def joints(self) -> dict[str, float]:
        """The values of those that are still on their joints."""
        limits = {name: joint.limit for name in self._travels if (joint := self._scene[name].joint)}
        return {name: min(max(self.data.qpos.item(self._travels[name]), 0.0), limits[name]) for name in limits}

    def lock(self, name: str, locked: bool) -> None:
        joint = self._scene[name].joint
        if joint and name in self._travels:
            value = self.joints()[name]
            self.model.joint(f"travel {name}").range = (value, value + 1e-6) if locked else (0, joint.limit)

    def let_go(self) -> None:
        """Free whatever has travelled past its threshold."""
        for name, value in self.joints().items():
            joint = self._scene[name].joint
            if joint and joint.lets_go_at is not None and value >= joint.lets_go_at:
                del self._travels[name]
                self.data.eq_active[self.model.equality(f"seat {name}").id] = False
                self.model.geom_contype[self.geoms(name)] = THING
                self.model.geom_conaffinity[self.geoms(name)] |= HOLDER

    def touches(self, bodies: NDArray[np.int64] | list[int], other: int | None = None) -> Iterator[Touch]:
        """Where these bodies press on another, or on any. Things that have long lain still report nothing."""
        if not self.data.ncon:
            return
        contacts = self.data.contact
        pairs = self.model.geom_bodyid[contacts.geom]
        wrench = np.empty(6)
        for i, side, _ in zip(*np.nonzero(pairs[..., None] == bodies), strict=True):
            if other is not None and pairs[i, 1 - side] != other:
                continue
            mujoco.mj_contactForce(self.model, self.data, i, wrench)
            if wrench[0] > 0:
                force = contacts.frame[i, :3] * (-wrench[0] if side else wrench[0])
                yield Touch(
                    pairs[i, 1 - side], contacts.geom[i, side], contacts.geom[i, 1 - side], contacts.pos[i], force
                )
