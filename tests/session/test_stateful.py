"""Approvals, edits, stops, pauses, faults and disconnects in any order, judged from the driver's side."""

import random

from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from drivers.sim import SimDriver
from planner.symbolic import Logic
from tasp_app import Activity, Home, Jog, Level, translation
from tasp_app.session import events as e
from tasp_app.session.values import Severity
from tests.session.desk import BUSY, PATIENCE, bundled, fact

FACTS = st.sampled_from([fact("wet table"), fact("clean table"), fact("holding sponge")])
SKILL_FAULTS = ["fail=wipe@0.2", "fail=grasp@0.5", "silent=wipe", "silent=grasp", "link=wipe@0.1", "link=grasp@0"]
WORLD_FAULTS = ["false=(wet table)", "true=(wet table)", "true=(clean table)", "move=sponge@0.02"]
CALLS = ["stop", "reset", "pause", "resume", "plan", "cancel", "retry", "replan", "mark_done", "back_out", "abort"]
CALLS += ["undo", "redo", "sense", "disconnect", "connect"]
INTERRUPTIONS = [None, None, None, "stop", "stop", "pause", "disconnect", "abort", "reset", "plan"]


class Judge:
    """Hears the operator's calls, the session's events and the driver's commands, and trusts only the first."""

    def __init__(self, desk):
        self.desk, self.logic = desk, Logic(bundled("wipe").domain, bundled("wipe").problem)
        self.wrongs, self.offers, self.spent = [], {}, set()
        self.clicked, self.valid, self.ahead = set(), set(), []
        self.running = self.interruption = None
        self.commands = self.policies = self.interrupted = 0

    def require(self, condition, wrong):
        if not condition:
            self.wrongs.append(wrong)

    def call(self, name):
        getattr(self.desk, name)()
        if name == "stop":  # from the moment that Stop returns, all that was ever approved is void
            self.clicked, self.valid, self.ahead, self.running = set(), set(), [], None

    def hear(self, event):
        match event.body:
            case e.Offered(offer):
                self.offers[offer.id] = offer
            case e.Approved(number, standing):
                offer = self.offers[number]
                if offer.step.action in self.ahead[:1] if standing else number in self.clicked:
                    self.valid, self.ahead = {number}, [step.action for step in offer.then]
                    self.clicked.discard(number)
            case e.Voided(number):
                self.valid.discard(number)
                self.ahead = []
            case e.Commanded(number, action, phase):
                offer = self.offers[number]
                fresh = (number, phase) not in self.spent and phase in offer.phases and action == offer.step.action
                self.running = number if fresh else None
                self.spent.add((number, phase))
            case e.ActivityChanged(activity) if activity is not Activity.MOVING:
                self.running = None
                if activity is Activity.DONE:
                    self.require(self.desk.driver.truth(fact("clean table")), "done, with the goal false")
            case e.Logged(text, Severity.ERROR):
                self.wrongs.append(text)

    def commanded(self, driver, *_):
        self.commands += 1
        self.require(self.running in self.valid, f"motion with no valid approval, under {self.running}")
        if self.interruption and self.commands >= self.interruption[0]:
            (_, name), self.interruption = self.interruption, None
            self.interrupted += 1
            return name
        return None

    def policy_started(self, driver, action):
        self.policies += 1
        self.require(self.logic.holds(action, driver.true_facts()), f"{action} started without its precondition")


def test_no_motion_is_commanded_without_a_valid_approval_and_none_after_stop(desk, monkeypatch):
    judge, chance = Judge(desk), random.Random(0)
    desk.listen(judge.hear)

    def watched(name, watch):
        original = getattr(SimDriver, name)

        def method(*args):
            interruption, result = watch(*args), original(*args)
            if interruption:
                judge.call(interruption)
            return result

        monkeypatch.setattr(SimDriver, name, method)

    for name in ("send", "grip", "start_native"):
        watched(name, judge.commanded)
    watched("policy_started", judge.policy_started)

    def settled():
        def still(view):
            held = view.alarm or (view.paused and view.activity is Activity.MOVING)
            return held or not (view.planning or view.activity in BUSY)

        return desk.wait(still, PATIENCE)

    class Operator(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            judge.interruption, judge.wrongs = None, []
            judge.call("stop")
            desk.start("wipe")
            desk.configure(time_limit=1)
            desk.plan()
            self.approve()

        @rule(name=st.sampled_from(CALLS), wait=st.booleans())
        def call(self, name, wait):
            judge.call(name)
            if wait:
                settled()

        @rule(then=st.sampled_from(CALLS))
        def approve_and_call(self, then):
            self.approve()
            judge.call(then)

        @rule()
        def approve(self):
            """First the ids either side of the open offer, which must come to nothing. The motion may be cut short."""
            if offer := settled().offer:
                desk.approve(offer.id - 1)
                desk.approve(offer.id + 1)
                settled()
                judge.clicked.add(offer.id)
                meddling = chance.choice(INTERRUPTIONS)
                judge.interruption = meddling and (judge.commands + chance.randint(1, 60), meddling)
                desk.approve(offer.id)
            else:
                desk.approve(max(judge.offers, default=0))

        @rule()
        def recover(self):
            if not settled().link.connected:
                desk.connect()
                desk.wait(lambda view: not view.alarm, PATIENCE)
            desk.resume()
            for call in (desk.reset, desk.replan):
                settled()
                call()
            self.approve()

        @rule(fact=FACTS, value=st.sampled_from([True, False, None]))
        def edit(self, fact, value):
            desk.set_fact(fact, value)

        @rule(x=st.sampled_from([0.45, 0.5, 0.55]))
        def drag(self, x):
            if settled().belief.state.held_by("arm") is None:
                desk.move_object("sponge", translation([x, -0.3, 0.02]))

        @rule(fault=st.sampled_from(SKILL_FAULTS + WORLD_FAULTS))
        def inject(self, fault):
            if fault in SKILL_FAULTS or settled().activity is not Activity.MOVING:
                desk.inject(fault)

        @rule(level=st.sampled_from(Level), speed=st.sampled_from([0.7, 1.0]))
        def configure(self, level, speed):
            desk.set_level(level)
            desk.set_speed(speed)

        @rule(move=st.sampled_from([Jog("A1", 0.1), Home("arm")]))
        def manual(self, move):
            desk.manual(move)

        @invariant()
        def all_is_well(self):
            assert not judge.wrongs

        def teardown(self):
            settled()
            assert not judge.wrongs

    options = settings(
        max_examples=25,
        stateful_step_count=25,
        derandomize=True,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(Operator, settings=options)
    assert judge.policies > 15 and judge.interrupted > 5
