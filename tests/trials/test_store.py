import contextlib
import shutil
import sqlite3
from dataclasses import replace
from pathlib import Path

import pytest

from planner.formats.project import copy_project
from tasp_app import InputError, load, read_trials
from tasp_app.session.fingerprint import fingerprint
from tasp_app.session.trials.store import DATABASE, Store
from tasp_app.session.trials.values import Setup
from tests.trials.made import mixed, success

SETUP = Setup("wipe", {"project.yaml": "1"}, time_limit=float("inf"), faults=("flaky=0.2",))


def test_trials_come_back_as_they_were_put_and_each_seed_counts_once(tmp_path):
    rows = mixed(note="naïve\n").rows
    with Store(tmp_path, SETUP, 7) as store:
        for row in (*reversed(rows), *rows):
            store.put(row)
    with Store(tmp_path, SETUP, 7) as store:
        assert store.missing() == [5, 6]
        assert store.summary() == read_trials(tmp_path) and store.summary().rows == rows


def test_a_store_of_version_1_opens_whole_and_can_be_extended(tmp_path):
    """That file is never made again."""
    batch = read_trials(shutil.copytree(Path(__file__).parent / "stored" / "v1", tmp_path / "batch"))
    assert [row.result for row in batch.rows] == ["false success", "success", "success", "halted"]
    setup = batch.setup
    assert (setup.project, setup.jitter, setup.faults, setup.open_loop) == ("wipe", 0.03, ("flaky=0.4",), True)
    assert batch.complete and batch.failures == {("grasp", "policy"): 1}
    assert batch.seconds["moving"] == pytest.approx(10.43, abs=0.01)
    with Store(batch.store, setup, 6) as store:
        assert store.missing() == [4, 5]


def test_a_store_can_be_moved_with_its_recordings(tmp_path):
    with Store(tmp_path / "a", SETUP, 1) as store:
        store.put(success(0), b"recorded")
    (row,) = read_trials((tmp_path / "a").rename(tmp_path / "b")).rows
    assert Path(row.recording).read_bytes() == b"recorded"


@pytest.mark.parametrize(
    ("change", "told"),
    [
        ({"jitter": 0.03}, "jitter was 0.0, and is now 0.03"),
        ({"faults": ()}, "faults was"),
        ({"open_loop": True}, "open loop was false"),
        ({"driver": "spot"}, "driver was"),
        ({"files": {"project.yaml": "2"}}, r"has changed since \(project.yaml\)"),
    ],
)
def test_unlike_trials_are_not_mixed(tmp_path, change, told):
    with Store(tmp_path, SETUP, 2) as store:
        store.put(success(0))
    with pytest.raises(InputError, match=told):
        Store(tmp_path, replace(SETUP, **change), 9)
    assert (len(read_trials(tmp_path).rows), read_trials(tmp_path).wanted) == (1, 2)


@pytest.mark.parametrize("file", ["problem.pddl", "close-door.onnx", "helper.py"])
def test_a_project_is_changed_by_any_file_that_bears_on_a_run(tmp_path, file):
    folder = copy_project("spot-erase", tmp_path / "copy")
    before = fingerprint(load(folder))
    (folder / "results.csv").write_text("not part of it")
    assert fingerprint(load(folder)) == before
    with (folder / file).open("a") as opened:
        opened.write("\n")
    assert fingerprint(load(folder)) != before


def test_by_default_only_an_unfinished_batch_is_taken_up():
    with Store.by_default(SETUP, 2) as first:
        first.put(success(0))
    with Store.by_default(SETUP, 2) as again, Store.by_default(SETUP, 2) as beside:
        assert again.folder == first.folder != beside.folder
        again.put(success(1))
    with Store.by_default(SETUP, 2) as fresh:
        assert fresh.missing() == [0, 1]


def test_a_store_in_use_and_a_folder_of_other_files_are_refused(tmp_path):
    with Store(tmp_path / "a", SETUP, 1), pytest.raises(InputError, match="another batch is running"):
        Store(tmp_path / "a", SETUP, 1)
    with pytest.raises(InputError, match="holds other files"):
        Store(tmp_path, SETUP, 1)


@pytest.mark.parametrize(
    ("damage", "told"),
    [("PRAGMA user_version = 2", "version 2"), ("UPDATE trials SET trial = '{}'", "cannot be used")],
)
def test_another_version_or_a_damaged_store_is_refused_and_left_alone(tmp_path, damage, told):
    with Store(tmp_path, SETUP, 1) as store:
        store.put(success(0))
    with contextlib.closing(sqlite3.connect(tmp_path / DATABASE)) as database, database:
        database.execute(damage)
    before = (tmp_path / DATABASE).read_bytes()
    with pytest.raises(InputError, match=told):
        Store(tmp_path, SETUP, 5)
    assert (tmp_path / DATABASE).read_bytes() == before
