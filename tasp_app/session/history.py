"""Undo and redo, and the edits that are still to be saved."""

from typing import NamedTuple

from tasp_app.session import events as e
from tasp_app.session.edits import Draft
from tasp_app.session.setbacks import Refused

DRAG_SECONDS = 1.0
"""Like edits that come within this of each other are undone together."""


class Edit(NamedTuple):
    label: str
    before: Draft
    after: Draft
    setup_before: Draft
    setup_after: Draft
    time: float


class History:
    """`setup` is the project as edited: what is saved, and what a new simulator starts from.

    Nothing that is sensed gets into it. Once the robot has moved, an edit of a fact or a pose corrects that run, and
    does not get into it either.
    """

    def __init__(self, setup: Draft) -> None:
        self.setup = self.saved = setup
        self.moved = False
        self._done: list[Edit] = []
        self._undone: list[Edit] = []

    @property
    def unsaved(self) -> bool:
        return self.setup is not self.saved

    def event(self, changed_on_disk: bool) -> e.EditsChanged:
        undo, redo = (edits[-1].label if edits else None for edits in (self._done, self._undone))
        return e.EditsChanged(undo, redo, self.unsaved, changed_on_disk)

    def add(self, label: str, before: Draft, after: Draft, now: float, *, drag: bool = False) -> None:
        lasting = not self.moved or after.project is not before.project or after.belief.goal is not before.belief.goal
        edit = Edit(label, before, after, self.setup, self.setup.patched(before, after) if lasting else self.setup, now)
        last = self._done[-1] if self._done else None
        if drag and last and last.label == label and now - last.time < DRAG_SECONDS:
            edit = edit._replace(before=before.patched(last.after, last.before), setup_before=last.setup_before)
            self._done.pop()
        self._done.append(edit)
        self.setup, self._undone = edit.setup_after, []

    def undo(self, present: Draft) -> tuple[str, Draft]:
        if not self._done:
            raise Refused("There is nothing to undo.")
        self._undone.append(edit := self._done.pop())
        self.setup = edit.setup_before
        return f"Undo: {edit.label}", present.patched(edit.after, edit.before)

    def redo(self, present: Draft) -> tuple[str, Draft]:
        if not self._undone:
            raise Refused("There is nothing to redo.")
        self._done.append(edit := self._undone.pop())
        self.setup = edit.setup_after
        return edit.label, present.patched(edit.before, edit.after)

    def start_run(self, *, moved: bool) -> None:
        """The world has changed under the edits, so taking one back would say something untrue of it."""
        self.moved, self._done, self._undone = moved, [], []
