"""`python -m tests.spot.standin PROJECT CERTIFICATE KEY` prints its port, and then obeys lines of JSON."""

import json
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import grpc
import numpy as np

from planner.formats.project import load_project
from planner.model.facts import Fact
from planner.motion.kinematics import servo
from tests.spot.standin import TABLET, senses
from tests.spot.standin.services import Services
from tests.spot.standin.spot import Spot


class Hands:
    """What a test may do to the robot, or see of it, from outside its API."""

    def __init__(self, services):
        self._services = services

    def boot(self, spot, **how):
        self._services.spot = Spot(spot.project, **how)

    def set(self, spot, **values):
        vars(spot).update(values)

    def take_lease(self, spot):
        spot.leases.grant(TABLET)
        spot.tablet = True
        spot.halt()

    def return_lease(self, spot):
        spot.leases.grant("")
        spot.tablet = False

    def freeze(self, spot):
        spot.frozen = senses.robot_state(spot)

    def press_estop(self, spot):
        spot.estopped = True
        spot.cut()

    def block(self, spot, x, y, radius):
        spot.limbs.obstacle = np.array([x, y, radius])

    def walk_loosely(self, spot, deadband):
        spot.limbs.deadband = deadband

    def set_fact(self, spot, fact, value):
        spot.world.set_fact(Fact(fact[0], tuple(fact[1:])), value)

    def turn(self, spot, name, value):
        spot.world.arrange(spot.world.state().turned(name, value))

    def holds(self, spot, fact):
        return bool(spot.world.truth(Fact(fact[0], tuple(fact[1:]))))

    def pressed(self, spot):
        forces, spot.pressed = spot.pressed, []
        return forces

    def status(self, spot):
        return {
            **{key: vars(spot)[key] for key in ("powered", "halted", "posture", "dropped", "carry", "moved_at", "log")},
            "q": spot.world.q.tolist(),
            "speed": np.abs(spot.world.velocities[[*spot.limbs.arm, *spot.limbs.base]]).max(),
            "owner": spot.leases.owner,
            "policies": len(spot.leases.policies),
            "held": spot.hand.held,
            "joints": spot.world.bodies.joints(),
            "tokens": sorted(spot.tokens),
        }


def main(name, certificate, key):
    project, lock = load_project(name), threading.Lock()
    for arm in project.robot.arms:
        servo(project.robot, arm, project.state.q, project.state.pose(arm))
    services = Services(Spot(project), lock)
    server = grpc.server(ThreadPoolExecutor(12), list(services.handlers()))
    credentials = grpc.ssl_server_credentials([(Path(key).read_bytes(), Path(certificate).read_bytes())])
    port = server.add_secure_port("127.0.0.1:0", credentials)
    server.start()

    def live():
        while True:
            time.sleep(0.03)
            with lock:
                services.spot.catch_up()

    threading.Thread(target=live, daemon=True).start()
    print(port, flush=True)
    for line in sys.stdin:
        verb, arguments = json.loads(line)
        with lock:
            services.spot.catch_up()
            print(json.dumps(getattr(Hands(services), verb)(services.spot, **arguments)), flush=True)
    server.stop(None)


if __name__ == "__main__":
    main(*sys.argv[1:])
