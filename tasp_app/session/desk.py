"""The open project: its files, its history of edits, and the robot that it is connected to."""

import asyncio
import contextlib
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from planner.formats.project import find_project
from planner.model.diagnostics import Diagnostic, InputError, bad
from planner.model.project import Project
from tasp_app.session import events as e
from tasp_app.session import folders, trust
from tasp_app.session.background import in_background
from tasp_app.session.belief import Belief
from tasp_app.session.edits import Draft
from tasp_app.session.fingerprint import fingerprint
from tasp_app.session.history import History
from tasp_app.session.planning import Planning
from tasp_app.session.recording.archive import Archive
from tasp_app.session.rig import SIMULATOR, Rig
from tasp_app.session.setbacks import Refused
from tasp_app.session.stream import Stream
from tasp_app.session.supervision.supervisor import Supervisor
from tasp_app.session.values import Cause


class Desk:
    def __init__(
        self, stream: Stream, rig: Rig, planning: Planning, supervisor: Supervisor, record: Path | bool
    ) -> None:
        self._stream, self._rig, self._planning, self._supervisor = stream, rig, planning, supervisor
        self._archive = Archive(stream, record)
        self._history: History | None = None
        self._on_disk: Project | None = None
        self._stamps: dict[Path, int] = {}
        self._wanted: str | Path | None = None
        """What could not be opened, which trust may mend."""
        self._gauging: asyncio.Task[None] | None = None
        """Held, since the loop keeps only a weak reference to a task."""
        stream.listeners.append(self._hear)

    @property
    def history(self) -> History:
        if self._history is None:
            raise Refused("No project is open.")
        return self._history

    def show_edits(self, changed_on_disk: bool | None = None) -> None:
        shown = self._stream.view.edits
        edits = self.history.event(shown.changed_on_disk if changed_on_disk is None else changed_on_disk)
        if edits != shown:
            self._stream.emit(edits)

    async def open(self, source: str | Path | Project, belief: Belief | None, driver: str | None) -> bool:
        self._supervisor.require_rest()
        try:
            project = source if isinstance(source, Project) else await in_background(lambda: trust.load(source))
            hashes = await in_background(lambda: fingerprint(project))
        except Exception as error:
            self._wanted = source.folder if isinstance(source, Project) else source
            unexpected = (Diagnostic(str(self._wanted), 0, f"cannot be opened: {error!r}"),)
            diagnostics = error.diagnostics if isinstance(error, InputError) else unexpected
            self._stream.emit(e.OpenFailed(str(self._wanted), diagnostics))
            return False
        self._planning.process.start()
        await self.disconnect()
        if another := self._on_disk is None or project.folder != self._on_disk.folder:
            self._stream.configure(pins=(), bans=(), breakpoints=frozenset())
        await self._archive.begin(project.name, anew=another)
        self._wanted, self._on_disk, self._stamps = None, project, _stamps(project)
        self._history = History(Draft(project, belief or Belief.initial(project)))
        self._start_over(hashes)
        if driver:
            await self._connect(driver, {}, project)
        return True

    async def reload(self) -> bool:
        return await self.open(self._wanted or self._stream.project.folder, None, SIMULATOR)

    async def start_again(self) -> None:
        self._supervisor.require_rest()
        link = self._stream.view.link
        if link is None or not link.connected or self._supervisor.latched:
            raise Refused("Connect the robot first, and reset it if it was stopped.")
        self._supervisor.rest("The run was started again.")
        await self._archive.begin(self._stream.project.name, anew=True)
        if self._rig.simulated:
            await self.connect(link.driver, {})
            return
        self._start_over(self._stream.view.hashes)
        self._stream.emit(e.LinkChanged(link))
        self._supervisor.rest()

    async def record_next(self, record: Path | bool) -> None:
        self._supervisor.require_rest()
        await self.disconnect()
        await self._archive.end()
        self._archive.record = record

    async def trust(self) -> None:
        trust.trust(find_project(self._wanted) if self._wanted else self._stream.project.folder)
        if self._wanted:
            await self.reload()
        else:
            self._rig.trust()
            self._stream.emit(e.TrustChanged(()))

    async def save(self, folder: Path | None) -> None:
        history = self.history
        self._supervisor.require_rest()
        setup = history.setup
        saved = await in_background(lambda: self._write(setup, folder))
        self._on_disk, self._stamps, history.saved = saved, _stamps(saved), setup
        self.show_edits(changed_on_disk=False)
        self._stream.log(f"Saved to {saved.folder}")
        if folder is not None:
            await self.open(saved, None, SIMULATOR)

    def keep_edits(self) -> Path | None:
        """Once closed: save any unsaved edits as a copy in the user's data folder."""
        if self._history is None or not self._history.unsaved:
            return None
        setup, private = self._history.setup, folders.unsaved() / folders.stamp()
        try:
            private.mkdir(0o700, parents=True)  # A project's settings may hold a password.
        except OSError as error:
            raise bad(private, f"the unsaved edits cannot be kept here: {error.strerror}") from None
        return self._write(setup, private / setup.project.name).folder

    def _write(self, setup: Draft, folder: Path | None) -> Project:
        from planner.formats.project import copy_project
        from planner.formats.save import save_project

        (project, belief), target = setup, self._on_disk
        assert target is not None
        if folder is not None:
            target = trust.load(copy_project(target.folder, folder), trusting=trust.is_trusted(target.folder))
        types = {name: project.problem.objects.get(name, ()) for name in belief.state.scene}
        return save_project(target, belief.state, belief.stated(project), belief.goal, types, belief.unknown)

    async def add_skill(self, write: Callable[[Project], Project]) -> None:
        """`write` changes the domain and the skills on disk. Unsaved edits stay, and stay unsaved."""
        history, on_disk = self.history, self._on_disk
        assert on_disk is not None
        self._supervisor.require_rest()
        saved = await in_background(lambda: write(on_disk))
        project, belief = history.setup
        edited = replace(saved, state=project.state, problem=project.problem)
        if await self.open(edited, belief, SIMULATOR):
            self._on_disk, self._stamps = saved, _stamps(saved)
            if history.unsaved:
                self.history.saved = Draft(saved, Belief.initial(saved))
            self.show_edits(changed_on_disk=False)
        self._stream.log(f"Saved the skill to {saved.folder}")

    def files_changed(self) -> bool:
        """Whether the files have changed since this was last asked."""
        if self._on_disk is None or (stamps := _stamps(self._on_disk)) == self._stamps:
            return False
        self._stamps = stamps
        return True

    async def connect(self, name: str, settings: Mapping[str, Any]) -> None:
        self._supervisor.require_rest()
        link, (project, belief) = self._stream.view.link, self.history.setup
        if link and link.driver == name and not link.connected and self._rig.driver and not settings:
            await self._rig.mend(name)
            return
        await self.disconnect()
        if name == SIMULATOR or link is None or link.simulated or link.driver != name:
            # What was sensed in one world says nothing of another.
            self._start_over(self._stream.view.hashes)
        problem = replace(project.problem, init=belief.stated(project))
        await self._connect(name, settings, replace(project, state=belief.state, problem=problem))

    async def disconnect(self) -> None:
        if self._supervisor.moving:
            self._supervisor.halt(Cause.OPERATOR, "The connection was closed.")
        self._supervisor.rest("The connection was closed." if self._planning.remaining else "")
        await self._rig.disconnect()
        self._supervisor.release()

    async def close(self) -> None:
        if self._supervisor.moving:
            self._supervisor.halt(Cause.OPERATOR, "The session was closed.")
        self._supervisor.interrupt("The session was closed.")
        await self._rig.disconnect()
        await self._planning.close()
        await self._archive.end()

    def _start_over(self, hashes: Mapping[str, str]) -> None:
        stream, (project, belief) = self._stream, self.history.setup
        self._planning.forget()
        self._supervisor.stepping.unplaced = None
        self.history.start_run(moved=False)
        stream.emit(e.Opened(project, belief, hashes))
        stream.configure()
        self._archive.show()
        self.show_edits()
        if untrusted := trust.untrusted_code(project):
            stream.emit(e.TrustChanged(untrusted))

    async def _connect(self, name: str, settings: Mapping[str, Any], project: Project) -> None:
        if name == SIMULATOR:
            settings = {"seed": self._stream.view.settings.seed, **settings}
        project = replace(project, state=self._stream.belief.state)
        await self._rig.connect(name, project, settings)
        self.prepare_gauges()

    def prepare_gauges(self) -> None:
        async def prepare(project: Project) -> None:
            await self._planning.process.warm()
            with contextlib.suppress(InputError):
                await in_background(lambda: self._rig.gauges.prepare(project))

        if self._rig.realtime:
            self._gauging = asyncio.create_task(prepare(self._stream.project))

    def _hear(self, event: e.Event) -> None:
        if isinstance(event.body, e.Commanded):
            self.history.start_run(moved=True)
            asyncio.get_running_loop().call_soon(self.show_edits)


def _stamps(project: Project) -> dict[Path, int]:
    stamps = {}
    for file in project.files:
        with contextlib.suppress(OSError):
            stamps[file] = file.stat().st_mtime_ns
    return stamps
