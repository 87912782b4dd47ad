"""A console to be killed: it starts motions that would last for long, and feeds the watchdog."""

import json
import sys
import time

from drivers import registry
from drivers.interface import Segment
from drivers.playhead import eased
from planner.model.plan import Grip, Step
from tests.drivers.bench import PROBE, rig

project, state = rig(), rig().state
driver = registry.create("ros2", project, json.loads(sys.argv[1]))
driver.connect()
joints, goal = project.robot.arms["right"].joints, state.q.copy()
goal[project.robot.variable_index["right_A1"]] -= 2.0
driver.grip(Grip("left", True))
driver.send(Segment(driver.now(), eased(joints, state.q, goal, 20.0)))
driver.start_native("twist", Step(PROBE, state, (), (), (), state), {"arm": "left", "radians": 2.0, "seconds": 20})
while (fault := driver.measure().fault) is None:
    time.sleep(driver.period)
print(fault.message, flush=True)
driver.close()
