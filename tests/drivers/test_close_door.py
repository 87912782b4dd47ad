"""The bundled learned policy, and the script that makes it."""

import itertools
from dataclasses import replace

import numpy as np
import pytest

from drivers.loading import load
from planner.formats.project import load_project


@pytest.fixture
def script(monkeypatch):
    project = load_project("spot-erase")
    monkeypatch.syspath_prepend(project.folder)
    return project, lambda name: load(f"train_close_door.py:{name}", project.folder, trusted=True)


def test_the_bundled_network_shuts_a_door_that_is_wide_open_or_part_closed(script):
    project, named = script
    steps = list(itertools.islice(named("starts")(project, 2 * named("TEST_SEEDS")), 6))
    assert np.ptp([step.before.placements["door"].joint for step in steps]) > 0.5
    assert [named("attempt")(project, step) for step in steps] == [None] * 6


def test_cloning_is_what_shuts_it(script, tmp_path):
    project, named = script
    project, rng = replace(project, folder=tmp_path), np.random.default_rng(0)
    steps = list(itertools.islice(named("starts")(project, 0), 0, 12, 2))
    demonstrations = [named("demonstrate")(project, step, rng) for step in steps]
    observations, actions = (np.concatenate(part) for part in zip(*demonstrations, strict=True))
    for training, works in ((5, False), (2000, True)):
        named("clone")(observations, actions, rng, training, tmp_path / "close-door.onnx")
        assert (named("attempt")(project, steps[0]) is None) == works
