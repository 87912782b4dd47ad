"""Edit and see; signals; and the finish."""

import json

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QImage

from planner.formats.project import load_project
from planner.model.facts import Fact
from planner.model.plan import Status
from tests.ui.hands import differing, pixels


def test_a_constant_of_the_domain_is_offered_like_any_object(sit_down, own_copy):
    folder = own_copy("wipe")
    domain, problem = folder / "domain.pddl", folder / "problem.pddl"
    domain.write_text(domain.read_text().replace("(:predicates", "(:constants table - surface) (:predicates"))
    problem.write_text(problem.read_text().replace("table - surface", ""))
    operator = sit_down(folder)
    assert "table" not in operator.view.project.problem.objects
    operator.fact_row("wet table")
    goal = operator.tab(operator.panels.goal)
    operator.choose(goal.predicate, "clean")
    assert operator.settle().panels.goal.arguments.chosen == ("table",)


def test_facts_and_goals_are_edited_through_typed_choices(sit_down):
    operator = sit_down("bimanual-spread")
    view, facts, goal = operator.view, operator.panels.facts, operator.panels.goal
    operator.keys("Ctrl+F")
    operator.type(facts.search, "holding jar", then=None)
    operator.until(lambda: facts.facts == [Fact("holding", (arm, "jar")) for arm in ("left", "right")])
    operator.type(facts.search, "loaded", then=None)
    operator.click_row(facts.rows, operator.fact_row("loaded knife"))
    operator.keys("U", facts.rows)
    operator.until(lambda: view.belief.unknown == {Fact("loaded", ("knife",))})
    operator.keys("Ctrl+Z", facts.rows)
    operator.until(lambda: not view.belief.unknown)

    operator.choose(operator.tab(goal).predicate, "holding")
    arm, thing = operator.settle().panels.goal.arguments.choices[:2]
    operator.choose(thing, "knife")
    assert [thing.itemText(i) for i in range(thing.count())] == ["jar", "lid", "knife"]
    operator.choose(arm, "right")
    operator.click(goal.add)
    operator.until(lambda: goal.rows.topLevelItemCount() == 2)
    operator.click_row(goal.rows, goal.rows.topLevelItem(0), 1)
    operator.until(lambda: str(view.belief.goal) == "(holding right knife)")
    assert [str(step.action) for step in operator.plan().plan.steps] == ["(grasp right knife table)"]

    operator.type(goal.text, "(holding right knif)")
    operator.until(operator.window.toast.isVisible)
    assert "knif" in operator.window.toast.text()


def test_dragging_an_object_replans_and_undo_puts_it_back(sit_down):
    operator = sit_down("wipe")
    view = operator.view
    operator.plan()
    offer, start = operator.until(lambda: view.offer), view.belief.state.pose("sponge")[:3, 3]
    operator.menu("Samples", under=operator.stage.show_menu)
    operator.settle().click(operator.viewport, operator.where(start))
    before, top = operator.picture(), start + np.array([0, 0, 0.02])
    assert operator.console.selection.body == "sponge"

    goal = top + np.array([0.06, -0.1, 0])
    result = operator.searched(lambda: operator.drag(operator.viewport, operator.where(top), operator.where(goal)))
    assert np.allclose(view.belief.state.pose("sponge")[:3, 3] - start, goal - top, atol=0.01)
    assert result.status is Status.SOLVED
    assert operator.until(lambda: view.offer).id != offer.id
    assert differing(before, operator.picture()) > 500
    assert "sponge" in operator.card.caution.text(), "it says why the first offer is void"

    operator.searched(lambda: operator.keys("Ctrl+Z"))
    assert np.allclose(view.belief.state.pose("sponge")[:3, 3], start, atol=1e-3)


