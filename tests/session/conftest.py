import logging

import pytest

from tests.session.desk import Desk


@pytest.fixture(scope="module")
def shared_desk():
    with Desk() as desk:
        yield desk


@pytest.fixture
def desk(shared_desk):
    """One planner process serves a module's tests. Each calls `start`."""
    return shared_desk


@pytest.fixture(autouse=True)
def no_internal_errors(caplog):
    yield
    assert not [record.getMessage() for record in caplog.get_records("call") if record.levelno >= logging.ERROR]
