"""Faults, from their text to what the driver does."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from drivers.interface import DriverError, FaultKind, Progress, Segment
from drivers.sim import SimDriver
from drivers.sim.faults import DropLink, Fail, Flaky, SetFact, Shift, Silent, parse_fault
from planner.formats.project import load_project
from planner.model.diagnostics import InputError
from planner.model.facts import Action, Fact
from tests.sim.bench import at, bench, block, down, line

WORK = Action("work", ("table",))


@pytest.fixture(scope="module")
def office():
    return load_project("spot-erase")


def policy(driver, action=WORK):
    """How a policy ends, and how far it got."""
    driver.policy_started(action)
    for fraction in np.linspace(0, 1, 11):
        if (progress := driver.policy_running(action, fraction).progress) is not Progress.RUNNING:
            return progress, fraction
    return None


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("false=(unlocked door)", SetFact(Fact("unlocked", ("door",)), False)),
        (" TRUE = ( Open  Drawer ) ", SetFact(Fact("open", ("drawer",)), True)),
        ("fail=open-door@0.5", Fail("open-door", 0.5)),
        ("silent=erase", Silent("erase")),
        ("move=eraser@0.05", Shift("eraser", 0.05)),
        ("link=pick@1", DropLink("pick", 1.0)),
        ("flaky=0.2", Flaky(0.2)),
    ],
)
def test_each_fault_is_read(office, text, fault):
    assert parse_fault(text, office) == fault


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "write 'false=(FACT)'"),
        ("explode=now", "silent=SKILL"),
        ("fail=erase", "as in fail=erase@0.5"),
        ("fail=erase@50", "from 0 to 1"),
        ("link=erase@nan", "from 0 to 1"),
        ("silent=rub", "no skill 'rub'; known: close-door, erase"),
        ("move=pen@0.1", "no object 'pen'"),
        ("move=door@0.1", "on a joint"),
        ("move=eraser@-1", "from 0 to 10"),
        ("flaky=often", "a chance"),
        ("false=unlocked door", "in brackets"),
        ("false=()", "in brackets"),
        ("false=(locked door)", "no predicate 'locked'"),
        ("false=(unlocked)", "takes 1 object, not 0"),
        ("false=(unlocked board)", "no door 'board'; known: door"),
        ("true=(holding eraser)", "follows from where things are"),
    ],
)
def test_a_bad_fault_says_what_would_work(office, text, message):
    with pytest.raises(ValueError, match="cannot be used") as error:
        parse_fault(text, office)
    assert message in str(error.value)


@pytest.mark.parametrize(
    ("fault", "ending"), [(Fail("work", 0.5), (Progress.FAILED, 0.5)), (Silent("work"), (Progress.DONE, 0))]
)
def test_a_skills_fault_strikes_that_skill_once(fault, ending):
    driver = SimDriver(bench())
    driver.inject(fault)
    assert [policy(driver, Action("other")), policy(driver), policy(driver)] == [None, ending, None]


def test_flaky_policies_fail_at_their_chance_and_by_the_seed():
    def endings(seed):
        driver = SimDriver(bench(), {"seed": seed})
        driver.inject(Flaky(0.2))
        return [policy(driver) for _ in range(1000)]

    counts = Counter(ending and ending[0] for ending in endings(1))
    assert counts == pytest.approx({None: 800, Progress.FAILED: 100, Progress.DONE: 100}, abs=35)
    assert endings(1) == endings(1) != endings(2)


@pytest.mark.parametrize(
    ("settings", "words"), [({"seed": -1}, "seed: input should be greater"), ({"sead": 1}, "sead: there is no such")]
)
def test_a_bad_setting_is_refused(settings, words):
    with pytest.raises(InputError, match=words):
        SimDriver(bench(), settings)


def test_a_dropped_link_is_deaf_and_blind_until_it_is_mended():
    driver = SimDriver(bench())
    segment = Segment(0, line(driver.project.robot, driver.world.q, down(0.5, 0.1, 0.2), 0.5))
    driver.send(segment)
    driver.inject(DropLink("work", 0.3))
    policy(driver)
    driver.wait(1)
    stale = driver.measure()
    assert (stale.fault.kind, stale.age) == (FaultKind.LINK, 1)
    assert stale.q == pytest.approx(segment.trajectory.positions[0])
    assert driver.observe(Fact("wet", ("table",))) is None
    with pytest.raises(DriverError):
        driver.send(segment)
    driver.connect()
    assert driver.measure().q == pytest.approx(segment.trajectory.positions[-1], abs=1e-3)


@pytest.mark.parametrize("seed", range(6))
def test_a_moved_object_takes_its_rider_and_keeps_out_of_its_neighbours(seed):
    walls = [(block(f"wall{y}", (0.4, 0.04, 0.1), movable=False), at(0.5, y, 0.05)) for y in (-0.045, 0.045)]
    things = (block("box"), at(0.5, 0, 0.02, "table")), (block("rider"), at(0, 0, 0.04, "box")), *walls
    driver = SimDriver(bench(*things), {"seed": seed})
    driver.inject(Shift("box", 0.025))
    driver.wait(0.5)
    box, rider = (driver.measure().poses[name][:3, 3] for name in ("box", "rider"))
    assert np.linalg.norm(box - (0.5, 0, 0.02)) == pytest.approx(0.025, abs=0.001)
    assert rider - box == pytest.approx([0, 0, 0.04], abs=0.001)


@pytest.mark.parametrize("seed", range(6))
def test_a_fixed_thing_is_not_moved_into_a_wall(office, seed):
    driver = SimDriver(office, {"seed": seed})
    driver.inject(Shift("board", 0.05))
    moved = (driver.true_state().pose("board") - office.state.pose("board"))[:3, 3]
    assert np.linalg.norm(moved) == pytest.approx(0.05)
    assert moved[1] <= 0.002


def test_a_drawer_that_is_set_open_takes_its_contents(office):
    driver = SimDriver(office)
    driver.inject(parse_fault("true=(open drawer)", office))
    driver.wait(0.5)
    assert driver.measure().joints["drawer"] == pytest.approx(0.22)
    assert driver.truth(Fact("on", ("eraser", "drawer")))


def test_rearranging_keeps_the_facts_the_clock_and_the_faults_to_come(office):
    driver = SimDriver(office)
    for text in ("true=(erased board)", "false=(unlocked door)", "silent=erase"):
        driver.inject(parse_fault(text, office))
    driver.wait(1)
    driver.rearrange(replace(office, state=office.state.turned("door", 0.5)))
    assert driver.measure().joints["door"] == 0.5
    assert driver.now() == 1
    assert not driver.measure().amounts["ink"].any()
    assert driver.observe(Fact("unlocked", ("door",))) is False
    assert policy(driver, Action("erase")) == (Progress.DONE, 0)
