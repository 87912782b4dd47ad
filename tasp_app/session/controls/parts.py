"""The parts of a session, as the controls share them."""

from pathlib import Path

from tasp_app.session.desk import Desk
from tasp_app.session.planning import Planning
from tasp_app.session.rig import Rig
from tasp_app.session.stream import Stream
from tasp_app.session.supervision.supervisor import Supervisor


class Parts:
    def __init__(self, realtime: bool, record: Path | bool, open_loop: bool) -> None:
        self.stream = Stream()
        self.rig, self.planning = Rig(self.stream, realtime), Planning(self.stream)
        self.supervisor = Supervisor(self.stream, self.rig, self.planning, open_loop=open_loop)
        self.desk = Desk(self.stream, self.rig, self.planning, self.supervisor, record)


class Controls:
    """One group of the operator's calls."""

    def __init__(self, parts: Parts) -> None:
        self.stream, self.view, self.rig = parts.stream, parts.stream.view, parts.rig
        self.planning, self.supervisor, self.desk = parts.planning, parts.supervisor, parts.desk
