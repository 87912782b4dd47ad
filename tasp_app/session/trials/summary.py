"""A batch's trials, summed up."""

import math
from collections import Counter
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import NormalDist, fmean
from typing import Any, NamedTuple

from planner.model.plan import Phase
from tasp_app.session.trials.values import Setup, Trial

CONFIDENCE = 0.95
TIMES = ("planning", "moving", "waiting")


class Rate(NamedTuple):
    cases: int
    trials: int

    @property
    def share(self) -> float:
        return self.cases / self.trials if self.trials else 0.0

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's score interval."""
        if not self.trials:
            return 0.0, 1.0
        cases, trials, z = self.cases, self.trials, NormalDist().inv_cdf((1 + CONFIDENCE) / 2)
        centre, half = cases + z * z / 2, z * math.sqrt(cases * (trials - cases) / trials + z * z / 4)
        low, high = (centre - half) / (trials + z * z), (centre + half) / (trials + z * z)
        return low if cases else 0.0, high if cases < trials else 1.0

    def __str__(self) -> str:
        low, high = self.interval
        return f"{self.cases}/{self.trials} ({100 * low:.1f} to {100 * high:.1f}%)"


@dataclass(frozen=True)
class Summary:
    """Every trial that was begun is in each rate's denominator, whatever came of it."""

    setup: Setup
    rows: tuple[Trial, ...]
    """By seed."""
    wanted: int
    store: Path

    @property
    def complete(self) -> bool:
        return len(self.rows) >= self.wanted

    @property
    def success(self) -> Rate:
        return Rate(sum(row.succeeded for row in self.rows), len(self.rows))

    @property
    def unaided(self) -> Rate:
        """Successes with no intervention."""
        return Rate(sum(row.succeeded and not row.interventions for row in self.rows), len(self.rows))

    @property
    def aided(self) -> Rate:
        return Rate(self.success.cases - self.unaided.cases, len(self.rows))

    @property
    def false_success(self) -> Rate:
        return Rate(sum(row.false_success for row in self.rows), len(self.rows))

    @property
    def interventions(self) -> int:
        return sum(row.interventions for row in self.rows)

    @property
    def replans(self) -> int:
        return sum(row.replans for row in self.rows)

    @property
    def failures(self) -> Counter[tuple[str, Phase]]:
        """The attempts that did not succeed, by skill and phase, in trials that recovered too."""
        return Counter((step.skill, step.phase) for row in self.rows for step in row.steps if step.failed)

    @property
    def attempts(self) -> Counter[str]:
        return Counter(step.skill for row in self.rows for step in row.steps)

    @property
    def seconds(self) -> dict[str, float]:
        """The mean of a trial, for each of `TIMES`."""
        return {name: fmean([getattr(row, f"{name}_seconds") for row in self.rows] or [0.0]) for name in TIMES}

    def figures(self) -> dict[str, str]:
        """As a table shows them, by heading."""
        return {
            "Success": str(self.success),
            "Unaided": str(self.unaided),
            "Aided": str(self.aided),
            "False successes": str(self.false_success.cases),
            "Interventions": str(self.interventions),
            "Replans": str(self.replans),
            **{f"Mean time {name}": f"{seconds:.2f} s" for name, seconds in self.seconds.items()},
        }

    def failure_lines(self) -> list[str]:
        attempts = self.attempts
        return [
            f"{skill}, in its {phase}: {count} of {attempts[skill]} attempts"
            for (skill, phase), count in self.failures.most_common()
        ]

    def json(self) -> dict[str, Any]:
        apart = {"unaided": self.unaided, "aided": self.aided}
        return {
            "trials": len(self.rows),
            "succeeded": self.success.cases,
            "false_successes": self.false_success.cases,
            "interval": list(self.success.interval),
            **{name: {"succeeded": rate.cases, "interval": list(rate.interval)} for name, rate in apart.items()},
            "interventions": self.interventions,
            "replans": self.replans,
            "failures": [
                {"skill": skill, "phase": phase.value, "count": count}
                for (skill, phase), count in self.failures.most_common()
            ],
            "mean_seconds": self.seconds,
            "complete": self.complete,
            "open_loop": self.setup.open_loop,
            "driver": self.setup.driver,
            "store": str(self.store),
            "rows": [{**asdict(row), "succeeded": row.succeeded} for row in self.rows],
        }
