"""Stepping through the search and the plan, and the one selection."""

import numpy as np

from planner.model.plan import Status
from planner.model.trace import Verdict
from tasp_app.session.events import Approved
from tasp_app.ui.panels.facts import LIT, NOTE
from tasp_app.ui.panels.graph import edge_text
from tasp_app.ui.selection import Selection
from tasp_app.ui.wording import words
from tests.ui.hands import differing, pixels, reds


def test_the_search_breaks_steps_and_resumes_and_the_keyboard_walks_its_tree(sit_down):
    operator = sit_down("spot-erase")
    view, search = operator.view, operator.panels.search
    operator.menu("A learned fact", under=search.breaks)
    operator.keys("F5")
    operator.until(lambda: view.search and view.search.paused)
    operator.until(lambda: operator.card.headline.text() == "Search paused")
    assert edge_text(view.search.nodes[max(view.search.nodes)])

    attempts = len(view.search.attempts)
    operator.keys("F10")
    operator.until(lambda: len(view.search.attempts) > attempts and view.search.paused)
    assert len(operator.settle().view.search.attempts) == attempts + 1

    operator.menu("A learned fact", under=search.breaks)
    operator.click(search.pause)
    assert operator.until(lambda: view.search.result).status is Status.SOLVED
    operator.until(lambda: view.offer and len(search.rows.attempts) == len(view.search.attempts))
    assert any("door blocks" in edge_text(node) for node in view.search.nodes.values())
    red, green, blue = pixels(operator.settle().panels.search.graph).transpose(2, 0, 1)
    assert ((red > green + 25) & (green > blue + 25)).sum() > 200, "learned facts are written on the edges"

    operator.click_row(search.rows, search.rows.topLevelItem(0))
    attempt = view.search.attempts[0]
    for key in ("Right", *["Down"] * (attempt.step + 1)):
        operator.keys(key, search.rows)
    assert operator.console.selection == Selection(node=0, step=attempt.step)
    for key in ("Right", "Down", "Right", "Down", "Down"):
        operator.keys(key, search.rows)
    assert operator.console.selection == Selection.of(attempt, 1)

    operator.searched(lambda: operator.click(search.harder))
    assert view.search.effort == 4


def test_a_rejected_sample_is_one_selection_in_every_panel(sit_down):
    operator = sit_down("clutter")
    view, stage = operator.view, operator.stage
    operator.plan()
    operator.choose(stage.step_filter, "pick target")
    hit = next(stage.reason_filter.itemText(i) for i in range(99) if "hit can" in stage.reason_filter.itemText(i))
    operator.choose(stage.reason_filter, hit)
    calm = operator.picture()
    points = operator.viewport.picture.points["position"]
    causes = (attempt.samples.causes() for attempt in view.search.attempts if words(attempt.action) == "pick target")
    assert len(points) == sum(each[hit] for each in causes) > 0

    seen = next(point for point in points if operator.viewport.point_at(operator.where(point)) is not None)
    operator.click(operator.viewport, operator.where(seen))
    marked, selection = operator.picture(), operator.console.selection
    assert f"hit {selection.colliding[1]}" == hit
    assert reds(marked) > reds(calm) + 300
    assert set(operator.viewport.picture.named) == set(selection.colliding)
    assert all(name in stage.verdict.text() for name in selection.colliding)
    assert operator.panels.search.rows.currentItem().text(0).startswith(f"sample {selection.sample + 1}:")
    assert operator.fact_row("holding target").data(0, LIT)
    assert selection.rows(view) == {len(view.steps) - 1}
    assert not operator.card.approve.isEnabled(), "the view does not show what would be approved"


