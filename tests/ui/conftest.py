"""Every test here fails on a warning that vispy logs; pytest-qt fails it on an exception in a slot."""

import logging

import pytest

from planner.formats.project import copy_project
from tasp_app.ui.view3d import renderer
from tests.ui.hands import Operator


@pytest.fixture(scope="session", autouse=True)
def _drawing_thread(qapp):
    """It outlives every window, so it is no test's leak."""
    renderer.prepare().result()


@pytest.fixture(autouse=True)
def _vispy_is_silent():
    warnings = []
    handler = logging.Handler(logging.WARNING)
    handler.emit = lambda record: warnings.append(record.getMessage())
    logging.getLogger("vispy").addHandler(handler)
    yield
    logging.getLogger("vispy").removeHandler(handler)
    assert not warnings


@pytest.fixture
def sit_down(qtbot, tmp_path):
    """Opens windows, which share their settings, and closes them after the test."""
    operators = []

    def open_window(project=None, **options):
        operators.append(Operator(tmp_path, project, **options))
        return operators[-1].opened() if project else operators[-1]

    yield open_window
    for operator in operators:
        operator.close()


@pytest.fixture
def own_copy(tmp_path):
    return lambda name: copy_project(name, tmp_path / f"my-{name}")
