"""Running the trials that a store lacks."""

import contextlib
import os
from collections import Counter, deque
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, wait
from pathlib import Path
from typing import Any

from planner.formats.loaded import LoadedProject
from planner.formats.project import is_bundled
from planner.model.diagnostics import InputError, bad
from planner.model.facts import Fact
from planner.model.project import Project
from planner.model.request import check_search
from tasp_app.session import headless
from tasp_app.session.events import Event
from tasp_app.session.fingerprint import fingerprint
from tasp_app.session.rig import SIMULATOR
from tasp_app.session.trials.attended import TrialOperator, attend
from tasp_app.session.trials.crew import Died, Done, Order, Submit, hired
from tasp_app.session.trials.store import Store
from tasp_app.session.trials.summary import Summary
from tasp_app.session.trials.values import Ending, Setup, Trial

MOST_TRIALS = 100_000
MOST_WORKERS = 256
IN_FLIGHT = 1024
DEATHS = 3
"""A trial whose process dies this often is counted as crashed."""
LOOK_SECONDS = 0.1

Facts = Iterable[Fact | str]


def cores() -> int:
    return len(os.sched_getaffinity(0))


def trials(
    project: Project,
    count: int,
    *,
    seed: int = 0,
    time_limit: float = 30.0,
    jitter: float = 0.0,
    faults: Iterable[str] = (),
    open_loop: bool = False,
    true: Facts = (),
    false: Facts = (),
    unknown: Facts = (),
    goal: str | None = None,
    store: str | Path | None = None,
    record: bool = True,
    workers: int | None = None,
    scheduler: str | None = None,
    nice: int = 0,
    driver: str = SIMULATOR,
    settings: Mapping[str, Any] | None = None,
    speed: float | None = None,
    operator: TrialOperator | None = None,
    listen: Callable[[Summary], None] = lambda _: None,
    hear: Callable[[Event], None] = lambda _: None,
    cancelled: Callable[[], bool] = lambda: False,
) -> Summary:
    """Run a project, as its files have it, with `count` seeds from `seed` up. Bad arguments raise `InputError`.

    Trials that the `store` has already are not run again. With no store, the same call takes up a batch that was
    left unfinished. Ctrl-C, or `cancelled`, ends the batch early, and the summary is then not `complete`.
    `listen` hears the summary at the start and after each trial.

    In the simulator, trials run in `workers` local processes, by default one a core, or on a Dask `scheduler`.
    With an `operator`, which any other `driver` needs, they run one at a time, with `settings` and at `speed`,
    and `hear` hears their events.
    """
    if not isinstance(project, LoadedProject):
        raise bad(project.name, "trials run a project from its files, so save it and load it first")
    check_count(count, seed)
    check_search(seed, time_limit)
    true, false, unknown, faults = map(_texts, (true, false, unknown, faults))
    setup = Setup(
        project.name,
        fingerprint(project),
        seed,
        float(time_limit),
        float(jitter),
        faults,
        open_loop,
        true,
        false,
        unknown,
        goal,
        driver,
        speed,
        attended=operator is not None,
    )
    setup.belief(project, seed)
    simulated = headless.check_run(project, driver, settings, speed, False, faults, open_loop)
    _check_place(setup, simulated, workers, scheduler, bool(settings) or speed is not None)

    with contextlib.ExitStack() as stack:
        submit = None if operator else stack.enter_context(hired(workers or cores(), scheduler))
        kept = stack.enter_context(Store.by_default(setup, count) if store is None else Store(store, setup, count))
        with contextlib.suppress(KeyboardInterrupt):
            listen(kept.summary())
            if operator:
                attend(project, kept, operator, {"settings": settings, "speed": speed}, listen, hear, cancelled)
            elif submit:
                source = project.folder.name if is_bundled(project.folder) else str(project.folder)
                _simulate(Order(source, setup, seed, record, nice), kept, submit, listen, cancelled)
        return kept.summary()


def check_count(count: int, seed: int) -> None:
    if not 1 <= count <= MOST_TRIALS:
        raise bad("trials", f"give a number from 1 to {MOST_TRIALS}, not {count}")
    check_search(seed)
    check_search(seed + count - 1)


def _texts(given: Facts) -> tuple[str, ...]:
    return tuple(map(str, [given] if isinstance(given, str | Fact) else given))


def _check_place(setup: Setup, simulated: bool, workers: int | None, scheduler: str | None, tuned: bool) -> None:
    if workers is not None and not 1 <= workers <= MOST_WORKERS:
        raise bad("workers", f"give a number from 1 to {MOST_WORKERS}, not {workers}")
    if workers is not None and scheduler is not None:
        raise bad("workers", "a cluster has its own; give workers or a scheduler")
    if setup.attended and (workers is not None or scheduler is not None):
        raise bad(setup.driver, "trials with an operator run one at a time, so give no workers and no scheduler")
    if not simulated and not setup.attended:
        raise bad(setup.driver, "trials on a robot need an operator")
    if not simulated and setup.jitter:
        raise bad(setup.driver, "jitter is only for the simulator")
    if tuned and not setup.attended:
        raise bad(setup.driver, "a speed and the driver's settings are for trials on a robot")


def _simulate(
    order: Order, store: Store, submit: Submit, listen: Callable[[Summary], None], cancelled: Callable[[], bool]
) -> None:
    waiting, deaths, began = deque(store.missing()), Counter[int](), bool(store.summary().rows)
    running: dict[Future[Any], int] = {}
    while (waiting or running) and not cancelled():
        while waiting and len(running) < IN_FLIGHT:
            seed = waiting.popleft()
            running[submit(order._replace(seed=seed))] = seed
        for future in wait(running, LOOK_SECONDS, FIRST_COMPLETED).done:
            seed, answer = running.pop(future), _answer(future, store)
            if isinstance(answer, Died):
                deaths[seed] += 1
                if not began and deaths.total() > 2 * DEATHS:
                    raise bad("trials", f"the workers' processes end before any trial does ({answer})")
                if deaths[seed] < DEATHS:
                    waiting.appendleft(seed)
                    continue
                answer = Done(Trial(seed, Ending.CRASHED, f"Its process died {DEATHS} times ({answer})."), None)
            began = True
            store.put(*answer)
            listen(store.summary())


def _answer(future: Future[Done | InputError | Died], store: Store) -> Done | Died:
    try:
        answer = future.result()
    except (Exception, CancelledError) as error:
        cause = f"{type(error).__name__} {error}".strip()
        raise bad("scheduler", f"the cluster failed ({cause}); the trials so far are kept in {store.folder}") from None
    if isinstance(answer, InputError):
        raise answer
    return answer
