"""The `tasp` command, as a shell sees it."""

import json
import signal
import subprocess
import sys

import pytest

from planner.formats.project import find_project
from tasp_app import ui
from tasp_app.cli import main
from tests.cli.shell import TASP, shell
from tests.session.desk import copy_of


@pytest.fixture
def tasp(capfd):
    """In this process, for speed: the exit code, standard output (as an object, with --json) and standard error."""

    def tasp(*words):
        code = main(list(map(str, words)))
        out, err = capfd.readouterr()
        assert "Traceback" not in err and "internal error" not in err
        return code, json.loads(out) if "--json" in words else out, err

    return tasp


def test_a_seed_fixes_a_plans_steps(tasp):
    first, again, other = (tasp("plan", "wipe", "--jitter", 0.03, "--seed", seed, "--json") for seed in (1, 1, 2))
    code, plan, _ = first
    assert (code, plan["status"], plan["learned"]) == (0, "solved", []) and plan["seconds"] > 0
    assert [(step["skill"], step["args"]) for step in plan["steps"]] == [
        ("grasp", ["sponge"]),
        ("wipe", ["sponge", "table"]),
    ]
    assert plan["steps"] == again[1]["steps"] != other[1]["steps"]
    assert plan["steps"][0]["tail"][-1] == pytest.approx(plan["steps"][1]["head"][0], abs=1e-5)


def test_a_plan_names_its_blockers_and_no_plan_names_the_fact(tasp):
    assert ["door"] in [it["blockers"] for it in tasp("plan", "spot-erase", "--json")[1]["learned"]]
    code, result, _ = tasp("plan", "wipe", "--false", "(wet table)", "--json")
    assert (code, result["status"], result["fix"]) == (1, "impossible", ["(wet table)"])
    code, result, _ = tasp("plan", "wipe", "--true", "(clean table)", "--json")
    assert (code, result["status"], result["steps"]) == (0, "already_true", [])


def test_an_object_out_of_reach_is_named_with_its_step(tasp, tmp_path):
    folder = copy_of("wipe", tmp_path / "p", ("xyz: [0.15, -0.3, 0.02]", "xyz: [3, -0.3, 0.02]"))
    for command, status in (("plan", "not_found"), ("run", "no_plan")):
        code, result, _ = tasp(command, folder, "--json")
        assert (code, result["status"], result["steps"]) == (1, status, [])
        assert "(grasp sponge)" in result["explanation"] and "out of reach" in result["explanation"]


