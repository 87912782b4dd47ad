"""The `native` policy: a skill that is built into the robot. It is watched, and can be stopped, but not slowed."""

from drivers.execution import Execution, Periods, Wait
from drivers.guard import Guard
from drivers.interface import Progress
from drivers.jobs import Cause, Ended, Native, Outcome


def native(run: Execution, guard: Guard) -> Periods:
    name = run.policy.source
    run.resting = False
    run.command(Native(name, run.step.action))
    while True:
        paused, run.speed = run.speed == 0, 1.0  # its time limit runs at full speed, as it does
        if paused:
            raise Ended(Outcome.STOPPED, Cause.STOP, f"The native skill '{name}' cannot be paused, so it was stopped.")
        yield Wait.PERIOD
        status = run.driver.native_status()
        run.reached(status.fraction * run.duration)
        if status.progress is Progress.FAILED:
            raise Ended(Outcome.FAILED, Cause.SKILL, status.reason or f"The native skill '{name}' failed.")
        if status.progress is Progress.DONE:
            break
    deadline = run.measurement.time + run.driver.tolerances.settling
    while run.joints.moving(run.measurement) is not None:
        if run.measurement.time > deadline:
            raise Ended(Outcome.FAILED, Cause.SKILL, f"The native skill '{name}' ended with the robot still moving.")
        yield Wait.PERIOD
