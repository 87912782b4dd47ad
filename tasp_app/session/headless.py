"""One run from plan to goal, with no window. It works a `Session` through the same calls as the console does."""

import contextlib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from drivers.sim.faults import Shift, parse_fault
from drivers.thread import check_speed
from planner.model.diagnostics import bad
from planner.model.project import Project
from planner.model.request import check_search
from tasp_app.session import events as e
from tasp_app.session.belief import Belief
from tasp_app.session.pilot import Operator, Pilot
from tasp_app.session.rig import SIMULATOR
from tasp_app.session.session import Session
from tasp_app.session.tally import Report, RunStatus, Tally
from tasp_app.session.trust import require_trust
from tasp_app.session.values import Activity


def run(
    project: Project,
    belief: Belief | None = None,
    *,
    approve_all: bool = False,
    operator: Operator | None = None,
    driver: str = SIMULATOR,
    settings: Mapping[str, Any] | None = None,
    speed: float | None = None,
    seed: int = 0,
    time_limit: float = 30.0,
    faults: Iterable[str] = (),
    open_loop: bool = False,
    record: str | Path | bool = True,
    listen: Callable[[e.Event], None] | None = None,
    warm: Session | None = None,
) -> Report:
    """Plan and execute. In the simulator, the same arguments give the same run. Bad ones raise `InputError`.

    `approve_all` approves steps, never facts, and after a skill that failed senses again and replans. It does not go
    on after a guard's trip or a lost link. It, `faults` and `open_loop` are for the simulator alone. `open_loop`
    checks only envelopes, and never recovers. Ctrl-C stops the robot, and the run is reported as halted.
    `warm` is a session to use and leave open, which saves starting a planner; make it with the same `open_loop`.
    """
    faults = tuple(faults)
    check_search(seed, time_limit)
    simulated = check_run(project, driver, settings, speed, approve_all, faults, open_loop)
    late = [fault for fault in faults if isinstance(parse_fault(fault, project), Shift)]

    with contextlib.ExitStack() as ending:
        session = warm or ending.enter_context(Session(realtime=not simulated, record=False, open_loop=open_loop))
        session.record_next(record)
        tally = Tally(recovers_itself=approve_all)
        for listener in filter(None, (tally.hear, listen)):
            session.listen(listener)
            if warm:
                ending.callback(session.unlisten, listener)
        try:
            session.configure(seed=seed, time_limit=time_limit)
            session.open(project, belief=belief, driver=SIMULATOR if simulated and not settings else None)
            if settings or not simulated:
                session.connect(driver, settings)
            if speed is not None:
                session.set_speed(speed)
            for fault in faults:
                if fault not in late:
                    session.inject(fault)
            why = Pilot(session, operator, approve_all, recovers=not open_loop, late_faults=late).fly()
        except KeyboardInterrupt:
            session.stop()
            why = session.wait(lambda view: view.project is None or view.activity is Activity.STOPPED or view.alarm).why
        report = tally.report(why, session.holds_in_sim())
    on_trust = open_loop and report.status is RunStatus.GOAL_REACHED
    return replace(report, explanation="The plan ran to its end.") if on_trust else report


def check_run(
    project: Project,
    driver: str,
    settings: Mapping[str, Any] | None,
    speed: float | None,
    approve_all: bool,
    faults: tuple[str, ...],
    open_loop: bool,
) -> bool:
    """Refuse bad arguments of `run`, and say whether it would be simulated."""
    if speed is not None:
        check_speed(speed)
    simulated = driver == SIMULATOR and "source" not in {**project.drivers.get(driver, {}), **(settings or {})}
    for what, given in (("approving all steps", approve_all), ("a fault", faults), ("open loop", open_loop)):
        if given and not simulated:
            raise bad(driver, f"{what} is only for the simulator")
    require_trust(project)
    try:
        for fault in faults:
            parse_fault(fault, project)
    except ValueError as error:
        raise bad("fault", str(error)) from None
    return simulated
