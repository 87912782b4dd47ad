"""A process that runs simulated trials one after another, with one warm session. It ends when its input does."""

import os
import pickle
import queue
import shutil
import tempfile
import threading
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

from planner.model.diagnostics import InputError, bad
from planner.model.project import Project
from tasp_app.session import direct, headless
from tasp_app.session.fingerprint import changed_files, fingerprint
from tasp_app.session.session import Session
from tasp_app.session.trials.crew import Done, Order
from tasp_app.session.trials.values import Trial

IDLE_SECONDS = 120
"""After these with no order it ends, so that a batch that was killed leaves nothing on a cluster."""


def serve() -> None:
    """Every order is of one batch."""
    incoming, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)  # the pipes are out of reach of a lab's code
    os.dup2(2, 1)
    orders: queue.SimpleQueue[Order] = queue.SimpleQueue()
    with tempfile.TemporaryDirectory(prefix="tasp-trial-") as scratch:
        file = Path(scratch) / "trial.mcap"
        threading.Thread(target=_read, args=(incoming, orders, file), daemon=True).start()
        order, project = orders.get(), None
        os.nice(order.nice)
        with Session(realtime=False, record=False, open_loop=order.setup.open_loop) as session:
            while True:
                answer: Done | InputError
                try:
                    project = project or direct.load(order.source)
                    answer = _run(order, project, session, file)
                except InputError as error:
                    answer = error
                pickle.dump(answer, answers)
                answers.flush()
                try:
                    order = orders.get(timeout=IDLE_SECONDS)
                except queue.Empty:
                    return


def _run(order: Order, project: Project, session: Session, file: Path) -> Done:
    setup = order.setup
    if changed := changed_files(setup.files, fingerprint(project)):
        raise bad(order.source, f"a worker finds other files than the batch began with ({changed})")
    file.unlink(missing_ok=True)
    report = headless.run(
        project,
        setup.belief(project, order.seed),
        approve_all=True,
        seed=order.seed,
        time_limit=setup.time_limit,
        faults=setup.faults,
        open_loop=setup.open_loop,
        record=file if order.record else False,
        warm=session,
    )
    session.record_next(False)
    if (recording := session.wait(lambda _: True).recording) and recording.problem:
        raise bad("trials", recording.problem)  # a full disk is not the robot's failure
    return Done(replace(Trial.of(report), recording=None), file.read_bytes() if order.record else None)


def _read(incoming: BinaryIO, orders: queue.SimpleQueue[Order], file: Path) -> None:
    """Also in the middle of a trial, the end of the input ends the process, and with it its planner."""
    try:
        while True:
            orders.put(pickle.load(incoming))
    finally:
        shutil.rmtree(file.parent, ignore_errors=True)
        os._exit(0)


if __name__ == "__main__":
    serve()
