"""The supervisor's states, and the only moves between them."""

from tasp_app.session import events as e
from tasp_app.session.stream import Stream
from tasp_app.session.values import Activity, Cause

IDLE, CHECKING, ASKING, WAITING, MOVING, HOLDING, STOPPING, STOPPED, DONE = Activity

MOVES: dict[Activity, set[Activity]] = {
    IDLE: {CHECKING, HOLDING, STOPPING},
    CHECKING: {ASKING, WAITING, MOVING, HOLDING, DONE, IDLE, STOPPING},
    ASKING: {CHECKING, HOLDING, IDLE, STOPPING},
    WAITING: {CHECKING, HOLDING, IDLE, STOPPING},
    MOVING: {CHECKING, STOPPING},
    HOLDING: {CHECKING, IDLE, STOPPING},
    DONE: {CHECKING, HOLDING, IDLE, STOPPING},
    # The latch is left only for rest: by a reset, or with a new connection.
    STOPPING: {STOPPED, HOLDING, IDLE},
    STOPPED: {STOPPING, HOLDING, IDLE},
}


def enter(stream: Stream, activity: Activity, why: str = "", cause: Cause | None = None, alarm: bool = False) -> None:
    view = stream.view
    if activity is not view.activity and activity not in MOVES[view.activity]:
        raise RuntimeError(f"The supervisor cannot go from '{view.activity}' to '{activity}'.")
    if (activity, why, cause, alarm) != (view.activity, view.why, view.cause, view.alarm):
        stream.emit(e.ActivityChanged(activity, why, cause, alarm))
