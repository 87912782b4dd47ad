"""Sentences that say why there is no plan."""

from collections.abc import Sequence

from planner.model.facts import Literal
from planner.model.trace import Work
from planner.search.failures import Failure

MOST_CAUSES = 4


def describe(failure: Failure) -> str:
    """Such as "(wipe sponge table): 0 of 200 endpoints; 171 hit lamp, 29 out of reach"."""
    if failure.fault:
        return f"{failure.action}: {failure.fault}"
    causes = failure.causes.most_common()
    if failure.work is Work.MOTION:
        if failure.blockers:
            return f"{failure.action}: no path; blocked by {', '.join(_fewest(failure))}"
        if failure.arms:
            return f"{failure.action}: no path; blocked by the arm {' and the arm '.join(failure.arms)}"
        direct = "".join(f"; going straight, {mover} hits {obstacle}" for mover, obstacle in failure.pairs)
        return f"{failure.action}: no path was found{direct}"
    if not causes:
        return f"{failure.action}: it has no endpoint to try, for want of a grasp, a surface or a mobile base"
    counts = [f"{count} {cause}" for cause, count in causes[:MOST_CAUSES]]
    if rest := sum(count for _, count in causes[MOST_CAUSES:]):
        counts.append(f"{rest} other")
    sentence = f"{failure.action}: 0 of {failure.causes.total()} endpoints; {', '.join(counts)}"
    if failure.pairs:
        mover, obstacle = failure.pairs.most_common(1)[0][0]
        sentence += f" (most often {mover} against {obstacle})"
    return sentence


def blamed(failure: Failure) -> tuple[str, ...]:
    """The objects that a failure is about, and those that were most in its way."""
    hit = [name for pair, _ in failure.pairs.most_common(MOST_CAUSES) for name in pair]
    names = (*failure.action.args, *_fewest(failure), *hit)
    return tuple(name for name in dict.fromkeys(names) if name in failure.state.scene)


def _fewest(failure: Failure) -> list[str]:
    return min((sorted(names) for names in failure.blockers), key=lambda names: (len(names), names), default=[])


def offer(fix: Sequence[Literal]) -> str:
    changes = " and ".join(f"{fact} were {str(value).lower()}" for fact, value in fix)
    return f" There would be a plan if {changes}." if fix else ""
