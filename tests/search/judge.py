"""Independent judges of a plan, and ways to vary the example projects."""

import functools
import itertools
from dataclasses import replace

import numpy as np
import unified_planning.shortcuts as up
from unified_planning.engines import SequentialPlanValidator, ValidationResultStatus
from unified_planning.io import PDDLReader

from planner.formats.pddl import rewrite_problem
from planner.formats.project import load_project
from planner.model.jitter import jittered
from planner.model.pose import pose
from planner.model.request import PlanRequest
from planner.model.scene import WORLD, SceneObject
from planner.model.shapes import Box, Geom
from planner.model.state import Placement, WorldState
from planner.motion import Workspace
from planner.search import Planner
from tests.motion.oracle import Oracle, ignored_pairs

FINE = 0.01
"""Radians or metres, in joint space, between the configurations that MuJoCo measures."""
TOLERANCE = 3e-4

example = functools.cache(load_project)


def request_for(project, state=None, jitter=0.0, **options):
    state = jittered(state or project.state, jitter, options.get("seed", 0))
    stated = {fact for fact in project.problem.init if fact.predicate not in project.spatial}
    return PlanRequest(state, **{"true": project.spatial_facts(state) | stated, "time_limit": 300, **options})


def plan(project, state=None, listen=None, **options):
    return Planner(project).plan(request_for(project, state, **options), listen)


def actions(result):
    return [str(step.action) for step in result.plan.steps]


def with_box(state, name, size, xyz, **fields):
    scene = {**state.scene, name: SceneObject(name, (Geom(Box(size)),), **fields)}
    return WorldState(state.robot, scene, state.q, {**state.placements, name: Placement(WORLD, pose(xyz))})


def moved(state, name, xyz):
    return state.placed(name, Placement(WORLD, pose(xyz)))


def with_objects(project, state, types):
    """The project in another scene, with these PDDL objects added."""
    objects = {**project.problem.objects, **{name: (kind,) for name, kind in types.items()}}
    return replace(project, state=state, problem=replace(project.problem, objects=objects))


def judge_symbolic(project, request, steps):
    up.get_environment().credits_stream = None
    up.get_environment().error_used_name = False
    text = rewrite_problem(
        (project.folder / "problem.pddl").read_text(), request.true, project.problem.goal, project.problem.objects
    )
    reader = PDDLReader()
    problem = reader.parse_problem_string((project.folder / "domain.pddl").read_text(), text)
    written = reader.parse_plan_string(problem, "\n".join(str(step.action) for step in steps))
    assert SequentialPlanValidator().validate(problem, written).status is ValidationResultStatus.VALID


def judge_motions(project, state, motions, fine=FINE):
    """Each motion starts where the last ended, keeps its limits, and keeps its margin by MuJoCo's distances."""
    robot, q = state.robot, state.q
    ignored = ignored_pairs(Workspace(robot, state.scene))
    lower, upper, speed, acceleration = np.array(
        [(joint.lower, joint.upper, joint.velocity, joint.acceleration) for joint in robot.variables]
    ).T
    for motion in motions:
        trajectory = motion.trajectory
        np.testing.assert_allclose(trajectory.positions[0], q, atol=2e-4)
        q = trajectory.positions[-1]
        assert ((trajectory.positions >= lower - 1e-4) & (trajectory.positions <= upper + 1e-4)).all()
        if len(trajectory.times) > 1:
            seconds = np.diff(trajectory.times)[:, None]
            assert (np.abs(np.diff(trajectory.positions, axis=0)) / seconds <= speed * 1.01).all()
            assert (np.abs(np.diff(trajectory.velocities, axis=0)) / seconds <= acceleration * 1.05).all()
        if not trajectory.joints:
            continue
        touching = [
            pair for names in motion.touch for pair in itertools.product(*(robot.hands.get(n, [n]) for n in names))
        ]
        pushed, values = motion.pushed or (None, np.zeros(len(trajectory.times)))
        touching += [(pushed, motion.start.placements[pushed].parent)] if pushed else []
        oracle = Oracle(motion.start, trajectory.joints, ignored + touching, pushed)
        along = np.r_[0, np.cumsum(np.linalg.norm(np.diff(np.c_[trajectory.positions, values], axis=0), axis=1))]
        for time in np.interp(np.linspace(0, along[-1], int(along[-1] / fine) + 2), along, trajectory.times):
            oracle.state = motion.state_at(time)
            assert oracle.spare(oracle.state.q, motion.margin) > -TOLERANCE, oracle.distances(oracle.state.q)
            if motion.margin:
                for name in itertools.chain(*(oracle.state.riders(arm) for arm in robot.arms)):
                    limit = state.scene[name].max_tilt
                    assert limit is None or oracle.state.pose(name)[2, 2] >= np.cos(limit + 0.01)


def judge(project, request, result, fine=FINE):
    assert result.plan is not None, result.explanation
    steps = result.plan.steps
    if not project.domain.has_chance:
        judge_symbolic(project, request, steps)
    judge_motions(project, request.state, [motion for step in steps for motion in step.motions()], fine)
