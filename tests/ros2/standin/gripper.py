"""The gripper controllers with their default parameters: a stall takes a second to notice, and aborts the goal."""

from control_msgs.action import GripperCommand, ParallelGripperCommand

from tests.ros2.standin.serving import Server

TOLERANCE, STALL_SPEED, STALL_SECONDS = 0.01, 0.001, 1.0
KNUCKLE = 0.8
"""Radians of a shut Robotiq gripper, which is open at 0."""


class GripperController(Server):
    """With the option `knuckle`, it takes the older action, and has a joint, a topic and units of its own."""

    def __init__(self, cell, arm):
        self.knuckle = cell.options.knuckle
        kind = GripperCommand if self.knuckle else ParallelGripperCommand
        super().__init__(cell, kind, f"{arm}/gripper_controller/gripper_cmd")
        self.arm, self.model = arm, cell.robot.arms[arm].gripper
        self.name = "knuckle" if self.knuckle else self.model.joint
        self.open, self.closed = (0.0, KNUCKLE) if self.knuckle else (self.model.open, self.model.closed)
        self._scale = (self.open - self.closed) / (self.model.open - self.model.closed)
        self._column = cell.robot.variable_index[self.model.joint]
        self._target = self._moved = 0.0

    @property
    def position(self):
        return self.closed + (self.cell.q[self._column] - self.model.closed) * self._scale

    @property
    def velocity(self):
        return self.cell.velocities[self._column] * self._scale

    def accepts(self, request):
        return self.knuckle or len(request.command.position) == 1

    def begin(self, request):
        self.end("canceled")
        self._target = request.command.position if self.knuckle else request.command.position[0]
        self._moved = self.cell.time
        self.cell.world.hands[self.arm].grip(abs(self._target - self.closed) < abs(self._target - self.open))

    def hold(self):
        """Holding the present position is no squeeze, so whatever was held falls."""
        hand = self.cell.world.hands[self.arm]
        if hand.held:
            hand.grip(False)
        hand.stop()

    def update(self, now):
        if self.goal is None:
            return
        if abs(self._target - self.position) < TOLERANCE:
            self.end("succeed", reached_goal=True)
        elif abs(self.velocity) > STALL_SPEED:
            self._moved = now
        elif now - self._moved > STALL_SECONDS:
            self.cell.counts["stalled"] += 1
            self.end("abort", stalled=True)
