import json
import runpy
from pathlib import Path

import numpy as np

from tests.motion.worlds import GANTRY, densify

SCRIPT = Path(__file__).parents[2] / "benchmarks" / "motion.py"


def test_the_benchmark_solves_a_folder_with_another_robot_and_joint_order(tmp_path):
    post = {"cylinder": {"radius": 0.35, "length": 1}, "xyz": [0.1, 0, 0], "rpy": [0, 0, 0]}
    problem = {"name": "around", "start": [0, -0.8], "goal": [0, 0.8], "obstacles": [post]}
    (tmp_path / "robot.urdf").write_text(GANTRY)
    (tmp_path / "problems.json").write_text(json.dumps({"joints": ["y", "x"], "problems": [problem]}))
    runpy.run_path(str(SCRIPT))["main"](tmp_path, tmp_path / "out.json")
    (result,) = json.loads((tmp_path / "out.json").read_text())
    path = np.array(result["path"])
    assert path[[0, -1]].tolist() == [problem["start"], problem["goal"]]
    assert np.linalg.norm(densify(path, 0.001) - (0, 0.1), axis=1).min() > 0.4
    assert np.linalg.norm(np.diff(path, axis=0), axis=1).sum() < 2.0
