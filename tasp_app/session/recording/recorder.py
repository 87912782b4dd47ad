"""Writing the event stream to an MCAP file, on a thread of its own, so that a slow disk holds nothing up."""

import importlib.metadata
import io
import itertools
import json
import math
import os
import platform
import queue
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, cast

from mcap.writer import MCAP0_MAGIC, Writer

from planner.model.state import WorldState
from tasp_app.session import events as e
from tasp_app.session.recording import codec, foxglove

FLUSH_SECONDS = 0.5
DRAW_SECONDS = 0.19
"""Between the transforms that are written for other viewers."""
LIBRARIES = ("tasp-console", "numpy", "numba", "mujoco", "ompl")


class Spool:
    """A file that keeps whatever the disk refuses, and tries again at each flush."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.problem = ""
        self._file: io.FileIO | None = None
        self._pending = bytearray()
        self._position = 0

    def write(self, data: bytes) -> None:
        self._pending += data
        self._position += len(data)

    def tell(self) -> int:
        return self._position

    def flush(self) -> None:
        try:
            self._file = self._file or self._create()
            while self._pending:
                del self._pending[: self._file.write(self._pending)]
            self.problem = ""
        except OSError as error:
            self.problem = f"The recording {self.path} cannot be written: {error.strerror}."

    def close(self) -> None:
        self.flush()
        if self._file:
            self._file.close()

    def _create(self) -> io.FileIO:
        """An earlier recording of that name is kept, under the first number that is free."""
        if self.path.is_file():
            with self.path.open("rb") as old:
                if not MCAP0_MAGIC.startswith(old.read(len(MCAP0_MAGIC))):
                    raise OSError(None, "a file that is no recording has that name")
            names = (self.path.with_stem(f"{self.path.stem}.{number}") for number in itertools.count(1))
            self.path.rename(next(name for name in names if not os.path.lexists(name)))
        self.path.parent.mkdir(parents=True, exist_ok=True)
        return io.FileIO(self.path, "w")


class Recorder:
    """`changed` is called on the recorder's thread when `problem` changes. `now` is the session's time."""

    def __init__(self, path: Path, now: float, changed: Callable[[], object]) -> None:
        self.path = path
        self.problem = ""
        self._changed = changed
        self._origin = time.time_ns() - round(now * 1e9)
        self._nanoseconds = self._origin
        self._drawn_scene: object = None
        self._drawn_time = -math.inf
        self._encoder = codec.Encoder(lambda number, text: self._add(codec.VALUES, text, number))
        self._spool = Spool(path)
        self._writer = Writer(cast(Any, self._spool))
        self._writer.start()
        about = {"version": str(codec.VERSION), "origin": str(self._origin), "python": platform.python_version()}
        self._writer.add_metadata(codec.METADATA, about | _versions())
        own = dict.fromkeys((codec.EVENTS, codec.MEASURED, codec.VALUES), ("tasp.Value", {"type": "object"}))
        self._channels = {
            topic: self._writer.register_channel(
                topic, "json", self._writer.register_schema(name, "jsonschema", json.dumps(schema).encode())
            )
            for topic, (name, schema) in (own | foxglove.SCHEMAS).items()
        }
        self._writer.flush()
        self.problem = self._spool.problem
        self._queue: queue.SimpleQueue[e.Event | None] = queue.SimpleQueue()
        self._thread = threading.Thread(target=self._run, name="tasp-recorder", daemon=True)
        self._thread.start()

    def add(self, event: e.Event) -> None:
        if self._thread.is_alive():
            self._queue.put(event)

    def close(self) -> None:
        self._queue.put(None)
        self._thread.join()

    def _run(self) -> None:
        try:
            while self._write_until(time.monotonic() + FLUSH_SECONDS):
                self._writer.flush()
                self._report(self._spool.problem)
            self._writer.finish()
        except Exception as error:
            self._report(f"The recording {self.path} has ended early: {error!r}.")
        finally:
            self._spool.close()

    def _write_until(self, deadline: float) -> bool:
        """False once the recorder is closed."""
        while (left := deadline - time.monotonic()) > 0:
            try:
                event = self._queue.get(timeout=left)
            except queue.Empty:
                break
            if event is None:
                return False
            self._write(event)
        return True

    def _report(self, problem: str) -> None:
        if problem != self.problem:
            self.problem = problem
            self._changed()

    def _write(self, event: e.Event) -> None:
        self._nanoseconds = self._origin + round(event.time * 1e9)
        topic = codec.MEASURED if isinstance(event.body, e.Measured) else codec.EVENTS
        self._add(topic, self._encoder.encode(event.body), event.number)
        match event.body:
            case e.Opened(belief=belief) | e.BeliefChanged(belief=belief):
                self._draw(belief.state, event.time)
            case e.Measured(state) if event.time - self._drawn_time >= DRAW_SECONDS:
                self._draw(state, event.time)

    def _draw(self, state: WorldState, now: float) -> None:
        drawings = {foxglove.TRANSFORMS: foxglove.transforms, foxglove.POSES: foxglove.poses}
        if state.scene is not self._drawn_scene:
            drawings[foxglove.SCENE] = foxglove.scene
        self._drawn_scene, self._drawn_time = state.scene, now
        for topic, draw in drawings.items():
            self._add(topic, json.dumps(draw(state, self._nanoseconds), separators=(",", ":")).encode())

    def _add(self, topic: str, data: bytes, sequence: int = 0) -> None:
        self._writer.add_message(self._channels[topic], self._nanoseconds, data, self._nanoseconds, sequence)


def _versions() -> dict[str, str]:
    """Of those that are installed: the product itself is not, when it is run from its checkout."""
    return {name: found.version for name in LIBRARIES for found in importlib.metadata.distributions(name=name)}
