"""Scenes that are solvable by construction: a can, with others set round it, which are cleared outermost first."""

from dataclasses import replace

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from planner.model.facts import Fact, Literal
from planner.model.pddl import conjunction
from planner.model.pose import pose
from planner.model.scene import SceneObject, Surface
from planner.model.state import Placement, WorldState
from planner.search import Planner
from tests.search.judge import example, judge, request_for

APART = 0.085
"""Between centres: cans can be lifted clear of each other, and the outermost is always open to a hand from the side."""


def scatter(rng, count):
    centre = np.array([rng.uniform(0.55, 0.62), rng.uniform(-0.15, 0.15)])
    spots = [centre]
    while len(spots) < count:
        spot = centre + rng.uniform(-0.15, 0.15, 2)
        if min(np.linalg.norm(spot - other) for other in spots) > APART:
            spots.append(spot)
    return spots


@settings(max_examples=25, deadline=None, derandomize=True)
@given(seed=st.integers(0, 10**6), count=st.integers(2, 7), deliver=st.integers(0, 2))
def test_every_scene_that_is_solvable_by_construction_is_solved(seed, count, deliver):
    base, rng = example("clutter"), np.random.default_rng(seed)
    names = ["target", *(f"can{number}" for number in range(1, count))]
    scene = {name: base.scene[name] for name in ("table", *names)}
    scene["mat"] = SceneObject("mat", surface=Surface(pose(), (0.25, 0.25)))
    placements = {"table": base.state.placements["table"]}
    placements["mat"] = Placement("world", pose((0.4, rng.choice([-0.55, 0.55]), 0)))
    placements |= {
        name: Placement("world", pose((*spot, 0.075))) for name, spot in zip(names, scatter(rng, count), strict=True)
    }
    objects = {name: ("item" if thing.movable else "support",) for name, thing in scene.items()}
    facts = [Fact("on", (name, "mat")) for name in names[:deliver]] or [Fact("holding", ("target",))]
    problem = replace(base.problem, objects=objects, goal=conjunction(map(Literal, facts)))
    project = replace(base, problem=problem, state=WorldState(base.robot, scene, base.state.q, placements))

    request = request_for(project, seed=seed)
    result = Planner(project).plan(request)

    judge(project, request, result, fine=0.06)
    assert set(facts) <= project.spatial_facts(result.plan.steps[-1].after)
    assert len(result.plan.steps) <= 2 * count + 2 * deliver