def test_planning_loads_no_simulator_and_no_window():
    program = """
import sys
from tasp_app.cli import main
assert main(["plan", "wipe"]) == 0
assert not {"PySide6", "mujoco", "mcap", "ompl", "trimesh", "onnxruntime", "drivers.thread"} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_solve_prints_one_action_a_line(tasp, tmp_path):
    domain, problem = find_project("wipe") / "domain.pddl", tmp_path / "problem.pddl"
    text = (domain.parent / "problem.pddl").read_text()
    problem.write_text(text.replace("(:init", "(:init (empty)"))
    assert tasp("solve", domain, problem)[:2] == (0, "(grasp sponge)\n(wipe sponge table)\n")
    problem.write_text(text.replace("(:init (wet table)", "(:init (empty)"))
    code, out, err = tasp("solve", domain, problem)
    assert (code, out) == (1, "") and "(wet table)" in err
    problem.write_text(text.replace("(:init (wet table)", "(:init (empty) (unknown (wet table))"))
    code, out, err = tasp("solve", domain, problem)
    assert (code, out) == (0, "(grasp sponge)\n(wipe sponge table)\n") and "It assumes (wet table)." in err


def test_a_new_project_checks_and_plans_and_nothing_is_overwritten(tasp, tmp_path):
    folder = tmp_path / "my task é"
    assert [tasp(*words)[0] for words in (("new", folder, "--from", "wipe"), ("check", folder), ("plan", folder))] == [
        0
    ] * 3
    code, _, err = tasp("new", folder, "--from", "clutter")
    assert code == 2 and "already exists" in err
    assert tasp("check", folder.parent / "none.urdf")[0] == 2
    assert tasp("check", find_project("wipe").parent.parent / "robots" / "iiwa7.urdf")[0] == 0


@pytest.mark.parametrize("command", ["check", "plan", "run", None])
@pytest.mark.parametrize(
    "change", [("frame: ?s\n", "frame: spong\n"), ("scene:", "scene: ["), ("bundled:iiwa7.urdf", "lost.urdf")]
)
def test_a_broken_project_gives_code_2_and_a_located_message(tasp, tmp_path, monkeypatch, command, change):
    for variable in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(variable, raising=False)
    code, _, err = tasp(*filter(None, [command]), copy_of("wipe", tmp_path / "p", change))
    assert code == 2 and err.split("project.yaml:")[1][0].isdigit()


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["plan", "wipes"], "wipe"),
        (["wipes"], "wipe"),
        (["plan", "wipe", "--true", "(wet"], "true:1"),
        (["plan", "wipe", "--unknown", "(damp table)"], "damp"),
        (["plan", "wipe", "--seed", "-1"], "seed"),
        (["plan", "wipe", "--seed", "x"], "seed"),
        (["plan", "wipe", "--jitter", "nan"], "jitter"),
        (["plan", "wipe", "--time-limit", "0"], "time limit"),
        (["plan", "wipe", "--motion-planner", "magic"], "rrt-connect"),
        (["run", "wipe", "--fault", "fail=wipe@2"], "from 0 to 1"),
        (["run", "wipe", "--driver", "spot", "--approve", "all"], "only for the simulator"),
        (["run", "wipe", "--driver", "ros2", "--fault", "flaky=0.1"], "only for the simulator"),
        (["run", "wipe", "--driver", "tractor"], "no driver 'tractor'"),
        (["run", "wipe", "--speed", "3"], "speed"),
        (["run", "wipe", "--record", "."], "cannot be written"),
        (["solve", "none.pddl", "none.pddl"], "none.pddl"),
        (["replay", "none.mcap", "--json"], "none.mcap"),
        (["replay", __file__, "--json"], "not a recording"),
    ],
)
def test_bad_input_gives_code_2_and_says_what_is_wrong(tasp, words, said):
    code, _, err = tasp(*words)
    assert code == 2 and said in err


def test_a_recording_is_not_written_over_another_kind_of_file(tasp, tmp_path):
    (notes := tmp_path / "notes.txt").write_text("mine")
    assert tasp("run", "wipe", "--approve", "all", "--record", notes)[0] == 2 and notes.read_text() == "mine"


def test_a_run_prints_one_object_even_if_a_labs_code_prints_and_its_recording_agrees(tmp_path):
    code = "import os\ndef wet(fact, state):\n    print('looking')\n    os.write(1, b'raw')\n    return True\n"
    folder, file = copy_of("wipe", tmp_path / "p", ("wet: driver", "wet: lab.py:wet"), lab=code), tmp_path / "r.mcap"
    words = ["run", folder, "--approve", "all", "--fault", "silent=wipe", "--record", file, "--json"]
    refused = shell(*words)
    assert refused.returncode == 2 and "--trust" in refused.stderr and "looking" not in refused.stderr

    done = shell(*words, "--trust")
    run, summary = json.loads(done.stdout), json.loads(shell("replay", file, "--json").stdout)
    assert (done.returncode, run["status"], run["goal_holds_in_sim"], run["replans"]) == (0, "goal_reached", True, 1)
    assert [step["outcome"] for step in run["steps"]] == [
        "succeeded",
        "failed",
        "succeeded",
    ] and "looking" in done.stderr
    assert summary["complete"] and summary["events"] > 100 and summary["steps"] == run["steps"]


@pytest.mark.parametrize(("typed", "code", "started"), [("", 1, 0), ("y\n\n", 1, 1), ("Y\nyes\n", 0, 2)])
def test_each_step_is_approved_in_the_terminal_and_no_operator_means_no_approval(typed, code, started):
    done = shell("run", "wipe", "--json", stdin=typed)
    assert (done.returncode, len(json.loads(done.stdout)["steps"])) == (code, started)
    assert "Step 1: (grasp sponge)" in done.stderr


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_ctrl_c_stops_the_robot_and_closes_the_recording(tmp_path, ending):
    words = [*TASP, "run", "wipe", "--approve", "all", "--speed", "0.01", "--record", tmp_path / "r.mcap", "--json"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        assert any("(grasp sponge): head" in line for line in process.stderr)
        process.send_signal(ending)
        out, err = process.communicate()
    assert (process.returncode, json.loads(out)["status"]) == (1, "halted") and "Stopped: " in err
    assert json.loads(shell("replay", tmp_path / "r.mcap", "--json").stdout)["complete"]


def test_the_window_is_opened_on_a_project_or_a_recording(tasp, monkeypatch):
    opened = []
    monkeypatch.setenv("QT_QPA_PLATFORM", "offscreen")
    for name in ("main", "replay"):
        monkeypatch.setattr(ui, name, lambda argument, name=name: opened.append((name, argument)) or 0)
    assert [tasp(*words)[0] for words in ([], ["wipe"], ["replay", "a.mcap"])] == [0, 0, 0]
    assert opened == [("main", None), ("main", "wipe"), ("replay", "a.mcap")]
