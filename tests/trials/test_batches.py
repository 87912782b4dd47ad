"""Simulated batches, on real processes and on a real Dask cluster."""

import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from planner.formats.project import copy_project
from tasp_app import InputError, Replay, Trial, believe, load, read_trials, run, trials
from tasp_app.cli import main
from tasp_app.session.trials.values import Ending, Try
from tests.trials.made import FLAKY, trial_workers, untimed

COUNT = 6


@pytest.fixture(scope="module")
def wipe():
    return load("wipe")


@pytest.fixture(scope="module")
def plain(wipe):
    return trials(wipe, COUNT, workers=1, **FLAKY)


def test_a_warm_worker_gives_the_run_that_a_cold_start_does(wipe, plain):
    row = max(plain.rows[1:], key=lambda it: it.replans)
    belief = believe(wipe, jitter=FLAKY["jitter"], seed=row.seed)
    cold = Trial.of(run(wipe, belief, approve_all=True, seed=row.seed, faults=FLAKY["faults"], record=False))
    assert row.replans and (cold.status, cold.steps, cold.replans) == (row.status, row.steps, row.replans)
    assert cold.moving_seconds == pytest.approx(row.moving_seconds, rel=0.5)


def test_each_row_has_a_recording_of_its_own_trial(plain):
    assert [row.seed for row in plain.rows] == list(range(COUNT))
    for row in plain.rows:
        replay = Replay(row.recording)
        replay.seek(replay.end)
        assert replay.complete and replay.view.settings.seed == row.seed
        assert tuple(map(Try.of, replay.attempts)) == row.steps


def test_open_loop_takes_a_silent_failure_for_success_and_supervision_does_not(wipe):
    supervised, baseline = (trials(wipe, 1, faults="silent=wipe", open_loop=it, record=False) for it in (False, True))
    assert (supervised.success.cases, supervised.false_success.cases, supervised.replans) == (1, 0, 1)
    assert (baseline.success.cases, baseline.false_success.cases, baseline.replans) == (0, 1, 0)


@pytest.mark.parametrize("name", ["bimanual-spread", "spot-erase"])
def test_the_baseline_reaches_the_goal_when_nothing_goes_wrong(name):
    (row,) = trials(load(name), 1, jitter=0.03, open_loop=True, record=False).rows
    assert row.succeeded and not row.replans, row.explanation


def test_a_trial_whose_process_is_killed_is_run_again(wipe, plain):
    def kill(summary):
        if len(summary.rows) == 1:
            os.kill(trial_workers(os.getpid())[0], signal.SIGKILL)

    assert untimed(trials(wipe, COUNT, workers=2, listen=kill, record=False, **FLAKY)) == untimed(plain)


def test_a_trial_that_always_kills_its_process_is_counted_as_crashed(tmp_path):
    folder = copy_project("wipe", tmp_path / "p")
    (folder / "lab.py").write_text("import os\ndef wet(*_, **__):\n    os._exit(7)\n")
    text = (folder / "project.yaml").read_text()
    (folder / "project.yaml").write_text(text.replace("wet: driver", "wet: lab.py:wet"))
    with pytest.raises(InputError, match="--trust"):
        trials(load(folder), 1)
    (row,) = trials(load(folder, trust=True), 1).rows
    assert row.status is Ending.CRASHED and "exit code 7" in row.explanation


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT])
def test_an_ended_batch_resumes_with_nothing_lost_or_counted_twice(plain, tmp_path, capfd, ending):
    words = f"trials wipe -n {COUNT} --jitter 0.02 --fault flaky=0.4 --workers 1 --json --store {tmp_path}".split()
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-m", "tasp_app", *words], **pipes) as first:
        next(line for line in first.stderr if line.startswith(f"2/{COUNT}"))
        first.send_signal(ending)
        out, _ = first.communicate()  # returns once its workers, which share its standard error, have gone too
    kept = read_trials(tmp_path).rows
    assert 2 <= len(kept) < COUNT
    if ending is signal.SIGINT:
        assert (first.returncode, json.loads(out)["complete"]) == (130, False)

    assert main(words) == 0
    out, err = capfd.readouterr()
    result, resumed = json.loads(out), read_trials(tmp_path)
    assert err.count("  seed ") == COUNT - len(kept) and resumed.rows[: len(kept)] == kept
    assert untimed(resumed) == untimed(plain)
    assert (result["trials"], result["succeeded"], result["false_successes"]) == (COUNT, plain.success.cases, 0)
    assert result["interval"] == list(plain.success.interval)


