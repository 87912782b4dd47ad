"""The whole task, through the session, the SDK and the network."""

import numpy as np

import tasp_app

CARRIABLE = 2
STOWED = {"arm_sh1": -3.115, "arm_el0": 3.13, "arm_el1": 1.57, "arm_wr1": -1.57, "arm_f1x": -0.01}
"""As a real Spot starts, which is tighter than the project's home."""


class Operator:
    """Looks at the true world to answer, and will reset twice, since a busy machine can trip a guard."""

    def __init__(self, spot):
        self.spot, self.approved, self.asked, self.recoveries, self.carrying = spot, [], [], [], set()

    def approve(self, offer):
        self.approved.append(offer.step.action.skill)
        status = self.spot.status()
        if status["held"]:
            self.carrying.add(status["carry"])
        self.spot.pressed()
        return True

    def answer(self, question):
        self.asked.append(str(question.fact))
        if question.travel_of:
            return self.spot.status()["joints"][question.travel_of]
        return self.spot.holds(fact=[question.fact.predicate, *question.fact.args])

    def recover(self, why):
        self.recoveries.append(why)
        return len(self.recoveries) <= 2


def test_spot_erases_the_board(spot, project):
    spot.boot(standing=False, tablet=True, joints=STOWED)
    spot.walk_loosely(deadband=0.02)
    operator = Operator(spot)
    settings = spot.settings(take_lease=True, stand=True, unstow=True)
    report = tasp_app.run(project, driver="spot", settings=settings, operator=operator, speed=1.0, record=False)

    assert report.status == "goal_reached", (report.explanation, operator.recoveries)
    assert spot.holds(fact=["erased", "board"])
    done = [attempt.action.skill for attempt in report.attempts if attempt.outcome == "succeeded"]
    assert {"go-to", "open-drawer", "open-door", "pick", "place", "close-door", "erase"} == set(done)
    assert all(operator.approved.count(skill) >= done.count(skill) for skill in done)
    assert {"(unlocked door)", "(erased board)"} <= set(operator.asked)
    assert operator.carrying == {CARRIABLE}

    # The board faces the scene's -y, and neither the robot's heading nor its boot frame is the scene's.
    pushes = np.array(spot.pressed()) @ project.state.pose("board")[:3, 0]
    assert abs(np.median(pushes[pushes < -2]) + 10) < 1.5

    status = spot.status()
    assert (status["owner"], status["policies"], status["posture"], status["dropped"]) == ("", 0, "standing", False)
