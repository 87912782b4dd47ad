"""Trials one at a time, with an operator who resets the scene before each and gives the verdict after it."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, Protocol

from planner.model.diagnostics import bad
from planner.model.project import Project
from tasp_app.session import events as e
from tasp_app.session import headless
from tasp_app.session.belief import Belief
from tasp_app.session.pilot import Operator
from tasp_app.session.tally import Report, Tally
from tasp_app.session.trials.store import Store
from tasp_app.session.trials.summary import Summary
from tasp_app.session.trials.values import Ending, Trial, Verdict

MOST_FALSE_FACTS = 12
"""Of one predicate. More than these make one line of the checklist."""


class TrialOperator(Operator, Protocol):
    def reset(self, number: int, checklist: tuple[str, ...]) -> bool:
        """Whether every line is so, and the trial with this number, from 1, may begin. False ends the batch."""

    def judge(self, trial: Trial) -> Verdict | None:
        """None leaves the trial unfinished, which counts as a failure, and ends the batch."""


def checklist(project: Project, belief: Belief) -> tuple[str, ...]:
    """What must be put back, for the world to be as the belief has it."""
    state, lines = belief.state, []
    for name, placement in state.placements.items():
        if placement.joint is not None:
            lines.append(f"{name} is " + (f"{placement.joint:.3g} along its joint" if placement.joint else "shut"))
        elif arm := state.carrier(name):
            lines.append(f"{name} is held by {arm}")
        elif state.scene[name].movable:
            pose = state.pose(name)
            (x, y, z), turn = pose[:3, 3].round(3) + 0.0, round(math.degrees(math.atan2(pose[1, 0], pose[0, 0])))
            on = f"on {placement.parent}, " * (placement.parent in state.scene)
            lines.append(f"{name} is {on}at x {x:.3f}, y {y:.3f}, z {z:.3f} m, turned {turn}°")
    for predicate in project.observers:
        facts = list(project.facts([predicate]))
        lines += [f"{fact} is true" for fact in facts if belief.known(fact).value]
        false = [f"{fact} is false" for fact in facts if belief.known(fact).value is False]
        lines += false if len(false) <= MOST_FALSE_FACTS else [f"No other '{predicate}' fact is true"]
    return (*lines, "The robot is at its start", "The work area is clear, and the emergency stop is in reach")


def unfinished(report: Report) -> Trial:
    """Stored from a trial's start until its verdict, so that one that ends in a crash is not left out of the count."""
    return replace(
        Trial.of(report), status=Ending.UNFINISHED, explanation="The trial got no verdict.", goal_holds=False
    )


def attend(
    project: Project,
    store: Store,
    operator: TrialOperator,
    options: Mapping[str, Any],
    listen: Callable[[Summary], None],
    hear: Callable[[e.Event], None],
    cancelled: Callable[[], bool],
) -> None:
    """Each trial has a connection of its own, so the robot is free while the scene is reset."""
    setup = store.setup
    for seed in store.missing():
        belief, tally = setup.belief(project, seed), Tally()
        if cancelled() or not operator.reset(seed - setup.seed + 1, checklist(project, belief)):
            return

        def count(event: e.Event, tally: Tally = tally) -> None:
            hear(event)
            tally.hear(event)
            if isinstance(event.body, e.SearchStarted) and tally.searches == 1:
                store.put(unfinished(tally.report("")))

        report = headless.run(
            project,
            belief,
            operator=operator,
            driver=setup.driver,
            seed=seed,
            time_limit=setup.time_limit,
            faults=setup.faults,
            open_loop=setup.open_loop,
            listen=count,
            **options,
        )
        if not tally.searches:  # nothing was tried, so this was no trial
            raise bad(setup.driver, report.explanation)
        store.put(unfinished(report))
        trial = Trial.of(report)
        if (verdict := operator.judge(trial)) is None:
            return
        store.put(trial.judged(verdict))
        listen(store.summary())