def test_an_endpoint_is_banned_and_another_pinned(sit_down):
    operator = sit_down("wipe")
    view, stage = operator.view, operator.stage

    def pick(verdict):
        rows = operator.panels.search.rows
        operator.until(lambda: view.offer and len(rows.attempts) == len(view.search.attempts))
        attempt = next(each for each in view.search.attempts if each.succeeded and each.action.skill == "grasp")
        item = rows.attempts[view.search.attempts.index(attempt)]
        operator.click_row(rows, item)
        operator.keys("Right", rows)
        index = attempt.samples.verdicts.tolist().index(verdict)
        operator.click_row(rows, item.child(index))
        return attempt.samples.q[index]

    operator.plan()
    spare = pick(Verdict.SPARE)
    operator.searched(lambda: operator.click(stage.pin))
    arm = view.project.robot.indices(view.project.robot.arms["arm"].joints)
    assert np.allclose(view.steps[0].step.policy[0].start.q[arm], spare[arm], atol=0.03)

    operator.searched(lambda: operator.menu("Drop all", under=operator.panels.search.pins))
    operator.plan()
    pick(Verdict.CHOSEN)
    result = operator.searched(lambda: operator.click(stage.ban))
    assert result.plan is None, "both grasps of the sponge are at the banned point"
    operator.click(operator.card.why)
    operator.until(lambda: "banned" in stage.verdict.text())


def test_each_layer_and_look_changes_what_is_drawn(sit_down):
    operator = sit_down("wipe")
    operator.plan()
    operator.until(lambda: operator.view.offer)
    operator.keys("Alt+Right")
    operator.click(operator.stage.preview.scrubber)
    last = operator.picture()
    for entry in ("Swept volumes", "Ghost", "Envelopes", "Paths", "Sphere covers"):
        operator.menu(entry, under=operator.stage.show_menu)
        assert differing(last, last := operator.picture()) > 60, entry


def test_the_plan_is_stepped_through_before_anything_moves(sit_down):
    operator = sit_down("bimanual-spread")
    view, plan = operator.view, operator.panels.plan
    operator.plan()
    operator.until(lambda: view.offer)
    now, q = operator.picture(), view.state.q
    scoop = [row.step.action.skill for row in view.steps].index("scoop")
    for _ in range(scoop):
        operator.keys("Alt+Right")

    assert differing(now, operator.picture()) > 5000
    assert operator.viewport.picture.state is view.steps[scoop].step.before
    assert f"loaded knife (for step {len(view.steps)})" in plan.details.text()
    assert operator.fact_row("loaded knife").data(0, NOTE) == "false · becomes true"
    assert operator.fact_row("off lid").data(0, NOTE) == "true · needed"
    operator.keys("Alt+Left")
    assert operator.console.selection.row == scoop - 1

    before = [row.step for row in view.steps]
    operator.searched(lambda: operator.click(plan.from_here))
    assert view.steps[0].step.head[0].trajectory.duration == before[0].head[0].trajectory.duration
    assert np.allclose(view.state.q, q, atol=2e-3)
    assert not view.attempts


def test_a_pasted_or_reordered_plan_is_told_its_first_flaw(sit_down):
    operator = sit_down("wipe")
    plan = operator.panels.plan
    operator.click(plan.write)
    operator.type(plan.editor, "(wipe sponge table)\n(grasp sponge)", then=None)
    operator.searched(lambda: operator.click(plan.check))
    assert "(holding sponge)" in plan.verdict.text()

    operator.type(plan.editor, "(grasp sponge)\n(wipe sponge table)", then=None)
    assert operator.searched(lambda: operator.click(plan.use)).status is Status.SOLVED
    operator.until(lambda: operator.view.offer)
    operator.click_row(plan.rows, operator.settle().panels.plan.rows.topLevelItem(1))
    operator.searched(lambda: operator.click(plan.earlier))
    assert "(holding sponge)" in operator.card.caution.text()


def test_a_shorter_motion_is_an_offer_of_its_own(sit_down):
    operator = sit_down("bimanual-spread")
    view, approved = operator.view, []
    operator.console.heard.connect(approved.append)
    operator.menu("Plan", "Look for shorter")
    operator.plan()
    while not view.shorter:
        try:
            operator.until(lambda: view.shorter, 30)
        except TimeoutError:  # This head is as short as it gets.
            operator.approve()
    approved.clear()
    shorter = view.shorter
    operator.tick(operator.card.shorter)
    operator.until(lambda: operator.stage.preview.step is shorter.step)
    operator.approve()
    assert [body.offer for body in approved if isinstance(body, Approved)] == [shorter.id]
