"""Keeping the rest of the robot out of things while a black box steers its hand."""

from drivers.execution import Execution
from drivers.jobs import Cause, Ended, Outcome
from planner.model.pose import Array
from planner.motion import Workspace


class Obstacles:
    """Slow to make for a large scene, so that is done off the driver thread.

    The hand and what it holds are left to the skill's volume, since they press on things. So are the objects that the
    skill moves: where they will be is not known.
    """

    def __init__(self, run: Execution, joints: tuple[str, ...]) -> None:
        self._run, self._joints, step, state = run, joints, run.step, run.job.state
        self._workspace = Workspace(run.robot, state.scene)
        skill = run.project.skills[step.action.skill]
        moved = {run.arm, *(motion.grip.object for motion in run.motions if motion.grip and motion.grip.object)}
        moved |= {skill.bind(step.action, skill.moves)} if skill.moves else set()
        self._without = {name for it in moved for name in (it, *state.riders(it)) if name in state.scene}
        by_hand = (frozenset((run.arm, name)) for name in state.scene)
        self._touch = run.project.touch.union(by_hand, *(motion.touch for motion in run.motions))

    def check(self, path: Array) -> None:
        """Halt, unless the way through these configurations is free."""
        run = self._run
        space = self._workspace.space(run.state, self._joints, margin=0.0, touch=self._touch, without=self._without)
        if hit := space.certify(path):
            message = f"'{run.step.action.skill}' was about to run {hit.first} into {hit.second}."
            raise Ended(Outcome.HALTED, Cause.VOLUME, message)
