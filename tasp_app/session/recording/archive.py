"""Which file a session is recorded to."""

import asyncio
from functools import partial
from pathlib import Path

from tasp_app.session import events as e
from tasp_app.session import folders
from tasp_app.session.background import in_background
from tasp_app.session.recording.recorder import Recorder
from tasp_app.session.stream import Stream


class Archive:
    """`record` is one file for the whole session, True for a new one in the user's data folder each time, or False."""

    def __init__(self, stream: Stream, record: Path | bool) -> None:
        self.record = record
        self._stream = stream
        self._recorder: Recorder | None = None
        stream.listeners.append(self._hear)

    async def begin(self, project_name: str, *, anew: bool) -> None:
        """See that there is a recording. With `anew`, an open one in the data folder gives way to another."""
        if self.record is False or (self._recorder and not (anew and self.record is True)):
            return
        await self.end()
        path = _new_path(project_name) if self.record is True else self.record
        changed = partial(asyncio.get_running_loop().call_soon_threadsafe, self.show)
        self._recorder = await in_background(lambda: Recorder(path, self._stream.now, changed))

    async def end(self) -> None:
        if recorder := self._recorder:
            self._recorder = None
            await in_background(recorder.close)

    def show(self) -> None:
        if self._recorder:
            self._stream.emit(e.RecordingChanged(str(self._recorder.path), self._recorder.problem))

    def _hear(self, event: e.Event) -> None:
        if self._recorder:
            self._recorder.add(event)


def _new_path(project_name: str) -> Path:
    return folders.recordings() / f"{folders.stamp()}-{folders.slug(project_name)}.mcap"
