"""The `simulation` section of a project."""

import shutil

import pytest

from drivers.sim import SimDriver
from planner.formats.project import find_project, load_project
from planner.model.diagnostics import InputError
from planner.model.facts import Fact
from planner.model.physics import Amount, Transfer

DIRT = "quantities: {dirt: {object: table, size: [0.2, 0.1], cell: 0.01}}"


@pytest.fixture
def load(tmp_path):
    """Loads `wipe` with these lines as its section."""
    folder = shutil.copytree(load_project(find_project("wipe")).folder, tmp_path / "wipe")
    head = (folder / "project.yaml").read_text().partition("simulation:")[0]

    def load(*lines):
        (folder / "project.yaml").write_text(head + "\n  ".join(("simulation:", *lines)))
        return load_project(folder)

    load.first_line = head.count("\n") + 2
    return load


def test_rules_are_read(load):
    transfers = "transfers: [{from: Dirt, by: sponge, force: [1, 2], only_if: [(wet table)]}]"
    physics = load(DIRT, transfers, "facts: {(CLEAN table): {quantity: dirt, at_most: 0.1}}").physics
    assert physics.quantities["dirt"].cells == (20, 10)
    assert physics.transfers == (Transfer("dirt", "sponge", None, (1, 2), (Fact("wet", ("table",)),)),)
    assert physics.facts == {Fact("clean", ("table",)): Amount("dirt", at_most=0.1)}


def test_the_simulator_cannot_tell_what_a_skill_changes_and_no_rule_covers(load):
    driver = SimDriver(load())
    assert driver.observe(Fact("clean", ("table",))) is None
    assert driver.observe(Fact("wet", ("table",))) is True


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["quantities: {dirt: {object: tabel, size: [1, 1]}}"], "no object 'tabel'"),
        (["quantities: {dirt: {object: table, size: [1, 1], cell: 0.00001}}"], "the most is 40,000"),
        ([DIRT, "transfers: [{from: dust, by: sponge}]"], "no quantity 'dust'"),
        ([DIRT, "transfers: [{from: dirt}]"], "give either to"),
        ([DIRT, "transfers: [{from: dirt, by: table}]"], "cannot press on itself"),
        ([DIRT, "transfers: [{from: dirt, by: sponge, force: [9, 1]}]"], "write [1, 9]"),
        ([DIRT, "transfers: [{from: dirt, by: sponge, only_if: [(damp table)]}]"], "damp"),
        ([DIRT, "facts: {(clean table): {quantity: dirt}}"], "needs at_least"),
        ([DIRT, "facts: {(empty): {quantity: dirt, at_most: 0.1}}"], "no observation predicate 'empty'"),
        (["facts: {(wet table): {locks: sponge}}"], "no jointed object 'sponge'"),
        (["mishaps: [{sets: torn, chance: 0.5}]"], "'torn'"),
        (
            [
                DIRT,
                "facts: {(wet table): {quantity: dirt, at_least: 0.5}, (clean table): {quantity: dirt, at_least: 0.4}}",
            ],
            "cannot start as the problem's init says",
        ),
    ],
)
def test_a_bad_rule_is_reported_at_its_line(load, lines, message):
    with pytest.raises(InputError) as error:
        load(*lines)
    (diagnostic,) = error.value.diagnostics
    assert message in diagnostic.message
    assert diagnostic.line == load.first_line + len(lines) - 1
