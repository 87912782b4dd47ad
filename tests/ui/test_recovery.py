"""Failures, questions, manual motions, connections and replay."""

import numpy as np
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QAbstractButton

from planner.model.facts import Fact
from tasp_app.session.replay import Replay
from tasp_app.session.values import Activity, Mode, Outcome, StepStatus
from tests.ui.hands import differing

BENCH = """
from drivers.interface import Procedure
from drivers.sim import SimDriver

class Bench(SimDriver):
    real, procedures, started = True, (Procedure("stand", "Stand up", True),), None

    def start_procedure(self, name):
        self.started = name
"""


def test_an_operator_recovers_from_a_half_opened_drawer(sit_down):
    operator = sit_down("spot-erase")
    view, scene = operator.view, operator.panels.scene
    operator.menu("Faults", "Fail a skill once", "open-drawer", "50%")
    operator.plan()
    operator.run()

    assert view.activity is Activity.HOLDING
    assert view.steps[view.current].status is StepStatus.FAILED
    assert "open-drawer" in operator.card.headline.text()
    limit = view.project.scene["drawer"].joint.limit
    assert 0.2 < view.state.placements["drawer"].joint / limit < 0.8
    operator.tab(scene)
    drawer = scene.rows.topLevelItem(list(view.project.scene).index("drawer"))
    assert drawer.text(1).endswith("% open")

    operator.searched(lambda: operator.click(operator.card.replan))
    assert operator.until(lambda: view.offer).step.before.placements["drawer"].joint > 0.2 * limit
    operator.run()
    assert view.activity is Activity.DONE
    assert operator.session.holds_in_sim()
    outcomes = [attempt.outcome for attempt in view.attempts if attempt.action.skill == "open-drawer"]
    assert outcomes == [Outcome.FAILED, Outcome.SUCCEEDED]


def test_a_fact_that_nothing_senses_is_asked_before_the_policy_starts(sit_down, own_copy):
    folder = own_copy("wipe")
    file = folder / "project.yaml"
    file.write_text(file.read_text().replace("wet: driver", "wet: operator"))
    operator = sit_down(folder)
    operator.set_fact("wet table", None)
    operator.plan()
    assert operator.panels.plan.rows.topLevelItem(1).text(1) == "to confirm"
    operator.run()

    assert "wet" in operator.card.headline.text()
    assert not any(attempt.policy_started for attempt in operator.view.attempts[1:])
    while operator.view.activity is not Activity.DONE:
        asked = operator.until(lambda: operator.view.question or operator.view.offer)
        if asked is operator.view.offer:
            operator.approve()
        else:
            operator.click(operator.card.yes)
            operator.until(lambda asked=asked: operator.view.question is not asked)
            operator.until(lambda: operator.view.activity in (Activity.ASKING, Activity.WAITING, Activity.DONE))
    assert operator.session.holds_in_sim(Fact("clean", ("table",)))


def test_a_manual_motion_waits_for_approval(sit_down):
    operator = sit_down("wipe")
    before = operator.view.state.pose("arm")[:3, 3]
    operator.click(operator.tab(operator.panels.manual).nudges["+z"])
    operator.until(operator.card.approve.isVisible)
    assert "MANUAL" in operator.card.state.text()
    assert np.allclose(operator.view.state.pose("arm")[:3, 3], before, atol=1e-3)
    operator.approve()
    assert np.allclose(operator.view.state.pose("arm")[:3, 3] - before, (0, 0, 0.02), atol=3e-3)


def test_a_robot_has_no_default_address_and_a_missing_driver_is_one_sentence(sit_down, own_copy):
    folder = own_copy("wipe")
    with (folder / "project.yaml").open("a") as file:
        file.write("\ndrivers:\n  absent: {}\n")
    operator = sit_down(folder)
    link = operator.tab(operator.panels.link)
    assert link.checks.count() == len(operator.view.link.preflight) > 0
    operator.choose(link.driver, "spot")
    operator.until(link.address.isVisible)
    assert link.address.text() == ""
    assert not link.join.isEnabled()

    operator.choose(link.driver, "absent")
    operator.click(link.join)
    operator.until(lambda: any("There is no driver" in line.text for line in operator.view.log))


