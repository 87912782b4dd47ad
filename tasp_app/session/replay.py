"""A recording, read back as the events that made it."""

from pathlib import Path

from tasp_app.session.view import Part, View


class Replay:
    """Holds no driver and runs no code from the file. A file that is no recording raises `InputError`."""

    view: View
    start: float
    end: float
    """The times of the first and the last event."""
    events: int
    complete: bool
    """Whether the recording was closed, rather than cut short."""
    marks: list[tuple[float, str]]
    """When each phase of each step began, for a timeline."""

    def __init__(self, file: str | Path) -> None:
        """The view starts at `start`."""
        raise NotImplementedError

    def seek(self, time: float) -> Part:
        """Bring `view`, which stays the same object, to this time, forwards or back, and say what changed."""
        raise NotImplementedError
