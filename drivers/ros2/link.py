"""A ROS node that is polled by its one thread, and has no executor.

rclpy's executor builds a wait set and gives up the interpreter for each message. With several topics at 100 Hz beside
a busy window, Stop would queue behind that. So messages are taken straight from the handles, with the same calls that
the executor makes on Humble and on Jazzy.
"""

import importlib
import time
import uuid
from collections.abc import Callable
from typing import Any

DEPTH = 20
"""Messages that are kept between two polls, so that publishers which share a topic do not crowd each other out."""


def ros_type(name: str) -> Any:
    """Such as `std_msgs/msg/Bool`. Raises `ImportError`."""
    package, kind, own = name.split("/")
    found = getattr(importlib.import_module(f"{package}.{kind}"), own, None)
    if not hasattr(found, "_TYPE_SUPPORT"):
        raise ImportError(f"{package} has no type {own}")
    return found


def seconds_of(stamp: Any) -> float:
    return float(stamp.sec + stamp.nanosec * 1e-9)


def set_seconds(stamp: Any, seconds: float) -> None:
    stamp.sec, stamp.nanosec = divmod(round(seconds * 1e9), 10**9)


class Caller:
    """A service's client. Each answer goes to the function that was given with its request."""

    def __init__(self, client: Any, name: str) -> None:
        self.name, self.kind, self._client = name, client.srv_type, client
        self._waiting: dict[int, Callable[[Any], None]] = {}

    @property
    def ready(self) -> bool:
        return bool(self._client.service_is_ready())

    def call(self, request: Any, answered: Callable[[Any], None] = lambda _: None) -> None:
        with self._client.handle:
            self._waiting[self._client.handle.send_request(request)] = answered

    def poll(self) -> None:
        while self._waiting:
            with self._client.handle:
                header, response = self._client.handle.take_response(self.kind.Response)
            if header is None:
                return
            if answered := self._waiting.pop(header.request_id.sequence_number, None):
                answered(response)


class Link:
    """It has a context of its own, and installs no signal handler, so Ctrl-C stays the console's."""

    def __init__(self, role: str, namespace: str, domain_id: int | None) -> None:
        from rclpy.context import Context
        from rclpy.node import Node
        from rclpy.parameter import Parameter

        self._context = Context()
        self._context.init(args=[], domain_id=domain_id, initialize_logging=False)
        self._node = Node(
            f"tasp_{role}_{uuid.uuid4().hex[:8]}",
            context=self._context,
            namespace=namespace,
            enable_rosout=False,
            start_parameter_services=False,
            parameter_overrides=[Parameter("start_type_description_service", value=False)],
        )
        self._topics: dict[tuple[str, Any], tuple[Any, list[Callable[[Any, float], None]]]] = {}
        self.callers: list[Caller] = []

    @property
    def domain_id(self) -> int:
        return int(self._context.get_domain_id())

    def full(self, name: str) -> str:
        return str(self._node.resolve_topic_name(name))

    def publishers(self, topic: str) -> int:
        return int(self._node.count_publishers(self.full(topic)))

    def listen(self, topic: str, kind: Any, heard: Callable[[Any, float], None]) -> None:
        """`heard` gets each message, and the time of the poll. Best effort is what matches every publisher."""
        from rclpy.qos import QoSProfile, ReliabilityPolicy

        key = self.full(topic), kind
        if key not in self._topics:
            qos = QoSProfile(depth=DEPTH, reliability=ReliabilityPolicy.BEST_EFFORT)
            self._topics[key] = self._node.create_subscription(kind, topic, lambda _: None, qos), []
        self._topics[key][1].append(heard)

    def caller(self, service: str, kind: Any) -> Caller:
        self.callers.append(Caller(self._node.create_client(kind, service), self.full(service)))
        return self.callers[-1]

    def poll(self) -> None:
        for subscription, listeners in self._topics.values():
            for _ in range(DEPTH):
                with subscription.handle:
                    taken = subscription.handle.take_message(subscription.msg_type, False)
                if taken is None:
                    break
                for heard in listeners:
                    heard(taken[0], time.monotonic())
        for caller in self.callers:
            caller.poll()

    def until(self, condition: Callable[[], object], seconds: float) -> bool:
        """Poll until the condition holds, and say whether it did in time."""
        deadline = time.monotonic() + seconds
        while True:
            self.poll()
            if (met := bool(condition())) or time.monotonic() > deadline:
                return met
            time.sleep(0.005)

    def close(self) -> None:
        self._node.destroy_node()
        self._context.try_shutdown()
