"""One operator's session with one project and one robot."""

import time
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from drivers.interface import Driver
from planner.model.facts import Action, Fact
from planner.model.manual import Manual
from planner.model.pddl import Formula
from planner.model.pose import Pose
from planner.model.project import Project
from planner.model.request import Ban, Pin
from planner.model.scene import SceneObject
from tasp_app.session.belief import Belief
from tasp_app.session.controls.editing import Editing
from tasp_app.session.controls.parts import Parts
from tasp_app.session.controls.running import Running
from tasp_app.session.controls.searching import Searching
from tasp_app.session.controls.teaching import Teaching
from tasp_app.session.edits import Draft
from tasp_app.session.events import Event
from tasp_app.session.loop import Loop
from tasp_app.session.rig import SIMULATOR
from tasp_app.session.teaching.demonstration import Demonstration
from tasp_app.session.values import Level, SearchBreaks
from tasp_app.session.view import View
from tasp_app.session.worker.wire import Control

if TYPE_CHECKING:
    from tasp_app.session.teaching.proposal import Proposal


class Session:
    """Every method but `wait`, `holds_in_sim`, `demonstrations` and `close` returns at once. All are thread-safe.

    What comes of a call arrives as events. A call that is refused changes nothing, and logs a warning that says why.
    """

    def __init__(self, *, realtime: bool = True, record: str | Path | bool = True, open_loop: bool = False) -> None:
        """With `realtime` off, the simulator runs as fast as it can, and only while it is commanded.

        `record` is a file, or True for a new file in the user's data folder for each project that is opened.
        `open_loop` turns supervision off, as a baseline for trials; it is refused on a real robot.
        """
        self._parts = parts = Parts(realtime, _file_or_flag(record), open_loop)
        self._editing, self._searching = Editing(parts), Searching(parts)
        self._running, self._teaching = Running(parts), Teaching(parts)
        self._loop = Loop(parts, self._editing)

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def listen(self, listener: Callable[[Event], None]) -> None:
        """Hear every later event, in order, on the session's thread. A listener must return quickly."""
        self._loop.post(lambda: self._parts.stream.listeners.append(listener))

    def unlisten(self, listener: Callable[[Event], None]) -> None:
        """Stop a listener that `listen` was given."""
        self._loop.post(lambda: self._parts.stream.listeners.remove(listener))

    def wait(self, until: Callable[[View], Any], timeout: float | None = None) -> View:
        """Block until the earlier calls have been taken up and `until` is true of the view, and give that view."""
        return self._loop.wait(until, timeout)

    def close(self, *, keep_edits: bool = False) -> Path | None:
        """Stop the robot, then end the connection, the recording, and every thread and process.

        With `keep_edits`, unsaved edits are then saved as a copy of the project, whose folder is returned.
        """
        self._loop.close()
        return self._parts.desk.keep_edits() if keep_edits else None

    # The project

    def open(
        self, project: str | Path | Project, *, belief: Belief | None = None, driver: str | None = SIMULATOR
    ) -> None:
        """Open a folder or a bundled name, and connect to a new simulator of it. Unsaved edits are dropped.

        With a `belief`, the simulator's objects start where that has them, but its facts are the project's.
        """
        self._loop.post(lambda: self._parts.desk.open(project, belief, driver))

    def reload(self) -> None:
        """Open the project's files again. This happens by itself when they change, if nothing would be lost."""
        self._loop.post(self._editing.reload)

    def start_again(self) -> None:
        """The scene has been put back: believe the project as edited again, in a new recording. The link stays."""
        self._loop.post(self._parts.desk.start_again)

    def record_next(self, record: str | Path | bool) -> None:
        """Disconnect and end the recording. The project that is opened next is recorded as `record` says."""
        self._loop.post(lambda: self._parts.desk.record_next(_file_or_flag(record)))

    def trust(self) -> None:
        """Let this folder's code and commands run, now and from now on."""
        self._loop.post(self._parts.desk.trust)

    def save(self, folder: str | Path | None = None) -> None:
        """Write the objects, their poses, the facts and the goal to the project's files, keeping their comments.

        With a `folder`, the project is copied there first, and the copy is opened.
        """
        self._loop.post(lambda: self._parts.desk.save(None if folder is None else Path(folder)))

    # Edits. Each can be undone and voids an open offer that relied on what it changed. None is taken while the robot
    # moves. In simulation, an edit of the geometry moves the simulator's world too, but an edit of a fact never does.

    def set_fact(self, fact: Fact | str, value: bool | None) -> None:
        """None means unknown."""
        self._loop.post(lambda: self._editing.set_fact(fact, value), edit=True)

    def set_goal(self, goal: Formula | str) -> None:
        """A formula, or its PDDL."""
        self._edit("Set the goal", lambda draft, now: draft.with_goal(goal))

    def move_object(self, name: str, world_tform_object: Pose) -> None:
        """Say where an object is; for one on its joint, where it is when shut. Calls in quick succession, as from
        a drag, are undone as one."""
        pose = np.array(world_tform_object)
        self._edit(f"Move {name}", lambda draft, now: draft.with_pose(name, pose, now), drag=True)

    def set_travel(self, name: str, value: float | None) -> None:
        """Say how far a door, drawer or lid is along its joint, in metres or radians; None if it has come off."""
        self._loop.post(lambda: self._editing.set_travel(name, value), edit=True)

    def set_joints(self, positions: Mapping[str, float]) -> None:
        """Put the simulated robot's joints here. A real robot's are measured, so for one this is refused."""
        values = dict(positions)
        self._loop.post(lambda: self._editing.set_joints(values), edit=True)

    def set_held(self, arm: str, name: str | None) -> None:
        """Say what an arm holds."""
        self._edit(f"Say that {arm} holds {name or 'nothing'}", lambda draft, now: draft.with_held(arm, name, now))

    def add_object(self, thing: SceneObject, world_tform_object: Pose, types: tuple[str, ...] = ()) -> None:
        """With PDDL `types`, skills can act on it; with none, it is only an obstacle."""
        pose = np.array(world_tform_object)
        self._edit(f"Add {thing.name}", lambda draft, now: draft.with_object(thing, pose, types, now))

    def remove_object(self, name: str) -> None:
        """Its facts go with it. One that the goal, the domain or a skill names cannot be removed."""
        self._edit(f"Remove {name}", lambda draft, now: draft.without_object(name, now))

    def undo(self) -> None:
        """Take back the last edit that was made since the robot last moved. What has been sensed since stays."""
        self._loop.post(self._editing.undo, edit=True)

    def redo(self) -> None:
        """Make the last undone edit again."""
        self._loop.post(self._editing.redo, edit=True)

    def apply_fix(self) -> None:
        """Make the change of facts that the last search suggested, as one edit, and plan."""
        self._loop.post(self._editing.apply_fix)

    # Planning

    def plan(self) -> None:
        """Plan afresh from the belief. When there is a plan, its first step is checked and offered."""
        self._loop.post(self._searching.plan)

    def cancel(self) -> None:
        """End the search."""
        self._loop.post(self._searching.cancel)

    def plan_from(self, index: int) -> None:
        """Keep the rows before this one, and plan the rest afresh, with the next seed."""
        self._loop.post(lambda: self._searching.plan_from(index))

    def check_plan(self, text: str, *, refine: bool = True) -> None:
        """Take a plan as one `(action arg ...)` a line. Its first flaw, if it has one, is the result of a search.

        With `refine`, it becomes the plan once its motions are found; without, only its logic is checked.
        """
        self._loop.post(lambda: self._searching.check_plan(text, refine))

    def more_effort(self) -> None:
        """Repeat the last search with four times the budget."""
        self._loop.post(self._searching.more_effort)

    def pin(self, pin: Pin) -> None:
        """Make an action start at this sample, in place of any earlier pin of it, and replan."""
        self._loop.post(lambda: self._searching.pin(pin))

    def ban(self, ban: Ban) -> None:
        """Keep an action from starting near this point, and replan."""
        self._loop.post(lambda: self._searching.ban(ban))

    def unpin(self, which: Pin | Ban | None = None) -> None:
        """Drop a pin or a ban, or all of them, and replan."""
        self._loop.post(lambda: self._searching.unpin(which))

    def pause_search(self) -> None:
        """Hold the search at its next event."""
        self._loop.post(lambda: self._parts.planning.steer(Control.PAUSE))

    def step_search(self) -> None:
        """Let the search make one more event. With no search running, start one, paused at its first."""
        self._loop.post(self._searching.step_search)

    def resume_search(self) -> None:
        """Let the search run to its end or its next breakpoint."""
        self._loop.post(lambda: self._parts.planning.steer(Control.RESUME))

    def set_search_breaks(self, breaks: SearchBreaks) -> None:
        """These apply to the running search too."""
        self._loop.post(lambda: self._searching.set_search_breaks(breaks))

    def sample_starts(self, action: Action, count: int = 256) -> None:
        """Show where one skill can start in the believed state."""
        self._loop.aside(lambda: self._searching.sample_starts(action, count))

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
        self._loop.post(
            lambda: self._searching.configure(
                seed=seed,
                time_limit=time_limit,
                motion_planner=motion_planner,
                replan_on_edit=replan_on_edit,
                optimise=optimise,
            )
        )

    # Running

    def approve(self, offer: int) -> None:
        """Approve the offer with this id, which must be the one that the operator was shown."""
        self._loop.post(lambda: self._parts.supervisor.gate.approve(offer), motion=True)

    def decline(self, offer: int) -> None:
        """Turn an offer down. The robot holds."""
        self._loop.post(lambda: self._running.decline(offer))

    def answer(self, question: int, value: bool | float | None) -> None:
        """Answer the question with this id; None if the operator cannot tell."""
        self._loop.post(lambda: self._parts.supervisor.senses.answer(question, value))

    def set_level(self, level: Level) -> None:
        """How much the next approval covers."""
        self._loop.post(lambda: self._running.set_approval("The level of approval changed.", level=level))

    def set_breakpoint(self, action: Action, on: bool = True) -> None:
        """This step always waits for an approval of its own."""
        self._loop.post(lambda: self._running.set_breakpoint(action, on))

    def stop(self) -> None:
        """Halt the robot, from the calling thread and ahead of everything queued. It latches until `reset`."""
        self._loop.stop()

    def heartbeat(self) -> None:
        """Say that Stop can be heard. From the first call on, 2 s without one halt a real robot that is moving."""
        self._loop.attended_at = time.monotonic()

    def reset(self) -> None:
        """Release the latch once the robot is at rest, and sense again. Nothing moves: the robot holds."""
        self._loop.post(self._parts.supervisor.reset, motion=True)

    def pause(self) -> None:
        """Slow to rest along the path."""
        self._loop.post(lambda: self._running.set_paused(True))

    def resume(self) -> None:
        """Go on after a pause. It does nothing after a Stop."""
        self._loop.post(lambda: self._running.set_paused(False), motion=True)

    def set_speed(self, fraction: float) -> None:
        """From 0.01 to 1. A running step may be slowed, but goes no faster than it was approved at."""
        self._loop.post(lambda: self._running.set_speed(fraction))

    def sense(self, facts: Iterable[Fact] | None = None) -> None:
        """Measure, read the observers of these facts or of all, and correct the belief."""
        chosen = None if facts is None else tuple(facts)
        self._loop.post(lambda: self._running.sense(chosen))

    # Recovery, while the robot holds. Whatever moves is offered for approval first.

    def retry(self) -> None:
        """Try the same steps again, with motions from the measured state."""
        self._loop.post(self._running.retry)

    def mark_done(self) -> None:
        """The operator vouches that the current step's effects hold. The next step follows."""
        self._loop.post(self._running.mark_done)

    def back_out(self) -> None:
        """Offer to draw the current step's hand straight out of contact."""
        self._loop.post(self._running.back_out)

    def replan(self) -> None:
        """Sense again and plan from there, keeping what holds. `View.changes` shows how the plan changed."""
        self._loop.post(self._running.replan)

    def abort(self) -> None:
        """Drop the plan. If the robot is moving, it is stopped first."""
        self._loop.post(self._running.abort)

    def manual(self, move: Manual) -> None:
        """Offer a jog, a nudge, a gripper motion or a move home."""
        self._loop.post(lambda: self._running.manual(move))

    # Teaching

    def demonstrate(self, on: bool) -> None:
        """Begin or end a demonstration, which is also marked in the recording. This moves nothing."""
        self._loop.post(lambda: self._teaching.demonstrate(on))

    def demonstrations(self) -> tuple[Demonstration, ...]:
        """Block, and give those that have ended."""
        shown: tuple[Demonstration, ...] = self._loop.ask(self._teaching.demonstrations)
        return shown

    def save_skill(self, proposal: "Proposal", *, overwrite: bool = False) -> None:
        """Add a skill to the project's files, and go on in a new simulator. Unsaved edits stay."""
        from tasp_app.session.teaching.proposal import save_skill

        self._loop.post(lambda: self._parts.desk.add_skill(lambda it: save_skill(it, proposal, overwrite=overwrite)))

    def try_skill(self, action: Action) -> None:
        """In the simulator, plan this one step from the belief and offer it, whatever the goal is."""
        self._loop.post(lambda: self._teaching.try_skill(action))

    # The driver

    def connect(self, driver: str = "sim", settings: Mapping[str, Any] | None = None) -> None:
        """Connect, with `settings` over the project's, and go through the preflight list: see `View.link`.

        Connecting to `sim` starts a new simulator from the project as edited, unless its link was only lost.
        """
        given = dict(settings or {})
        self._loop.post(lambda: self._parts.desk.connect(driver, given))

    def disconnect(self) -> None:
        """Stop the robot, and let go of it."""
        self._loop.post(self._parts.desk.disconnect)

    def procedure(self, name: str) -> None:
        """Start one of `View.link.procedures`. This call is its approval, and Stop cancels it."""
        self._loop.post(lambda: self._running.procedure(name), motion=True)

    def inject(self, fault: str) -> None:
        """Give the simulator a fault, written as for `--fault`."""
        self._loop.post(lambda: self._running.inject(fault))

    def holds_in_sim(self, fact: Fact | None = None) -> bool | None:
        """Block, and say whether a fact, or else the goal, holds in the simulator's true world; None without one."""
        holds: bool | None = self._loop.ask(lambda: self._running.holds_in_sim(fact))
        return holds

    @property
    def driver(self) -> Driver | None:
        """For inspection only: the driver thread is its one caller."""
        return self._parts.rig.driver

    @property
    def planner_pid(self) -> int | None:
        """The planner process's id, while there is one."""
        return self._parts.planning.process.pid

    def _edit(self, label: str, change: Callable[[Draft, float], Draft], *, drag: bool = False) -> None:
        self._loop.post(lambda: self._editing.edit(label, change, drag=drag), edit=True)


def _file_or_flag(record: str | Path | bool) -> Path | bool:
    return record if isinstance(record, bool) else Path(record)
