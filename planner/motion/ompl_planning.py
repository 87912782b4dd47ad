"""OMPL's planners on our collision kernel. Every edge that they take is proved, tilt included."""

import itertools
from typing import TYPE_CHECKING, Any

import numpy as np
from ompl import base, geometric, util

from planner.model.planners import MOTION_PLANNERS, OMPL_PLANNERS
from planner.model.pose import Array

if TYPE_CHECKING:
    from planner.motion.space import Space

UPRIGHT_STEP = 0.35


class _Problem:
    """Converts between full configurations and OMPL's states."""

    def __init__(self, space: "Space", start: Array) -> None:
        self.space, self.columns = space, space.group.columns
        self.start = space.state.q.astype(float)
        self.start[self.columns] = start[self.columns]

    def full(self, *states: Any) -> Array:
        rows = self.start[None].repeat(len(states), 0)
        rows[:, self.columns] = [[state[i] for i in range(len(self.columns))] for state in states]
        return rows

    def is_free(self, *states: Any) -> bool:
        return self.space.certify(self.full(*states)) is None


class _Edges(base.MotionValidator):
    def __init__(self, information: Any, problem: _Problem) -> None:
        super().__init__(information)
        self.problem = problem

    def checkMotion(self, first: Any, second: Any, *last_valid: Any) -> bool:
        return self.problem.is_free(first, second)


class _Level(base.Constraint):
    """The distance to where the kernel would level a configuration, so that one Newton step arrives there."""

    def __init__(self, problem: _Problem) -> None:
        super().__init__(len(problem.columns), 1, 1e-3)
        self.problem, self.last = problem, (b"", np.empty(0))

    def _offset(self, values: Any) -> Array:
        if self.last[0] != values.tobytes():
            q, columns = self.problem.start.copy(), self.problem.columns
            q[columns] = values
            level = self.problem.space.levelled(q)
            self.last = values.tobytes(), np.ones(len(values)) if level is None else values - level[columns]
        return self.last[1]

    def function(self, values: Any, out: Any) -> None:
        out[0] = np.linalg.norm(self._offset(values))

    def jacobian(self, values: Any, out: Any) -> None:
        offset = self._offset(values)
        out[0, :] = offset / (np.linalg.norm(offset) + 1e-12)


def plan(
    space: "Space", start: Array, goals: Array, seed: int, budget: int, planner: str, constrained: bool
) -> Array | None:
    """`planner` is "ompl" or "ompl:NAME"."""
    name = planner.partition(":")[2]
    if planner not in MOTION_PLANNERS:
        known = ", ".join(MOTION_PLANNERS)
        raise ValueError(f"no motion planner is called {planner!r}; known planners: {known}")
    variables, columns = space.group.variables, space.group.columns
    goals, turning = goals.copy(), columns[variables["wraps"] > 0]
    goals[:, turning] += 2 * np.pi * np.round((start - goals)[:, turning] / (2 * np.pi))
    allowed = (
        np.abs(np.clip(goals[:, columns], variables["lower"], variables["upper"]) - goals[:, columns]) < 1e-6
    ).all(1)
    goals = goals[allowed & space.contacts(goals).free]
    if not len(goals) or not space.contacts(start[None]).free[0]:
        return None
    path = _solve(_Problem(space, start), goals, seed, budget, name or OMPL_PLANNERS[0], constrained)
    return None if path is None else space.shortened(path, seed)


def improve(space: "Space", path: Array, seed: int, budget: int) -> Array:
    """AORRTC samples only plain spaces, so under a tilt limit it merely has its edges refused."""
    if len(path) < 3:
        return path
    candidates = [path, space.shortened(path, seed)]
    if (found := _solve(_Problem(space, path[0]), path[-1:], seed, budget, "AORRTC", False)) is not None:
        candidates.append(space.shortened(found, seed))
    lengths = [np.linalg.norm(np.diff(rows[:, space.group.columns], axis=0), axis=1).sum() for rows in candidates]
    return next((candidates[i] for i in np.argsort(lengths, kind="stable") if not space.certify(candidates[i])), path)


def _solve(problem: _Problem, goals: Array, seed: int, budget: int, name: str, constrained: bool) -> Array | None:
    level = util.getLogLevel()
    util.setLogLevel(util.LOG_NONE)  # reseeding works, but is logged as an error
    util.RNG.setSeed(seed % (2**32 - 1) + 1)
    ends = np.vstack([problem.start, goals])[:, problem.columns]
    information = _information(problem, ends, constrained)
    try:
        information.setStateValidityChecker(problem.is_free)
        information.setMotionValidator(_Edges(information, problem))
        information.setup()
        definition, goal = base.ProblemDefinition(information), base.GoalStates(information)
        for i, values in enumerate(ends.tolist()):
            state = information.allocState()
            if constrained:
                state.copy(values)
            else:
                state[0 : len(values)] = values
            (goal.addState if i else definition.addStartState)(state)
        definition.setGoal(goal)
        definition.setOptimizationObjective(base.PathLengthOptimizationObjective(information))
        solver = getattr(geometric, name)(information)
        if constrained and hasattr(solver, "setRange"):
            solver.setRange(UPRIGHT_STEP)
        solver.setProblemDefinition(definition)
        solver.setup()
        calls = itertools.count()
        solver.solve(base.PlannerTerminationCondition(lambda: next(calls) >= budget))
        if not definition.hasExactSolution():
            return None
        path = problem.full(*definition.getSolutionPath().getStates())
        # Where the straight edge is best, AORRTC calls a path exact that has lost its start.
        joined = (
            np.allclose(path[0], problem.start) and np.abs(ends[1:] - path[-1, problem.columns]).max(1).min() < 1e-6
        )
        return path if joined and not problem.space.certify(path) else None
    finally:
        util.setLogLevel(level)


def _information(problem: _Problem, ends: Array, constrained: bool) -> Any:
    variables = problem.space.group.variables
    low = np.where(np.isfinite(variables["lower"]), np.minimum(variables["lower"], ends.min(0)), ends.min(0) - np.pi)
    high = np.where(np.isfinite(variables["upper"]), np.maximum(variables["upper"], ends.max(0)), ends.max(0) + np.pi)
    box = base.RealVectorStateSpace()
    for limits in zip(low.tolist(), high.tolist(), strict=True):
        box.addDimension(*limits)
    if not constrained:
        return base.SpaceInformation(box)
    manifold = base.ProjectedStateSpace(box, _Level(problem))
    manifold.setDelta(UPRIGHT_STEP / 2)
    manifold.setLambda(4.0)
    return base.ConstrainedSpaceInformation(manifold)
