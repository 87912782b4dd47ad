"""One operator's session with one project and one robot."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from planner.model.facts import Action, Fact
from planner.model.manual import Manual
from planner.model.pddl import Formula
from planner.model.pose import Pose
from planner.model.request import Ban, Pin
from planner.model.scene import SceneObject
from tasp_app.session.events import Event
from tasp_app.session.values import Level, SearchBreaks
from tasp_app.session.view import View


class Session:
    """Every method but `wait` and `close` returns at once, and all are safe from any thread.

    What comes of a call arrives as events. A call that is refused changes nothing, and logs a warning that says why.
    """

    def __init__(self, *, realtime: bool = True, record: Path | bool = True) -> None:
        """With `realtime` off, the simulator runs as fast as it can, and only while it is commanded.

        `record` is a file, or True for a new file in the user's data folder for each project that is opened.
        """

    def listen(self, listener: Callable[[Event], None]) -> None:
        """Hear every later event, in order, on the session's thread. A listener must return quickly."""

    def wait(self, until: Callable[[View], Any], timeout: float | None = None) -> View:
        """Block until the earlier calls have been taken up and `until` is true of the view, and give that view."""
        raise NotImplementedError

    def close(self) -> None:
        """Stop the robot, then end the connection, the recording, and every thread and process."""

    # The project

    def open(self, project: str | Path, *, jitter: float = 0.0) -> None:
        """Open a folder or a bundled name, and connect to a new simulator of it. Unsaved edits are dropped."""

    def reload(self) -> None:
        """Open the project's files again. This happens by itself when they change, if nothing would be lost."""

    def trust(self) -> None:
        """Let this folder's code and commands run, now and from now on."""

    def save(self) -> None:
        """Write the objects, their poses, the facts and the goal to the project's files, keeping their comments."""

    # Edits. Each can be undone and voids an open offer that relied on what it changed. None is taken while the robot
    # moves. In simulation, an edit of the geometry moves the simulator's world too, but an edit of a fact never does.

    def set_fact(self, fact: Fact | str, value: bool | None) -> None:
        """None means unknown."""

    def set_goal(self, goal: Formula | str) -> None:
        """A formula, or its PDDL."""

    def move_object(self, name: str, world_tform_object: Pose) -> None:
        """Say where an object is; for one on its joint, where it is when shut. Calls in quick succession, as from
        a drag, are undone as one."""

    def set_travel(self, name: str, value: float | None) -> None:
        """Say how far a door, drawer or lid is along its joint, in metres or radians; None if it has come off."""

    def set_joints(self, positions: Mapping[str, float]) -> None:
        """Put the simulated robot's joints here. A real robot's are measured, so for one this is refused."""

    def set_held(self, arm: str, name: str | None) -> None:
        """Say what an arm holds."""

    def add_object(self, thing: SceneObject, world_tform_object: Pose, types: tuple[str, ...] = ()) -> None:
        """With PDDL `types`, skills can act on it; with none, it is only an obstacle."""

    def remove_object(self, name: str) -> None:
        """Its facts go with it. One that the goal, the domain or a skill names cannot be removed."""

    def undo(self) -> None:
        """Take back the last edit. What has been sensed since stays."""

    def redo(self) -> None:
        """Make the last undone edit again."""

    def apply_fix(self) -> None:
        """Make the change of facts that the last search suggested, as one edit, and plan."""

    # Planning

    def plan(self) -> None:
        """Plan afresh from the belief. When there is a plan, its first step is checked and offered."""

    def cancel(self) -> None:
        """End the search."""

    def plan_from(self, index: int) -> None:
        """Keep the rows before this one, and plan the rest afresh, with the next seed."""

    def check_plan(self, text: str, *, refine: bool = True) -> None:
        """Take a plan as one `(action arg ...)` a line. Its first flaw, if it has one, is the result of a search.

        With `refine`, it becomes the plan once its motions are found; without, only its logic is checked.
        """

    def more_effort(self) -> None:
        """Repeat the last search with four times the budget."""

    def pin(self, pin: Pin) -> None:
        """Make an action start at this sample, in place of any earlier pin of it, and replan."""

    def ban(self, ban: Ban) -> None:
        """Keep an action from starting near this point, and replan."""

    def unpin(self, which: Pin | Ban | None = None) -> None:
        """Drop a pin or a ban, or all of them, and replan."""

    def pause_search(self) -> None:
        """Hold the search at its next event."""

    def step_search(self) -> None:
        """Let the search make one more event. With no search running, start one, paused at its first."""

    def resume_search(self) -> None:
        """Let the search run to its end or its next breakpoint."""

    def set_search_breaks(self, breaks: SearchBreaks) -> None:
        """These apply to the running search too."""

    def sample_starts(self, action: Action, count: int = 256) -> None:
        """Show where one skill can start in the believed state."""

    def configure(
        self,
        *,
        seed: int | None = None,
        time_limit: float | None = None,
        motion_planner: str | None = None,
        replan_on_edit: bool | None = None,
        optimise: bool | None = None,
    ) -> None:
        """Change the `Settings` that are given. An empty `motion_planner` means the project's."""

    # Running

    def approve(self, offer: int) -> None:
        """Approve the offer with this id, which must be the one that the operator was shown."""

    def decline(self, offer: int) -> None:
        """Turn an offer down. The robot holds."""

    def answer(self, question: int, value: bool | float | None) -> None:
        """Answer the question with this id; None if the operator cannot tell."""

    def set_level(self, level: Level) -> None:
        """How much the next approval covers."""

    def set_breakpoint(self, action: Action, on: bool = True) -> None:
        """This step always waits for an approval of its own."""

    def stop(self) -> None:
        """Halt the robot, from the calling thread and ahead of everything queued. It latches until `reset`."""

    def reset(self) -> None:
        """Release the latch once the robot is at rest, and sense again. Nothing moves: the robot holds."""

    def pause(self) -> None:
        """Slow to rest along the path."""

    def resume(self) -> None:
        """Go on after a pause. It does nothing after a Stop."""

    def set_speed(self, fraction: float) -> None:
        """From 0.01 to 1. A running step may be slowed, but goes no faster than it was approved at."""

    def sense(self) -> None:
        """Read the driver and every observer, and correct the belief."""

    # Recovery, while the robot holds. Whatever moves is offered for approval first.

    def retry(self) -> None:
        """Try the same steps again, with motions from the measured state."""

    def mark_done(self) -> None:
        """The operator vouches that the current step's effects hold. The next step follows."""

    def back_out(self) -> None:
        """Offer to draw the current step's hand straight out of contact."""

    def replan(self) -> None:
        """Sense again and plan from there, keeping what holds. `View.changes` shows how the plan changed."""

    def abort(self) -> None:
        """Drop the plan. If the robot is moving, it is stopped first."""

    def manual(self, move: Manual) -> None:
        """Offer a jog, a nudge, a gripper motion or a move home."""

    # The driver

    def connect(self, driver: str = "sim", settings: Mapping[str, Any] | None = None) -> None:
        """Connect, with `settings` over the project's, and go through the preflight list: see `View.link`.

        Connecting to `sim` starts a new simulator from the project as edited, unless its link was only lost.
        """

    def disconnect(self) -> None:
        """Stop the robot, and let go of it."""

    def inject(self, fault: str) -> None:
        """Give the simulator a fault, written as for `--fault`."""
