"""These tests need ROS, and run under `make test-ros2`. Discovery stays on loopback, so they can find no real robot."""

import os
from contextlib import ExitStack

import pytest

from tests.ros2.bench import RosBench, StandIn

ELSEWHERE = (
    "ROS_STATIC_PEERS",
    "ROS_DISCOVERY_SERVER",
    "ROS_LOCALHOST_ONLY",
    "FASTRTPS_DEFAULT_PROFILES_FILE",
    "FASTDDS_DEFAULT_PROFILES_FILE",
    "FASTDDS_ENVIRONMENT_FILE",
)


@pytest.fixture(scope="session", autouse=True)
def loopback(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for name in ELSEWHERE:
            patch.delenv(name, raising=False)
        patch.setenv("ROS_AUTOMATIC_DISCOVERY_RANGE", "LOCALHOST")
        patch.setenv("ROS_DOMAIN_ID", str(60 + os.getpid() % 40))
        patch.setenv("RMW_IMPLEMENTATION", "rmw_fastrtps_cpp")
        patch.setenv("ROS_HOME", str(tmp_path_factory.mktemp("ros")))
        patch.setenv("ROS_LOG_DIR", str(tmp_path_factory.mktemp("ros-log")))
        yield


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def start(stack):
    """Starts a stand-in."""
    return lambda *project, **options: stack.enter_context(StandIn(*project, **options))


@pytest.fixture
def connect(stack):
    """Gives a driver thread at full speed, connected to a stand-in."""
    return lambda cell, *project, **settings: stack.enter_context(RosBench(cell, *project, **settings))