def test_a_driver_that_can_move_hardware_needs_trust_and_raises_the_banner(sit_down, own_copy):
    folder = own_copy("wipe")
    (folder / "bench.py").write_text(BENCH)
    with (folder / "project.yaml").open("a") as file:
        file.write("\ndrivers:\n  bench: {source: 'bench.py:Bench'}\n")
    operator = sit_down(folder)
    bar, calm = operator.window.bar, operator.window.bar.banner.grab().toImage().pixelColor(4, 8)
    operator.click(operator.window.notices.trust)
    link = operator.tab(operator.panels.link)
    operator.choose(link.driver, "bench")
    operator.click(link.join)

    operator.until(lambda: bar.banner.text() == "REAL ROBOT" and bar.speed.value() == 10)
    assert bar.banner.grab().toImage().pixelColor(4, 8).saturation() > calm.saturation() + 100
    assert not operator.window.menus.menus["Faults"].menuAction().isEnabled()

    operator.choose(link.procedure, "Stand up")
    assert operator.settle().session.driver.started is None
    operator.click(link.start)
    operator.until(lambda: operator.session.driver.started == "stand")


def test_a_recording_replays_in_the_same_panels_and_commands_nothing(sit_down):
    live = sit_down("wipe")
    live.plan()
    live.run()
    recording = live.view.recording.path
    live.session.close()

    operator = sit_down(source=Replay(recording))
    view, timeline = operator.view, operator.window.bar.timeline
    first = operator.picture()
    assert operator.window.bar.banner.text() == Mode.REPLAY
    assert operator.panels.plan.rows.topLevelItemCount() == 2
    assert operator.panels.search.rows.topLevelItemCount() > 0

    operator.click(timeline.scrubber, QPoint(timeline.scrubber.width() - 1, 20))
    assert differing(first, operator.picture()) > 2000
    assert view.activity is Activity.DONE
    while view.marks:
        operator.click(timeline.back)
    assert view.activity is not Activity.DONE
    operator.click(timeline.play)
    operator.until(lambda: view.marks)
    assert operator.session is None
    assert not any(each.isEnabled() for each in operator.card.findChildren(QAbstractButton) if each.isVisible())


def test_a_lost_link_is_named_and_mended_and_nothing_resumes_by_itself(sit_down):
    operator = sit_down("wipe")
    operator.menu("Faults", "Drop the link", "wipe")
    operator.plan()
    operator.run()
    assert "link" in operator.card.caution.text()
    operator.until(lambda: operator.window.bar.link.text() == "No link")
    assert operator.stage.caption.text().startswith("Not live")

    operator.click(operator.card.reconnect)
    operator.until(lambda: operator.view.link.connected)
    assert operator.settle().view.offer is None
    if operator.view.activity is Activity.STOPPED:
        operator.click(operator.card.reset)
    operator.click(operator.card.retry)
    operator.run()
    assert operator.session.holds_in_sim()


def test_a_window_that_freezes_halts_a_real_robot(sit_down, own_copy):
    folder = own_copy("wipe")
    (folder / "lab.py").write_text(BENCH)
    operator = sit_down(folder, realtime=True)
    session = operator.session
    session.trust()
    session.connect("lab.py:Bench")
    operator.until(lambda: operator.view.mode is Mode.REAL)
    operator.plan()
    session.approve(operator.until(lambda: operator.view.offer).id)
    operator.until(lambda: operator.view.activity is Activity.MOVING)

    # This is the window's own thread, so waiting here freezes it.
    view = session.wait(lambda view: view.activity in (Activity.STOPPED, Activity.WAITING), 240)
    assert view.activity is Activity.STOPPED and "frozen" in view.why
    assert [attempt.outcome for attempt in view.attempts] == [Outcome.STOPPED]
