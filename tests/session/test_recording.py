"""Recordings: what is in them, and what they survive."""

import errno
import io
import json
import random
import signal
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from mcap.reader import make_reader
from mcap.writer import Writer

from drivers.sim import SimDriver
from planner.model.pose import from_quat_xyzw
from tasp_app import Activity, InputError, Replay, View, load
from tasp_app.session import events as e
from tasp_app.session import folders
from tasp_app.session.recording import codec, recorder
from tasp_app.session.values import Mode
from tests.session.desk import PATIENCE, Desk, copy_of, tries

SECRETS = ("in-the-file", "typed-in")


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    """A run with a failure in it, of a project that is gone by the time that it is replayed."""
    folder = tmp_path_factory.mktemp("recorded")
    project = copy_of("wipe", folder / "p", ("\nscene:", f"\ndrivers: {{spot: {{password: {SECRETS[0]}}}}}\nscene:"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(recorder, "FLUSH_SECONDS", 0.02)
        plain = SimDriver.__init__  # It would refuse a password.
        patch.setattr(SimDriver, "__init__", lambda driver, project, settings: plain(driver, project))
        with Desk(record=folder / "run.mcap") as desk:
            desk.open(project)
            desk.connect("sim", {"password": SECRETS[1]})
            desk.inject("fail=wipe@0.5")
            desk.plan()
            desk.approve_until()
            desk.replan()
            assert desk.approve_until().activity is Activity.DONE
    project.rename(folder / "gone")
    return folder / "run.mcap", [event for event in desk.events if event.number >= first_opened(desk.events)]


def first_opened(events):
    return next(event.number for event in events if isinstance(event.body, e.Opened))


def folded(events):
    view = View()
    for event in events:
        view.apply(event)
    return view


def shown(view):
    steps = [
        (row.step.action, row.status, row.step.head[0].trajectory.positions.astype("f4").tobytes())
        for row in view.steps
    ]
    samples = view.search and [it.samples.q.tobytes() for it in view.search.attempts]
    state = (
        view.state.q.tobytes(),
        view.state.pose("sponge").tobytes(),
        {k: v.tobytes() for k, v in view.amounts.items()},
    )
    lines = [(line.number, line.text) for line in view.log]
    return (
        view.number,
        view.activity,
        view.belief.facts,
        view.attempts,
        view.offer and view.offer.id,
        steps,
        samples,
        state,
        lines,
    )


def messages(file, topic):
    with file.open("rb") as stream:
        return [(schema, json.loads(it.data)) for schema, _, it in make_reader(stream).iter_messages([topic])]


def test_a_replay_shows_what_the_console_showed_at_any_moment_in_any_order(recorded):
    file, events = recorded
    replay = Replay(file)
    assert (replay.complete, replay.events, replay.view.mode) == (True, len(events), Mode.REPLAY)
    times = [event.time for event in replay]
    assert times == pytest.approx([event.time for event in events], abs=1e-6)
    for index in [len(events) - 1, *random.Random(0).sample(range(len(events)), 12)]:
        replay.seek(times[index])
        assert shown(replay.view) == shown(folded(events[: index + 1]))
    assert [label for _, label in replay.marks][:2] == ["(grasp sponge) head", "(grasp sponge) policy"]
    assert replay.view.project.scene is replay.view.belief.state.scene and "domain.pddl" in replay.view.hashes


def test_a_recording_holds_no_password(recorded):
    with recorded[0].open("rb") as stream:
        everything = b"".join(message.data for _, _, message in make_reader(stream).iter_messages())
    assert b"sponge" in everything and not any(secret.encode() in everything for secret in SECRETS)


def test_other_viewers_get_transforms_poses_and_shapes_in_well_known_schemas(recorded):
    file, events = recorded
    state = folded(events).belief.state
    (schema, last), (scene_schema, scene), (pose_schema, tools) = (
        messages(file, it)[-1] for it in ("/tf", "/scene", "/tools")
    )
    assert [it.name for it in (schema, scene_schema, pose_schema)] == [
        "foxglove.FrameTransforms",
        "foxglove.SceneUpdate",
        "foxglove.PosesInFrame",
    ]
    frames = {it["child_frame_id"]: it for it in last["transforms"]}
    sponge = from_quat_xyzw(*(list(frames["scene/sponge"][key].values()) for key in ("translation", "rotation")))
    assert sponge == pytest.approx(state.pose("sponge"), abs=0.02)
    assert list(tools["poses"][0]["position"].values()) == pytest.approx(state.pose("arm")[:3, 3], abs=0.02)
    entities = {it["frame_id"]: it for it in scene["entities"]}
    assert entities.keys() == frames.keys()
    assert entities["scene/sponge"]["cubes"][0]["size"] == {"x": 0.09, "y": 0.06, "z": 0.04}


def test_a_recording_cut_at_any_byte_opens_up_to_there(recorded, tmp_path):
    data, cut = recorded[0].read_bytes(), tmp_path / "cut.mcap"
    counts = []
    for length in sorted(
        {*range(400), *range(len(data) - 12, len(data)), *random.Random(0).sample(range(len(data)), 40)}
    ):
        cut.write_bytes(data[:length])
        replay = Replay(cut)
        replay.seek(replay.end)
        assert not replay.complete
        counts.append(replay.events)
    assert counts == sorted(counts) and counts[0] == 0 and counts[-1] == len(recorded[1]) and len(set(counts)) > 4


def test_a_damaged_recording_opens_up_to_the_damage_or_is_refused(recorded, tmp_path):
    data, file, rng = recorded[0].read_bytes(), tmp_path / "damaged.mcap", random.Random(1)
    for place in [*rng.sample(range(400), 15), *rng.sample(range(len(data)), 25)]:
        file.write_bytes(data[:place] + bytes([data[place] ^ 0xFF]) + data[place + 1 :])
        try:
            assert Replay(file).events <= len(recorded[1])
        except InputError as error:
            assert "damaged.mcap" in str(error)


def written(file, about, event=None):
    with file.open("wb") as stream:
        writer = Writer(stream)
        writer.start()
        if about:
            writer.add_metadata(codec.METADATA, about)
        if event:
            writer.add_message(writer.register_channel(codec.EVENTS, "json", 0), 0, json.dumps(event).encode(), 0)
        writer.finish()
    return file


@pytest.mark.parametrize(
    ("about", "event", "words"),
    [
        (None, None, "not recorded by TASP Console"),
        ({"version": "99", "origin": "0"}, None, "version 99"),
        ({"version": "1", "origin": "0"}, {"$": "subprocess.Popen", "args": "true"}, "malformed"),
        ({"version": "1", "origin": "0"}, {"array": "AAAAAAAAAAA=", "dtype": "O", "shape": [1]}, "malformed"),
        ({"version": "1", "origin": "0"}, {"$": "events.StepChanged", "index": 3, "status": "x"}, "does not follow"),
    ],
)
def test_a_file_that_is_no_recording_of_ours_is_refused(tmp_path, about, event, words):
    with pytest.raises(InputError, match=words):
        Replay(written(tmp_path / "other.mcap", about, event))


@pytest.mark.parametrize("name", ["bimanual-spread", "spot-erase", "fragile-cans"])
def test_every_kind_of_project_value_survives_the_codec(name):
    project, definitions = load(name), {}
    read = codec.Decoder(definitions).decode(codec.Encoder(definitions.__setitem__).encode(project))
    assert (read.domain, read.problem, read.observers) == (project.domain, project.problem, project.observers)
    assert np.array_equal(read.robot.link_poses(read.state.q), project.robot.link_poses(project.state.q))
    assert read.spatial_facts(read.state) == project.spatial_facts(project.state)
    assert [it.upper for it in read.robot.joints] == [it.upper for it in project.robot.joints]
    assert read.skills.keys() == project.skills.keys() and replace(read).drivers == {}


def test_a_run_that_is_killed_opens_up_to_its_last_second(tmp_path):
    file = tmp_path / "killed.mcap"
    command = [sys.executable, "-m", "tasp_app", "run", "wipe", "--record", file]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        process.stdin.write("y\n")
        process.stdin.flush()
        assert any(line.startswith("Step 2") for line in process.stderr)
        while not (replay := Replay(file)).attempts or not replay.attempts[0].outcome:
            pass
        process.send_signal(signal.SIGKILL)
        process.stderr.read()  # ends only once the planner process, which shares it, has gone too
    replay = Replay(file)
    replay.seek(replay.end)
    assert not replay.complete and tries(replay.view) == [("grasp", "succeeded", True)]


def test_a_full_disk_stops_approvals_and_loses_nothing_once_there_is_room(tmp_path, monkeypatch):
    class Disk(io.FileIO):
        room = 10**9

        def write(self, data):
            if not Disk.room:
                raise OSError(errno.ENOSPC, "No space left on device")
            Disk.room -= (count := super().write(data[: Disk.room]))
            return count

    monkeypatch.setattr(recorder.Spool, "_create", lambda spool: Disk(spool.path, "w"))
    with Desk(record=tmp_path / "run.mcap") as desk:
        desk.start("wipe")
        Disk.room = 100
        offer = desk.do(desk.plan).offer
        desk.wait(lambda view: view.recording.problem, PATIENCE)
        assert "No space left" in desk.refusal(desk.approve, offer.id) and desk.commands == []
        assert not Replay(tmp_path / "run.mcap").complete
        Disk.room = 10**9
        desk.wait(lambda view: not view.recording.problem, PATIENCE)
        assert desk.approve_until().activity is Activity.DONE
    numbers = [event.number for event in Replay(tmp_path / "run.mcap")]
    assert numbers == list(range(numbers[0], desk.events[-1].number + 1))


def test_each_project_is_recorded_by_default_in_the_data_folder():
    with Desk(record=True) as desk:
        paths = [desk.do(desk.open, name).recording.path for name in ("wipe", "clutter")]
    assert [Replay(path).view.project.name for path in paths] == ["wipe", "clutter"]
    assert set(paths) <= set(map(str, folders.recordings().iterdir()))


def test_a_recording_takes_the_name_of_an_earlier_one_without_destroying_it(tmp_path):
    for name in ("wipe", "clutter", "bimanual-spread"):
        with Desk(record=tmp_path / "run.mcap") as desk:
            desk.do(desk.open, name, driver=None)
    projects = {file.name: Replay(file).view.project.name for file in tmp_path.iterdir()}
    assert projects == {"run.1.mcap": "wipe", "run.2.mcap": "clutter", "run.mcap": "bimanual-spread"}
