import json
import runpy
from pathlib import Path

import numpy as np

from tests.motion.worlds import densify

SCRIPT = Path(__file__).parents[2] / "benchmarks" / "motion.py"
LIMIT = '<limit lower="-1" upper="1" velocity="1" effort="1"/>'
GANTRY = f"""<robot name="gantry">
  <link name="base"/><link name="beam"/>
  <link name="head"><collision><geometry><sphere radius="0.1"/></geometry></collision></link>
  <joint name="x" type="prismatic"><parent link="base"/><child link="beam"/><axis xyz="1 0 0"/>{LIMIT}</joint>
  <joint name="y" type="prismatic"><parent link="beam"/><child link="head"/><axis xyz="0 1 0"/>{LIMIT}</joint>
</robot>"""


def test_the_benchmark_solves_a_folder_with_another_robot_and_joint_order(tmp_path):
    post = {"cylinder": {"radius": 0.3, "length": 1}, "xyz": [0.1, 0, 0], "rpy": [0, 0, 0]}
    problem = {"name": "around", "start": [0, -0.8], "goal": [0, 0.8], "obstacles": [post]}
    (tmp_path / "robot.urdf").write_text(GANTRY)
    (tmp_path / "problems.json").write_text(json.dumps({"joints": ["y", "x"], "problems": [problem]}))
    runpy.run_path(str(SCRIPT))["main"](tmp_path, tmp_path / "out.json")
    (result,) = json.loads((tmp_path / "out.json").read_text())
    path = np.array(result["path"])
    assert path[[0, -1]].tolist() == [problem["start"], problem["goal"]]
    assert np.linalg.norm(densify(path, 0.001) - (0, 0.1), axis=1).min() > 0.4
    assert np.linalg.norm(np.diff(path, axis=0), axis=1).sum() < 2.0
