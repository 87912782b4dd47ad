"""Distances by MuJoCo, at poses from the model's own kinematics. It shares no code with the kernels."""

import itertools

import mujoco
import numpy as np

from planner.model.shapes import Box, Capsule, Cylinder, Sphere

FAR = 0.3


class Oracle:
    """The pairs that a motion of `joints` must keep apart, and how far apart they are.

    `pushed` names an object that travels along its joint meanwhile.
    """

    def __init__(self, state, joints, ignored=(), pushed=None):
        self.state, robot = state, state.robot
        bodies = {name: item.geoms for name, item in state.scene.items()}
        bodies |= {link.name: link.collisions for link in robot.links}
        self.geoms = [(name, geom) for name, geoms in bodies.items() for geom in geoms]
        spec = mujoco.MjSpec()
        for _, geom in self.geoms:
            spec.worldbody.add_geom(**_described(geom.shape))
        spec.option.ccd_tolerance, spec.option.ccd_iterations = 1e-9, 200
        self.model = spec.compile()
        self.data = mujoco.MjData(self.model)
        mujoco.mj_forward(self.model, self.data)
        holders = {name: state.carrier(name) for name in state.scene}
        on = {name: robot.arms[arm].tool for name, arm in holders.items() if arm}
        drivers = {
            name: {j.name for j in robot.joints if on.get(name, name) in _below(robot, j, joints)} for name in bodies
        }
        travelling = (pushed, *state.riders(pushed)) if pushed else ()
        drivers |= {name: {*drivers[name], None} for name in travelling}
        skipped = {frozenset(pair) for pair in ignored}
        skipped |= {frozenset((name, link)) for name in on.keys() - travelling for link in robot.hands[holders[name]]}
        self.pairs = [
            (i, k)
            for (i, (a, _)), (k, (b, _)) in itertools.combinations(enumerate(self.geoms), 2)
            if drivers[a] != drivers[b] and frozenset((a, b)) not in skipped
        ]

    def distances(self, q):
        """By pair of bodies, for those that are near."""
        state = self.state.at(q)
        poses = dict(zip(state.robot.link_index, state.robot.link_poses(q), strict=True))
        poses |= {name: state.pose(name) for name in state.scene}
        placed = np.array([poses[name] @ geom.body_tform_geom for name, geom in self.geoms])
        self.data.geom_xpos, self.data.geom_xmat = placed[:, :3, 3], placed[:, :3, :3].reshape(-1, 9)
        pairs = np.array(self.pairs)
        apart = np.linalg.norm(np.subtract(*placed[pairs.T, :3, 3]), axis=1) - self.model.geom_rbound[pairs].sum(1)
        found = {}
        for i, k in pairs[apart < FAR]:
            key = frozenset((self.geoms[i][0], self.geoms[k][0]))
            found[key] = min(found.get(key, FAR), mujoco.mj_geomDistance(self.model, self.data, i, k, FAR, None))
        return found

    def spare(self, q, margin=0.0):
        """The least distance, less the margin for standing objects."""
        standing = {name for name in self.state.scene if not self.state.carrier(name)}
        return min((gap - margin * bool(pair & standing) for pair, gap in self.distances(q).items()), default=FAR)


def ignored_pairs(workspace):
    names = workspace.packed.names
    return [(names[a], names[b]) for a, b in np.argwhere(workspace.packed.ignored)]


def _below(robot, joint, moving):
    if (joint.mimic.joint if joint.mimic else joint.name) not in moving:
        return ()
    links = {joint.child}
    for other in robot.joints:
        if other.parent in links:
            links.add(other.child)
    return links


def _described(shape):
    kinds = mujoco.mjtGeom
    match shape:
        case Box(size):
            return {"type": kinds.mjGEOM_BOX, "size": np.array(size) / 2}
        case Sphere(radius):
            return {"type": kinds.mjGEOM_SPHERE, "size": [radius, 0, 0]}
        case Cylinder(radius, length):
            return {"type": kinds.mjGEOM_CYLINDER, "size": [radius, length / 2, 0]}
        case Capsule(radius, length):
            return {"type": kinds.mjGEOM_CAPSULE, "size": [radius, length / 2, 0]}
    raise TypeError(shape)
