"""Every address here is the stand-in's own, on loopback."""

from dataclasses import replace

import pytest

from drivers import registry
from drivers.jobs import Job
from planner.formats.pddl import parse_goal
from planner.formats.project import load_project
from planner.model.facts import Action
from planner.model.plan import Phase
from planner.model.request import PlanRequest
from planner.search import Planner
from tests.spot.bench import PROJECT, StandIn, make_certificate


@pytest.fixture(autouse=True)
def nothing_from_outside(monkeypatch):
    """Neither a real robot's password nor a proxy."""
    monkeypatch.delenv("BOSDYN_CLIENT_USERNAME", raising=False)
    monkeypatch.delenv("BOSDYN_CLIENT_PASSWORD", raising=False)
    monkeypatch.setenv("no_grpc_proxy", "127.0.0.1")


@pytest.fixture(scope="session")
def keys(tmp_path_factory):
    return make_certificate(tmp_path_factory.mktemp("tls"))


@pytest.fixture(scope="session")
def project():
    return load_project(PROJECT)


@pytest.fixture(scope="module")
def servers():
    started = []
    yield started
    for server in started:
        if server.process.returncode is None:
            server.kill()


@pytest.fixture
def spot(servers, keys):
    """Freshly booted and standing, with its lease free. A module's tests share the process until one kills it."""
    if not servers or servers[-1].process.returncode is not None:
        servers.append(StandIn(*keys))
    servers[-1].boot()
    return servers[-1]


@pytest.fixture
def connect(spot, project, tmp_path):
    """Gives connected drivers. The folder is the test's own, since an anchor is remembered by project."""
    made = []

    def connected(project=project, **changes):
        made.append(registry.create("spot", replace(project, folder=tmp_path), spot.settings(**changes)))
        made[-1].connect()
        return made[-1]

    yield connected
    for driver in made:
        driver.close()


@pytest.fixture(scope="session")
def door_step(project):
    """The step that pushes the door open. Its `before` is in front of the door."""
    actions = (Action("go-to", ("door",)), Action("open-door", ("door",)))
    true = project.problem.init | project.spatial_facts(project.state)
    goal = parse_goal("(open door)", project.domain, project.problem)
    return Planner(project).plan(PlanRequest(project.state, true, goal=goal, actions=actions)).plan.steps[-1]


@pytest.fixture
def door_job(spot, project, door_step):
    """With the robot booted where the push starts."""
    state = door_step.policy[0].start
    spot.boot(joints=dict(zip(project.robot.variable_index, state.q.tolist(), strict=True)))
    return Job(door_step, Phase.POLICY, state)
