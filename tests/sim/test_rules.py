"""Quantities on surfaces, and chance."""

import numpy as np
import pytest

from drivers.sim.rules import Rules
from drivers.sim.world import World
from planner.model.facts import Fact
from planner.model.physics import Amount, Mishap, Physics, Quantity, Transfer
from planner.model.pose import translation
from tests.sim.bench import at, bench, block, down, move, take

CLEAN, WET = Fact("clean", ("table",)), Fact("wet", ("table",))
INK = Quantity("table", (0.12, 0.2), translation((0.5, -0.15, 0)), (12, 20))
ERASING = Physics(
    quantities={"ink": INK},
    transfers=(Transfer("ink", "pad", force=(5, 20), only_if=(WET,)),),
    facts={CLEAN: Amount("ink", at_most=0.7)},
)


def stroke(physics, depth, init="(wet table)"):
    """A pad 4 cm wide crosses the patch, with its spring's rest point this far into the table."""
    world = World(bench((block("pad"), at(0.5, 0.05, 0.02)), physics=physics, init=init))
    take(world, 0.5, 0.05, 0.03)
    move(world, down(0.5, 0.05, 0.03 - depth), stiffness=1000)
    move(world, down(0.5, -0.33, 0.03 - depth), 2, stiffness=1000)
    return world


def test_ink_is_gone_only_where_the_eraser_pressed():
    world = stroke(ERASING, 0.01)
    under = np.abs(INK.centres[..., 0]) < 0.02
    assert (world.rules.amounts["ink"] == ~under).all()
    assert world.truth(CLEAN)


@pytest.mark.parametrize("depth", [-0.002, 0.003, 0.03], ids=["hovering", "too light", "too hard"])
def test_ink_stays_outside_the_range_of_force(depth):
    world = stroke(ERASING, depth)
    assert world.rules.amounts["ink"].all()
    assert not world.truth(CLEAN)


def test_a_transfer_waits_for_its_facts():
    assert stroke(ERASING, 0.01, init="").rules.amounts["ink"].all()


@pytest.mark.parametrize("load", [0.0, 0.2, 1.0])
def test_a_tool_lays_down_what_it_carries_and_no_more(load):
    quantities = {
        "carried": Quantity("pad", (0.04, 0.04), translation((0, 0, -0.02)), amount=load),
        "laid": Quantity("table", INK.size, INK.object_tform_patch, INK.cells, amount=0),
    }
    world = stroke(Physics(quantities=quantities, transfers=(Transfer("carried", "table", "laid"),)), 0.01)
    carried, laid = (world.rules.amounts[name].mean() for name in quantities)
    assert laid == pytest.approx(min(load, 1 / 3), abs=0.02)
    assert carried + laid == pytest.approx(load)


def test_the_world_starts_as_the_init_says_and_can_be_set_by_fact():
    world = World(bench((block("pad"), at(0.5, 0, 0.02)), physics=ERASING, init="(clean table)"))
    assert not world.rules.amounts["ink"].any()
    assert not world.truth(WET)
    world.set_fact(CLEAN, False)
    world.set_fact(WET, True)
    assert world.rules.amounts["ink"].all()
    assert world.true_facts() == {WET, Fact("on", ("pad", "table"))}


def test_a_grasp_crushes_a_delicate_thing():
    physics = Physics(mishaps=(Mishap("crushed", 1.0, "delicate"),))
    world = World(bench((block("can"), at(0.5, 0, 0.02)), physics=physics, init="(delicate can)"))
    take(world, 0.5, 0, 0.1)
    assert not world.truth(Fact("crushed", ("can",)))
    world.hands["arm"].grip(False)
    take(world, 0.5, 0, 0.03)
    assert world.truth(Fact("crushed", ("can",)))


def test_mishaps_come_at_their_chance_and_only_to_what_they_name():
    names = [f"can{i}" for i in range(2000)]
    delicate = frozenset(Fact("delicate", (name,)) for name in names[:1000])
    rules = Rules(Physics(mishaps=(Mishap("crushed", 0.3, "delicate"),)), delicate, np.random.default_rng(0))
    for name in names:
        rules.grasped(name)
    crushed = [rules.holds(Fact("crushed", (name,))) for name in names]
    assert sum(crushed[:1000]) == pytest.approx(300, abs=45)
    assert not any(crushed[1000:])
