"""A ground task, and the questions that can be put to it."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence, Set
from typing import TYPE_CHECKING

from planner.model.facts import Action, Fact, Literal
from planner.model.pddl import Domain, Formula, Problem, conjunction
from planner.symbolic.allowance import Allowance, Cancelled
from planner.symbolic.extension import Dnf, Extension
from planner.symbolic.grounding import Grounding
from planner.symbolic.logic import NOTHING, Logic
from planner.symbolic.network import Network
from planner.symbolic.obstacles import Inquiry
from planner.symbolic.results import Obstacle, PolicyResult, Status, SymbolicResult

if TYPE_CHECKING:
    from planner.symbolic.query import Query

BUDGET = 1_000_000
POLISH = 400_000
"""Work spent on shortening a plan that has been found: under a millisecond."""

_PROBE_BUDGET = 5_000
_KEPT_QUERIES = 8


def ground(domain: Domain, problem: Problem, free: Collection[str] = ()) -> Task:
    """Grounds once, for any later state and goal. Any fact of a `free` predicate may be true or false later.

    A state that differs from what was foreseen in some other way is still answered rightly, by grounding again.
    Raises `InputError` past a limit on size.
    """
    logic = Logic(domain, problem)
    grounding = Grounding(logic.universe, frozenset(free))
    return Task(logic, grounding, grounding.network)


class Task:
    """Made by `ground`. Facts are `true`, `unknown` or else false; a `goal` of None is the problem's.

    A task has scratch space of its own, so it answers one question at a time.
    """

    def __init__(
        self, logic: Logic, grounding: Grounding, network: Network, extensions: tuple[Extension, ...] = ()
    ) -> None:
        self.logic = logic
        self.actions: Sequence[Action] = grounding.action_list
        self._grounding = grounding
        self._network = network
        self._extensions = extensions
        self._bookkeeping = NOTHING.union(*(extension.true for extension in extensions))
        self._queries: dict[tuple, Query] = {}
        self._wider: Task | None = None

    def extended(
        self,
        true: Iterable[Fact],
        effects: Mapping[Action, Sequence[Literal]],
        conditions: Mapping[Action, Sequence[Dnf]],
    ) -> Task:
        """This task with bookkeeping facts, which the domain does not have. Those in `true` hold at the start.

        `effects` are added to every outcome of their action, and adding wins over deleting. Each of an action's
        `conditions` is a further precondition: any of its terms, all of a term's literals. An empty one bans it.
        """
        extension = Extension(frozenset(true), dict(effects), dict(conditions))
        network = extension.applied_to(self._network, self._grounding)
        return Task(self.logic, self._grounding, network, (*self._extensions, extension))

    def search(
        self,
        true: Set[Fact],
        unknown: Set[Fact] = NOTHING,
        goal: Formula | None = None,
        *,
        budget: int = BUDGET,
        cancelled: Cancelled = None,
        polish: int = POLISH,
    ) -> SymbolicResult:
        """A short plan, within `budget` expansions. `polish` is the work to spend on finding a shorter one.

        A step may assume an unknown fact, and all steps assume alike, but the goal needs facts that are known.
        Each action has its likeliest outcome, unless no plan is made of those alone.
        """
        allowance, true = Allowance(budget, cancelled), self._start(true, unknown)
        task = self._covering(true, unknown)
        result = task._query(goal, unknown, every_outcome=False).search(true, allowance, polish)
        if result.status is Status.IMPOSSIBLE and self.logic.domain.has_chance:
            return task._query(goal, unknown).search(true, allowance, polish)
        return result

    def policy(
        self,
        true: Set[Fact],
        unknown: Set[Fact] = NOTHING,
        goal: Formula | None = None,
        *,
        budget: int = 20_000,
        cancelled: Cancelled = None,
        horizon: int = 8,
    ) -> PolicyResult:
        """The policy of least expected cost that `budget` expansions find, as a tree.

        A branch may go back to an earlier state `horizon` times, and then ends in `Leaf.HORIZON`.
        """
        from planner.symbolic.policy import find_policy

        true = self._start(true, unknown)
        query = self._covering(true, unknown)._query(goal, unknown)
        return find_policy(query, true, Allowance(budget, cancelled), horizon)

    def smallest_change(
        self,
        true: Set[Fact],
        unknown: Set[Fact],
        goal: Formula | None,
        changeable: Collection[str],
        *,
        budget: int = 100_000,
        cancelled: Cancelled = None,
    ) -> tuple[Literal, ...] | None:
        """The fewest known facts of `changeable` predicates to flip for a plan to exist, with their new values.

        Facts that the goal reads are never flipped. Empty if there is a plan already, and None if no change was
        found. If the budget runs out, the change works, but a smaller one may too.
        """
        true = self._start(true, unknown)
        names = self._grounding.relations.keys() & set(changeable)
        task = self._covering(true, unknown, names)
        facts = {fact for name in names for fact in self.logic.facts(name)}
        facts -= {*unknown, *self.logic.reads(goal or self.logic.problem.goal)}
        flips = tuple(Literal(fact, fact not in true) for fact in sorted(facts))
        return task._query(goal, unknown, flips=flips).fewest_flips(true, Allowance(budget, cancelled))

    def why_impossible(self, true: Set[Fact], unknown: Set[Fact] = NOTHING, goal: Formula | None = None) -> Obstacle:
        """What stands in the way, for a question that `search` has found impossible."""
        true = self._start(true, unknown)
        task = self._covering(true, unknown)

        def achievable(literals: Sequence[Literal], surely: bool) -> bool:
            query = task._query(conjunction(literals), unknown, surely=surely)
            return query.may_have_plan(true, Allowance(_PROBE_BUDGET))

        inquiry = Inquiry(self.logic, true, unknown, self._grounding.free, self._extensions, achievable)
        return inquiry.obstacle(goal or self.logic.problem.goal)

    def _start(self, true: Set[Fact], unknown: Set[Fact]) -> frozenset[Fact]:
        return frozenset(true) - unknown | self._bookkeeping if unknown or self._bookkeeping else frozenset(true)

    def _covering(self, true: Set[Fact], unknown: Set[Fact], free: Set[str] = frozenset()) -> Task:
        if self._grounding.covers(true, unknown, free):
            return self
        grounding = self._grounding.widened(true, unknown, free)
        if self._wider is None or self._wider._grounding is not grounding:
            self._wider = Task(self.logic, grounding, grounding.network)
            for extension in self._extensions:
                self._wider = self._wider.extended(*extension)
        return self._wider

    def _query(
        self,
        goal: Formula | None,
        unknown: Set[Fact],
        *,
        every_outcome: bool = True,
        surely: bool = True,
        flips: tuple[Literal, ...] | None = None,
    ) -> Query:
        key = (goal, frozenset(unknown), every_outcome, surely, flips)
        if (query := self._queries.get(key)) is None:
            from planner.symbolic.query import Query

            if len(self._queries) == _KEPT_QUERIES:
                del self._queries[next(iter(self._queries))]
            query = self._queries[key] = Query(self.logic, self._grounding, self._network.copy(), *key)
        return query
