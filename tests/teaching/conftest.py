import pytest

from tasp_app import load
from tests.tutorial.page import first_project


@pytest.fixture
def lab(tmp_path):
    return load(first_project(tmp_path))