def local_cluster(folder, workers):
    from distributed import LocalCluster

    quiet = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard": False}}
    return LocalCluster(n_workers=workers, threads_per_worker=1, local_directory=str(folder), **quiet)


def test_a_cluster_gives_the_same_trials_though_a_worker_is_killed(wipe, plain, tmp_path):
    killed = []

    def kill(summary):
        if len(summary.rows) == 1:
            busy = next(it.address for it in cluster.scheduler.workers.values() if it.processing)
            killed.append(next(it.pid for it in cluster.workers.values() if it.worker_address == busy))
            os.kill(killed[0], signal.SIGKILL)

    with local_cluster(tmp_path, 2) as cluster:
        batch = trials(wipe, COUNT, scheduler=cluster.scheduler_address, listen=kill, **FLAKY)
        assert not any(trial_workers(it.pid) for it in cluster.workers.values())
    assert killed and untimed(batch) == untimed(plain)
    assert all(Replay(row.recording).complete for row in batch.rows)


def test_a_batch_whose_cluster_goes_away_is_finished_on_local_cores(wipe, plain, tmp_path):
    options = {"store": tmp_path / "store", "record": False, **FLAKY}
    with local_cluster(tmp_path / "dask", 1) as cluster, pytest.raises(InputError, match="the trials so far are kept"):
        trials(
            wipe, COUNT, scheduler=cluster.scheduler_address, listen=lambda it: it.rows and cluster.close(), **options
        )
    assert 0 < len(read_trials(options["store"]).rows) < COUNT
    assert untimed(trials(wipe, COUNT, workers=1, **options)) == untimed(plain)


def test_a_project_that_changes_under_a_batch_is_refused(tmp_path):
    project = load(copy_project("wipe", tmp_path / "p"))
    with (project.folder / "problem.pddl").open("a") as file:
        file.write("; edited\n")
    with pytest.raises(InputError, match=r"other files .*problem\.pddl"):
        trials(project, 1, store=tmp_path / "store")
    assert not read_trials(tmp_path / "store").rows


def test_the_command_exports_a_stored_batch_without_running_it_again(plain, tmp_path, capfd):
    words = f"trials wipe -n {COUNT} --jitter 0.02 --fault flaky=0.4 --store {plain.store} --beside {plain.store}"
    assert main([*words.split(), "--export", str(tmp_path / "t.tex")]) == 0
    assert str(plain.success) in capfd.readouterr().out
    assert "Project & wipe & wipe" in (tmp_path / "t.tex").read_text()
    assert read_trials(plain.store) == plain


@pytest.mark.parametrize(
    ("words", "told"),
    [
        (["-n", "0"], "from 1 to"),
        (["-n", "1000000000"], "from 1 to"),
        (["--seed", str(2**31 - 2)], "seed"),
        (["--workers", "0"], "from 1 to"),
        (["--fault", "fail=nothing@0.5"], "no skill 'nothing'"),
        (["--jitter", "nan"], "jitter"),
        (["--true", "(wett table)"], "wett"),
        (["--export", "table.doc"], ".csv"),
        (["--beside", "nowhere"], "no batch of trials"),
        (["--scheduler", ""], "give its address"),
        (["--driver", "ros2", "--open-loop"], "only for the simulator"),
        (["--driver", "ros2", "--jitter", "0.01"], "only for the simulator"),
        (["--driver", "ros2", "--workers", "2"], "one at a time"),
    ],
)
def test_bad_input_is_refused_before_anything_is_stored(tmp_path, capfd, words, told):
    assert main(["trials", "wipe", "--store", str(tmp_path / "store"), *words]) == 2
    assert told in capfd.readouterr().err and not (tmp_path / "store").exists()


def test_the_manuals_examples_run(tmp_path, monkeypatch):
    page = (Path(__file__).parents[2] / "docs" / "trials.md").read_text()
    commands, (example,) = (
        re.findall(r"^tasp (trials wipe .*)", page, re.M),
        re.findall(r"```python\n(.*?)```", page, re.S),
    )
    monkeypatch.chdir(tmp_path)
    assert [main(command.split()) for command in commands] == [0, 0]
    exec(example, {})
    assert {"wipe.tex", "wipe.svg", "batch.csv"} < {file.name for file in tmp_path.iterdir()}
