"""Recordings that users have stored must go on opening. The files under stored/ are never made again."""

import dataclasses
import enum
import json
from pathlib import Path

import pytest

from tasp_app import Activity, Fact, Outcome, Replay, Source
from tasp_app.session.recording import codec
from tests.session.desk import tries

STORED = Path(__file__).parent / "stored" / "v1"


def test_a_recording_of_version_1_opens_whole():
    replay = Replay(STORED / "run.mcap")
    assert replay.complete and replay.about["version"] == "1" and len(list(replay)) == replay.events == 527
    replay.seek(replay.end)
    view = replay.view
    assert (view.project.name, view.activity, view.replans, len(view.marks)) == ("wipe", Activity.DONE, 1, 8)
    assert [outcome for _, outcome, _ in tries(view)] == [Outcome.SUCCEEDED, Outcome.FAILED, Outcome.SUCCEEDED]
    clean = view.belief.known(Fact("clean", ("table",)))
    assert (clean.value, clean.source) == (True, Source.SENSED)
    assert view.state.pose("sponge")[:3, 3] == pytest.approx((0.49, -0.02, 0.1), abs=1e-3)


def test_every_kind_of_value_of_version_1_can_still_be_built():
    """A recording names classes, fields and members as the code does, so renaming one needs a migration."""
    kinds = codec._kinds()
    for name, stored in json.loads((STORED / "kinds.json").read_text()).items():
        kind = kinds[name]
        if issubclass(kind, enum.Enum):
            assert set(stored) <= {member.value for member in kind}, name
        else:
            assert required(kind) <= set(stored) <= set(codec._fields(kind)), name


def required(kind):
    if not dataclasses.is_dataclass(kind):
        return set(kind._fields) - set(kind._field_defaults)
    return {it.name for it in dataclasses.fields(kind) if it.default is it.default_factory is dataclasses.MISSING}
