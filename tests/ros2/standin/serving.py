"""An action server that has one goal in force, and ends it from the control loop."""

from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.action.server import GoalEvent
from rclpy.task import Future


def seconds(stamp):
    return stamp.sec + stamp.nanosec / 1e9


class Server:
    """A subclass gives `accepts(request)`, `begin(request)` and `hold()`."""

    def __init__(self, cell, kind, name):
        self.cell, self.kind, self.goal, self.active = cell, kind, None, True
        self._ends = {}
        self.server = ActionServer(
            cell.node,
            kind,
            name,
            self._execute,
            goal_callback=self._requested,
            handle_accepted_callback=self._accepted,
            cancel_callback=self._cancelled,
            result_timeout=2,
        )

    def end(self, how, **result):
        if self.goal is not None:
            self._ends[bytes(self.goal.goal_id.uuid)].set_result((how, self.kind.Result(**result)))
            self.goal = None

    def _requested(self, request):
        accepted = self.active and self.accepts(request)
        self.cell.counts["accepted" if accepted else "rejected"] += 1
        return GoalResponse.ACCEPT if accepted else GoalResponse.REJECT

    def _accepted(self, goal):
        self.begin(goal.request)
        self.goal, self._ends[bytes(goal.goal_id.uuid)] = goal, Future(executor=self.cell.executor)
        goal.execute()

    def _cancelled(self, goal):
        if goal is self.goal:
            self.cell.counts["cancelled"] += 1
            self.end("canceled")
            self.hold()
        return CancelResponse.ACCEPT

    async def _execute(self, goal):
        key = bytes(goal.goal_id.uuid)
        how, result = await self._ends[key]
        del self._ends[key]
        if how == "canceled" and not goal.is_cancel_requested:
            goal._update_state(GoalEvent.CANCEL_GOAL)
        getattr(goal, how)()
        return result
