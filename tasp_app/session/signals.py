"""What is plotted beside a measurement."""

from typing import TYPE_CHECKING

import numpy as np

from drivers import jobs
from drivers.interface import Measurement, Segment
from drivers.needs import policy_of
from planner.model.plan import Motion, Phase
from planner.model.project import Project
from planner.model.state import WorldState
from tasp_app.session.values import Signals

if TYPE_CHECKING:
    from planner.motion.workspace import Workspace


class Gauges:
    """Clearance is read only once `prepare` has run, since the collision kernels take a while to load."""

    def __init__(self) -> None:
        self.status: tuple[tuple[str, str], ...] = ()
        self._workspace: Workspace | None = None

    def prepare(self, project: Project) -> None:
        """Slow, and safe on any thread."""
        from planner.motion.workspace import Workspace

        workspace = Workspace(project.robot, project.scene)
        for arm in project.robot.arms.values():
            workspace.space(project.state, arm.joints, margin=0.0).clearance(project.state.q[None])
        self._workspace = workspace

    def read(self, project: Project, report: jobs.Measured, segment: Segment | None, state: WorldState) -> Signals:
        measurement, job = report.measurement, report.job
        arm = job.step.arm if job else None
        forces = [hand.force for name, hand in measurement.hands.items() if arm in (None, name)]
        force = max((float(np.linalg.norm(force)) for force in forces if force is not None), default=None)
        if job is None or not job.step.motions(job.phase):
            return Signals(force=force, age=measurement.age, status=self.status)
        motion, _ = job.step.moment(report.fraction * job.step.duration(job.phase), job.phase)
        return Signals(
            tracking=_tracking(project, measurement, segment) if segment else None,
            force=force,
            force_target=float(np.linalg.norm(motion.force)) if motion.force else None,
            force_limit=policy_of(project, job.step).force_limit if job.phase is Phase.POLICY else None,
            clearance=self._clearance(state, motion),
            age=measurement.age,
            progress=report.fraction,
            status=self.status,
        )

    def _clearance(self, state: WorldState, motion: Motion) -> float | None:
        if self._workspace is None or self._workspace.scene is not state.scene:
            return None
        space = self._workspace.space(state, motion.trajectory.joints, margin=0.0, touch=motion.touch)
        clearance = float(space.clearance(state.q[None])[0])
        return clearance if np.isfinite(clearance) else None


def _tracking(project: Project, measurement: Measurement, segment: Segment) -> float:
    target = segment.trajectory.at(measurement.time - measurement.age - segment.start)
    moved = project.robot.indices(segment.trajectory.joints)
    return float(np.abs(measurement.q - target)[moved].max(initial=0.0))
