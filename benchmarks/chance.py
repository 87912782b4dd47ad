"""Chance outcomes in fragile-cans: the probability covered against time, and how often each outcome comes about.

    python benchmarks/chance.py [--runs 200] [--plot docs/images/coverage.svg]

The plot is a timing, and needs a quiet machine. The frequencies are counts, which the seeds fix.
"""

import argparse
import math
import time
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from scipy.stats import binomtest

from planner.search import Planner
from tasp_app import Belief, Covered, Plan, Project, SearchEvent, Summary, load, trials
from tasp_app.session.kernels import warm_up
from tasp_app.session.trials import svg
from tasp_app.session.trials.summary import Rate

Discarded = tuple[str, ...]
"""An outcome of a whole run: the cans that were crushed, and so went to the bin."""


def covering(project: Project, seed: int = 0) -> tuple[Plan, list[tuple[float, float]]]:
    """The whole policy, and the seconds since the search began at which each probability was covered."""
    points, began = [], time.perf_counter()

    def listen(event: SearchEvent) -> None:
        if isinstance(event, Covered):
            points.append((time.perf_counter() - began, event.probability))

    request = replace(Belief.initial(project).request(), seed=seed, coverage=1.0, time_limit=math.inf)
    result = Planner(project).plan(request, listen)
    if result.plan is None:
        raise SystemExit(result.explanation)
    return result.plan, points


def predicted(plan: Plan, probability: float = 1.0, before: Discarded = ()) -> Counter[Discarded]:
    """The policy's probability of each outcome, from the leaves of its tree."""
    found: Counter[Discarded] = Counter()
    for step in plan.steps:
        before += step.action.args[:1] * (step.action.skill == "discard")
        for branch in step.branches:
            if branch.plan is not None:
                found.update(predicted(branch.plan, probability * branch.probability, before))
        probability *= 1 - sum(branch.probability for branch in step.branches)
    found[tuple(sorted(before))] += probability
    return found


def observed(batch: Summary) -> Counter[Discarded]:
    """Among the runs that reached the goal."""
    return Counter(
        tuple(sorted(step.args[0] for step in row.steps if step.skill == "discard" and not step.failed))
        for row in batch.rows
        if row.succeeded
    )


def agreement(expected: Counter[Discarded], seen: Counter[Discarded], runs: int) -> float:
    """The least p-value of an exact binomial test of each outcome, with Bonferroni's correction."""
    outcomes = {*expected, *seen}
    return min(1.0, len(outcomes) * min(binomtest(seen[it], runs, expected[it]).pvalue for it in outcomes))


def table(expected: Counter[Discarded], seen: Counter[Discarded], runs: int) -> Iterable[str]:
    yield "| Cans crushed and discarded | Policy | Runs, with Wilson's 95% interval |\n|---|--:|--:|"
    for outcome in sorted({*expected, *seen}, key=lambda it: (len(it), it)):
        yield f"| {', '.join(outcome) or 'none'} | {expected[outcome]:.1%} | {Rate(seen[outcome], runs)} |"


def plot(points: list[tuple[float, float]]) -> str:
    left, top, width, height = 64, 20, 540, 250
    canvas, bottom, last = svg.Canvas(left + width + 30, top + height + 58), top + height, points[-1][0]
    unit = 10.0 ** math.floor(math.log10(last / 6))
    tick = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor * 6 >= last)
    ticks = math.floor(last / tick) + 1

    def place(seconds: float, probability: float) -> tuple[float, float]:
        return left + width * seconds / (tick * ticks), bottom - height * probability

    for percent in range(0, 101, 20):
        y = place(0, percent / 100)[1]
        canvas.line([(left, y), (left + width, y)], svg.GRID)
        canvas.text(left - 8, y, f"{percent}%", "end", svg.MUTED)
    for index in range(ticks + 1):
        canvas.text(place(index * tick, 0)[0], bottom + 16, f"{index * tick:g}", "middle", svg.MUTED)
    canvas.text(left + width / 2, bottom + 40, "Probability covered, against seconds of planning", "middle")
    stairs, level = [place(0, 0)], 0.0
    for seconds, probability in (*points, (tick * ticks, points[-1][1])):
        stairs += [place(seconds, level), place(seconds, probability)]
        level = probability
    canvas.line(stairs, svg.BLUE, 2.5)
    x, y = place(*points[0])
    canvas.text(x + 10, y + 16, f"the likeliest outcomes: {points[0][1]:.1%}")
    return str(canvas)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--runs", type=int, default=200, help="0 for the coverage alone")
    parser.add_argument("--plot", type=Path, help="an SVG file to write")
    parser.add_argument("--workers", type=int)
    parser.add_argument("--store", type=Path)
    options, project = parser.parse_args(), load("fragile-cans")
    warm_up()
    covering(project, seed=1)  # loads the kernels that only a policy needs
    policy, points = covering(project)
    print("Covered: " + ", ".join(f"{probability:.1%} at {seconds:.2f} s" for seconds, probability in points))
    if options.plot:
        options.plot.write_text(plot(points), encoding="utf-8")
    if options.runs:
        batch = trials(project, options.runs, workers=options.workers, store=options.store, record=False)
        counts = predicted(policy), observed(batch), len(batch.rows)
        print(f"\nReached the goal: {batch.success}, with {batch.false_success.cases} false successes\n")
        print(*table(*counts), f"\nAgreement: p = {agreement(*counts):.2f}", sep="\n")


if __name__ == "__main__":
    main()
