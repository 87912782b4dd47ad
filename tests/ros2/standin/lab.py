"""What a lab adds: a camera that is late, and a skill of its own, as an action and as a service."""

from collections import deque

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs.msg import PoseStamped
from lab_skills.action import Twist
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.task import Future
from scipy.spatial.transform import Rotation
from std_msgs.msg import Bool, Float64
from std_srvs.srv import Trigger

from planner.model.facts import Fact
from tests.ros2.standin.serving import Server

PERIOD, DELAY = 0.1, 0.08
"""Seconds between pictures, and from a picture to its messages."""


class Camera:
    def __init__(self, cell):
        self.cell, self.frame, self.world_tform_frame, self.blind = cell, "world", np.eye(4), False
        self.skew = 0
        self._due, self._developing, self._publishers = 0.0, deque(), {}
        project = cell.world.project
        self._facts = [
            Fact(predicate, (name,))
            for predicate in project.observers
            for name, kinds in project.problem.objects.items()
            if set(kinds) & set(project.domain.predicates[predicate].parameters[0].types)
        ]

    def update(self, now, stamp):
        if now >= self._due and not self.blind:
            self._due = now + PERIOD
            self._developing.append((now + DELAY, list(self._picture(stamp))))
        while self._developing and self._developing[0][0] <= now:
            for topic, message in self._developing.popleft()[1]:
                if topic not in self._publishers:
                    self._publishers[topic] = self.cell.node.create_publisher(type(message), f"perception/{topic}", 1)
                self._publishers[topic].publish(message)

    def _picture(self, stamp):
        world = self.cell.world
        for name, world_tform_object in world.bodies.poses().items():
            message, pose = PoseStamped(), np.linalg.solve(self.world_tform_frame, world_tform_object)
            message.header.stamp = Time(sec=stamp.sec + self.skew, nanosec=stamp.nanosec)
            message.header.frame_id = self.frame
            at, turn = message.pose.position, message.pose.orientation
            at.x, at.y, at.z = pose[:3, 3].tolist()
            turn.x, turn.y, turn.z, turn.w = Rotation.from_matrix(pose[:3, :3]).as_quat().tolist()
            yield f"{name}/pose", message
        for name, value in world.bodies.joints().items():
            yield f"{name}/travel", Float64(data=float(value))
        for fact in self._facts:
            yield f"{fact.predicate.replace('-', '_')}/{fact.args[0]}", Bool(data=bool(world.truth(fact)))


class Twister(Server):
    """Turns an arm's last joint. Like most labs' skills, it runs to its end unless it is told to stop."""

    def __init__(self, cell):
        super().__init__(cell, Twist, "lab/twist")
        self.requests, self._motion, self._called = [], None, None
        self.service_seconds, self.deaf_for, self._heeds_from = 1.0, 0.0, 0.0
        """`deaf_for` is as if a request to halt had overtaken the call that it was meant to end."""
        cell.node.create_service(Trigger, "lab/twist_left", self._call, callback_group=ReentrantCallbackGroup())
        cell.node.create_service(Trigger, "lab/halt", self._halt)

    def accepts(self, request):
        return request.arm in self.cell.arms and request.seconds > 0

    def begin(self, request):
        self.requests.append([request.arm, request.thing, request.radians])
        controller = self.cell.arms[request.arm].controller
        self._motion = controller, controller.command.copy(), request, self.cell.time

    def hold(self):
        self._finish(False, "halted")

    def update(self, now):
        if self._motion is None:
            return
        controller, start, request, began = self._motion
        part = min((now - began) / request.seconds, 1.0)
        controller.command = start + np.eye(len(start))[-1] * request.radians * part
        if self.goal is not None:
            self.goal.publish_feedback(Twist.Feedback(progress=part))
        if part == 1:
            self._finish(request.thing != "stuck", "it is stuck" * (request.thing == "stuck"))

    def _finish(self, success, message):
        self._motion = None
        self.end("succeed", success=success, message=message)
        if self._called is not None:
            self._called.set_result(Trigger.Response(success=success, message=message))
            self._called = None

    async def _call(self, request, response):
        self.begin(Twist.Goal(arm="left", radians=0.5, seconds=self.service_seconds))
        self._heeds_from = self.cell.time + self.deaf_for
        called = self._called = Future(executor=self.cell.executor)
        return await called

    def _halt(self, request, response):
        if self.cell.time >= self._heeds_from:
            self.hold()
        return Trigger.Response(success=True)
