"""A simulated batch beside a live session, with which it shares nothing."""

import threading
from pathlib import Path
from typing import Any

from planner.model.diagnostics import InputError
from tasp_app.session import direct
from tasp_app.session.trials.batch import cores, trials
from tasp_app.session.trials.summary import Summary

NICE = 15


class BackgroundBatch:
    """Starts at once. Its workers leave a core free, and yield to everything else. Any thread may read it."""

    def __init__(self, folder: Path, count: int, **options: Any) -> None:
        self.summary: Summary | None = None
        self.problem = ""
        self._cancelled = threading.Event()
        self._thread = threading.Thread(target=self._run, args=(folder, count, options), name="tasp-batch")
        self._thread.start()

    @property
    def running(self) -> bool:
        return self._thread.is_alive()

    def cancel(self) -> None:
        self._cancelled.set()

    def close(self) -> None:
        self.cancel()
        self._thread.join()

    def _run(self, folder: Path, count: int, options: dict[str, Any]) -> None:
        def listen(summary: Summary) -> None:
            self.summary = summary

        try:
            project, workers = direct.load(folder), max(cores() - 1, 1)
            trials(
                project, count, workers=workers, nice=NICE, listen=listen, cancelled=self._cancelled.is_set, **options
            )
        except InputError as error:
            self.problem = str(error)
        except Exception as error:
            self.problem = f"An internal error: {error!r}"
