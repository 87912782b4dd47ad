"""A recording, read back as the events that made it."""

import bisect
from collections.abc import Iterator
from pathlib import Path

from planner.model.diagnostics import bad
from tasp_app.session import events as e
from tasp_app.session.recording.codec import Decoder
from tasp_app.session.recording.reader import Entry, read
from tasp_app.session.values import Attempt
from tasp_app.session.view import Part, View

SEEK_WINDOW = 1000
"""A seek reads the measurements among this many events before its target, and skips the earlier ones."""
MALFORMED = (ValueError, TypeError, LookupError, AttributeError, RecursionError)


class Replay:
    """Holds no driver and runs no code from the file. A file that is no recording raises `InputError`."""

    view: View
    start: float
    end: float
    """The times of the first and the last event."""
    events: int
    complete: bool
    """Whether the recording was closed, rather than cut short."""
    about: dict[str, str]
    """The versions of the format and of the software that wrote it."""
    marks: list[tuple[float, str]]
    """When each phase of each step began, for a timeline."""
    attempts: list[Attempt]

    def __init__(self, file: str | Path) -> None:
        """The view starts at `start`."""
        self.file = Path(file)
        contents = read(self.file)
        self._entries, self._decoder = contents.entries, Decoder(contents.definitions)
        self.events, self.complete, self.about = len(self._entries), contents.complete, contents.about
        self.start, self.end = (self._entries[0].time, self._entries[-1].time) if self._entries else (0.0, 0.0)
        self.marks, self.attempts = [], []
        self._decoded: dict[int, e.Event] = {}
        self._survey()
        self.view, self._position = View(replay=True), 0
        self.seek(self.start)

    def __iter__(self) -> Iterator[e.Event]:
        """Every event, in order."""
        return map(self._event, self._entries)

    def seek(self, time: float) -> Part:
        """Bring `view`, which stays the same object, to this time, forwards or back, and say what changed."""
        target, changed = bisect.bisect_right(self._entries, time, key=lambda entry: entry.time), Part(0)
        if target < self._position:
            vars(self.view).update(vars(View(replay=True)))
            self._position, changed = 0, ~Part(0)
        for index in range(self._position, target):
            if not self._entries[index].measured or index >= target - SEEK_WINDOW:
                changed |= self.view.apply(self._event(self._entries[index]))
        self._position = target
        return changed

    def _survey(self) -> None:
        """Fold all but the measurements once, so that a malformed file is refused now rather than half way."""
        view, earlier = View(replay=True), list[Attempt]()
        for entry in (entry for entry in self._entries if not entry.measured):
            event = self._decoded[entry.number] = self._event(entry)
            if isinstance(event.body, e.Opened):
                earlier += view.attempts
            try:
                view.apply(event)
            except MALFORMED as error:
                message = f"event {entry.number} does not follow from those before: {error!r}"
                raise bad(self.file, message) from None
            if isinstance(event.body, e.Commanded):
                self.marks.append((event.time, f"{event.body.action} {event.body.phase}"))
        self.attempts = earlier + view.attempts

    def _event(self, entry: Entry) -> e.Event:
        try:
            return self._decoded.get(entry.number) or e.Event(
                entry.number, entry.time, self._decoder.decode(entry.text)
            )
        except MALFORMED as error:
            raise bad(self.file, f"event {entry.number} is malformed: {error!r}") from None
