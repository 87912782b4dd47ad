"""Every sample of a search as a point, gathered as the attempts arrive."""

import numpy as np
from numpy.typing import NDArray

from planner.model.facts import Action
from planner.model.trace import Attempted, Verdict
from tasp_app.ui import theme
from tasp_app.ui.view3d.marks import Vertices, vertices

MOST_DRAWN, MOST_KEPT = 100_000, 300_000
"""Of more than these, the newest. The tree still has them all."""
SAMPLE = np.dtype(
    [("position", "f4", 3), *((name, "i4") for name in ("verdict", "reason", "action", "attempt", "row"))]
)
LEGEND = {"chosen": "#18a558", "spare": "#7cc7a0", "hits something": "#c98a5e", "other rejection": "#8d99ab"}
"""Rejected samples are normal, so their colours are quiet."""


class Cloud:
    def __init__(self) -> None:
        self.attempts: list[Attempted] = []
        self.actions: dict[Action, int] = {}
        self.reasons: dict[str, int] = {}
        self._samples = np.zeros(0, SAMPLE)
        self._shown = self._samples

    def extend(self, attempts: list[Attempted]) -> bool:
        """Takes in those of this growing list that it has not seen, and says whether there were any."""
        new = attempts[len(self.attempts) :]
        if not new:
            return False
        counts = [len(attempt.samples.verdicts) for attempt in new]
        added = np.zeros(sum(counts), SAMPLE)
        added["position"] = np.concatenate([attempt.samples.world_tform_tool[:, :3, 3] for attempt in new])
        added["verdict"] = np.concatenate([attempt.samples.verdicts for attempt in new])
        added["attempt"] = np.repeat(np.arange(len(self.attempts), len(attempts)), counts)
        added["row"] = np.arange(len(added)) - np.repeat(np.cumsum(counts) - counts, counts)
        added["action"] = np.repeat([self.actions.setdefault(each.action, len(self.actions)) for each in new], counts)
        names = (None, *new[0].samples.names)
        obstacles = np.concatenate([attempt.samples.bodies[:, 1] for attempt in new]) + 1
        kinds, inverse = np.unique(added["verdict"] * len(names) + obstacles, return_inverse=True)
        texts = [Verdict(kind // len(names)).cause(names[kind % len(names)]) for kind in kinds.tolist()]
        added["reason"] = np.array([self.reasons.setdefault(text, len(self.reasons)) for text in texts], int)[inverse]
        self.attempts += new
        self._samples = np.concatenate([self._samples, added])[-MOST_KEPT:]
        return True

    def points(self, action: Action | None, why: str | None) -> Vertices:
        """Those of one action, or for one reason, or all."""
        keep: NDArray[np.bool_] = np.ones(len(self._samples), bool)
        if action:
            keep &= self._samples["action"] == self.actions.get(action, -1)
        if why:
            keep &= self._samples["reason"] == self.reasons.get(why, -1)
        shown = self._shown = (self._samples if keep.all() else self._samples[keep])[-MOST_DRAWN:]
        hits = np.array([text.startswith("hit ") for text in self.reasons], bool)[shown["reason"]]
        kinds = np.where(shown["verdict"] <= Verdict.SPARE, shown["verdict"], 3 - hits)
        small = 5 if len(shown) < 5000 else 3
        colours = np.array([theme.rgba(colour) for colour in LEGEND.values()], np.float32)
        return vertices(shown["position"], colours[kinds], np.where(kinds, small, 10))

    def sample(self, point: int) -> tuple[Attempted, int]:
        """The attempt and the row of one of the last `points`."""
        return self.attempts[self._shown["attempt"][point]], int(self._shown["row"][point])
