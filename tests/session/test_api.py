"""The public names."""

import ast
import re
import subprocess
import sys
from pathlib import Path

import pytest

import tasp_app


def test_every_public_name_loads_from_where_type_checkers_are_told():
    imports = [it for it in ast.walk(ast.parse(Path(tasp_app.__file__).read_text())) if isinstance(it, ast.ImportFrom)]
    declared = {alias.name: it.module for it in imports for alias in it.names if it.module != "typing"}
    assert declared.keys() == set(tasp_app.__all__)
    for name, module in declared.items():
        assert getattr(tasp_app, name) is getattr(sys.modules[module], name)
    with pytest.raises(AttributeError):
        _ = tasp_app.nothing


def test_importing_is_cheap_and_nothing_public_needs_qt():
    program = """
import sys, tasp_app
assert "numpy" not in sys.modules
from tasp_app import *
assert not {"PySide6", "vispy", "mujoco", "ompl", "onnxruntime", "trimesh"} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_a_belief_is_edited_planned_from_and_listened_to():
    project, heard = tasp_app.load("wipe"), []
    result = tasp_app.plan(project, tasp_app.believe(project, unknown=["(wet table)"]), listen=heard.append)
    assert list(map(str, result.plan.steps[1].to_confirm)) == ["(wet table)"]
    assert isinstance(heard[0], tasp_app.NodeOpened)
    with pytest.raises(tasp_app.InputError, match="already been given"):
        tasp_app.believe(project, true="(wet table)", false="(WET table)")


def test_the_manuals_examples_run(tmp_path, monkeypatch):
    page = (Path(tasp_app.__file__).parent.parent / "docs" / "python-api.md").read_text()
    examples = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    monkeypatch.chdir(tmp_path)
    for example in examples:
        exec(example, {})
    assert len(examples) >= 4 and tasp_app.Replay("wipe.mcap").complete