def test_objects_are_typed_added_removed_and_saved_and_changed_files_are_reloaded(sit_down, own_copy):
    folder = own_copy("wipe")
    file = folder / "project.yaml"
    file.write_text(file.read_text().replace("  sponge:\n", "  # The yellow one.\n  sponge:\n"))
    operator = sit_down(folder, realtime=True)
    view, scene, bare = operator.view, operator.tab(operator.panels.scene), operator.picture()
    operator.click_row(scene.rows, scene.rows.topLevelItem(1))
    operator.type(scene.xyz[1], "-0.2")
    operator.until(lambda: np.isclose(view.belief.state.pose("sponge")[1, 3], -0.2))

    for name, y in (("mug", "0.5"), ("tin", "-0.5")):
        operator.click_row(scene.rows, scene.rows.topLevelItem(0))
        operator.click(scene.add)
        operator.type(scene.new_name, name, then=None)
        operator.type(scene.place[1], y)
        operator.click(scene.confirm)
        operator.until(lambda name=name: name in view.project.scene)
    operator.click_row(scene.rows, operator.settle().panels.scene.rows.topLevelItem(3))
    operator.click(scene.remove)
    operator.until(lambda: list(view.project.scene) == ["table", "sponge", "mug"])
    assert differing(bare, operator.picture()) > 500

    operator.keys("Ctrl+S")
    operator.until(lambda: not view.edits.unsaved)
    assert "# The yellow one." in file.read_text()
    assert np.isclose(load_project(folder).state.pose("mug")[1, 3], 0.5)

    problem = folder / "problem.pddl"
    problem.write_text(problem.read_text().replace("(clean table)", "(holding sponge)"))
    operator.until(lambda: operator.panels.plan.goal.text() == "Goal: (holding sponge)", 20)


def test_signals_plot_the_force_against_its_target_and_limit_and_the_stain_goes(sit_down):
    operator = sit_down("wipe", realtime=True)
    signals = operator.tab(operator.panels.signals)
    operator.until(lambda: signals.curves)
    empty = pixels(signals.canvas)

    def stained():
        at = operator.where(operator.view.state.pose("table/stain")[:3, 3] - (0.05, 0.08, 0))
        return operator.picture()[at.y(), at.x()].sum() < 260

    assert stained()
    operator.plan()
    operator.run()
    operator.choose(signals.span, "Last 2 min")
    operator.until(lambda: len(signals.marks) == len(operator.view.marks))
    force, target, limit = (signals.curves[name].yData for name in ("force", "force_target", "force_limit"))
    assert abs(np.median(force[target > 9]) - 10) < 2
    assert np.nanmax(limit) == 40
    assert all(np.nanmax(signals.curves[name].yData) > 0 for name in ("tracking", "clearance", "search"))
    assert differing(empty, pixels(signals.canvas)) > 1500
    assert not stained()


def test_the_finish_has_recent_projects_sounds_themes_and_exports(sit_down, own_copy, tmp_path):
    folder = own_copy("wipe")
    first = sit_down(folder)
    light = first.picture()
    first.menu("View", "Dark theme")
    assert first.picture().mean() < light.mean() - 60
    first.window.close()

    operator, bells = sit_down(), []
    start = operator.settle().window.start
    operator.window.ring = lambda: bells.append(operator.view.activity)
    assert pixels(operator.window).mean() < 110, "the theme is remembered"
    operator.until(lambda: pixels(start.examples["wipe"].viewport).std() > 20)
    operator.click_row(start.recent, start.recent.topLevelItem(0))
    operator.opened().plan()
    operator.until(lambda: len(bells) == 1)

    for name in ("steps.plan", "steps.json"):
        operator.menu("File", "Export the plan")
        operator.name_file(tmp_path / name)
    assert (tmp_path / "steps.plan").read_text() == "(grasp sponge)\n(wipe sponge table)\n"
    assert [step["skill"] for step in json.loads((tmp_path / "steps.json").read_text())["steps"]] == ["grasp", "wipe"]
    operator.menu("File", "Export a screenshot")
    operator.name_file(tmp_path / "window.png")
    assert QImage(str(tmp_path / "window.png")).size() == operator.window.size()

    operator.set_fact("wet table", False)
    operator.until(lambda: len(bells) == 3)
    assert operator.searched(lambda: operator.click(operator.card.fix)).status is Status.SOLVED


def test_the_mouse_orbits_and_pans(sit_down):
    operator = sit_down("wipe")
    viewport, middle = operator.viewport, operator.viewport.rect().center()
    home = last = operator.picture()
    for button in (Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton):
        operator.drag(viewport, middle, middle + QPoint(80, 20), button)
        assert differing(last, last := operator.picture()) > 10_000
    operator.keys("Ctrl+0")
    assert differing(home, operator.picture()) < 50
