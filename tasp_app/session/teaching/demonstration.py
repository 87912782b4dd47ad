"""Demonstrations: stretches of a session's measurements, taken live or cut out of a recording."""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from planner.model.diagnostics import bad
from planner.model.plan import Phase
from planner.model.state import WorldState
from planner.model.words import folded
from tasp_app.session import events as e
from tasp_app.session.replay import Replay
from tasp_app.session.values import Outcome

_SECONDS = re.compile(r"(\d*\.?\d+)?:(\d*\.?\d+)?")


@dataclass(frozen=True, eq=False)
class Demonstration:
    """What was measured, whoever moved the robot."""

    label: str
    times: tuple[float, ...]
    states: tuple[WorldState, ...]
    force: float = 0.0
    """The most newtons that a hand felt."""

    @property
    def seconds(self) -> float:
        return self.times[-1] - self.times[0]


class Collector:
    """Hears events, and keeps the measurements between each beginning and end of a demonstration."""

    def __init__(self, label: str = "demonstration") -> None:
        self.finished: list[Demonstration] = []
        self._label = label
        self._latest: WorldState | None = None
        self._samples: list[tuple[float, WorldState]] = []
        self._force = 0.0

    @property
    def collecting(self) -> bool:
        return bool(self._samples)

    def hear(self, event: e.Event) -> None:
        match event.body:
            case e.Demonstrating(on):
                self.switch(on, event.time)
            case e.Opened(belief=belief):
                self.switch(False, event.time)
                self._latest = belief.state
            case e.Measured(state, signals):
                self._latest = state
                if self.collecting:
                    self._samples.append((event.time, state))
                    self._force = max(self._force, signals.force or 0.0)

    def switch(self, on: bool, time: float) -> None:
        if on and not self.collecting and self._latest:
            self._samples, self._force = [(time, self._latest)], 0.0
        elif self.collecting and not on:
            times, states = zip(*self._samples, strict=True)
            self.finished.append(Demonstration(f"{self._label} {len(self.finished) + 1}", times, states, self._force))
            self._samples = []


def read_demonstrations(source: str | Path) -> list[Demonstration]:
    """From a recording. `FILE` gives the demonstrations that are marked in it, `FILE@12:30` the stretch between these
    seconds, and `FILE@SKILL` each policy of that skill that succeeded."""
    file, cut = str(source), ""
    if "@" in Path(source).name and not Path(source).exists():
        file, _, cut = file.rpartition("@")
    replay = Replay(file)
    collector = Collector(Path(source).name)
    if seconds := _SECONDS.fullmatch(cut):
        start, end = float(seconds[1] or 0), float(seconds[2] or math.inf)
        switches: Iterable[tuple[e.Event, bool]] = ((event, start <= event.time < end) for event in replay)
    else:
        switches = _policies(replay, folded(cut)) if cut else ((event, False) for event in replay)
    for event, on in switches:
        if not cut:
            collector.hear(event)
        elif not isinstance(event.body, e.Demonstrating):
            collector.switch(on, event.time)
            collector.hear(event)
    collector.switch(False, replay.end)
    if not collector.finished:
        done = dict.fromkeys(it.action.skill for it in replay.attempts if it.outcome is Outcome.SUCCEEDED)
        lack = f"has nothing at '@{cut}'" if cut else "has no demonstration marked in it"
        skills = f", or @SKILL with one of {', '.join(done)}" if done else ""
        raise bad(file, f"{lack}; add @START:END to its name, in seconds up to {replay.end:.1f}{skills}")
    return collector.finished


def _policies(replay: Replay, skill: str) -> Iterator[tuple[e.Event, bool]]:
    """Each event, and whether it falls within a policy of this skill that went on to succeed."""
    attempts, index, on = iter(replay.attempts), None, False
    wanted = False
    for event in replay:
        match event.body:
            case e.Opened():
                index, on = None, False
            case e.AttemptChanged(number, attempt):
                if number != index:
                    index, final = number, next(attempts)
                    wanted = final.action.skill == skill and final.outcome is Outcome.SUCCEEDED
                on = wanted and attempt.phase is Phase.POLICY and attempt.outcome is None
        yield event, on
