import sys
from dataclasses import replace

import pytest

from drivers import registry
from drivers.loading import load
from drivers.sim import SimDriver
from planner.model.diagnostics import InputError
from tests.drivers.bench import rig

OWN = """
from drivers.interface import Driver
from drivers.sim import SimDriver
class Own(SimDriver): pass
class Half(Driver): pass
"""


@pytest.fixture(autouse=True)
def own_path(monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))


@pytest.fixture
def project(tmp_path):
    (tmp_path / "own.py").write_text(OWN)
    return replace(rig(), folder=tmp_path, drivers={"sim": {"seed": 1}, "bench": {"source": "own.py:Own", "seed": 3}})


def test_the_callers_settings_go_on_top_of_the_projects(project):
    assert type(registry.create("sim", project)) is SimDriver
    assert registry.create("sim", project, {"seed": 2}).settings == {"seed": 2}


@pytest.mark.parametrize("name", ["own.py:Own", "bench"])
def test_a_projects_own_driver_needs_trust(project, name):
    with pytest.raises(InputError, match="trusted"):
        registry.create(name, project)
    assert type(registry.create(name, project, trusted=True)).__name__ == "Own"


def test_an_installed_driver_is_found_by_its_entry_point(project, tmp_path):
    (info := tmp_path / "lab-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Name: lab\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[tasp.drivers]\nlab-arm = drivers.sim:SimDriver\n")
    sys.path.append(str(tmp_path))
    assert registry.names(project) == ("sim", "ros2", "spot", "lab-arm", "bench")
    assert type(registry.create("lab-arm", project)) is SimDriver


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("spott", "give sim, ros2, spot"),
        ("own.py:Owm", "it defines: Own, Half"),
        ("own.py:Half", "must also define capabilities, close, connect"),
        ("missing.py:Own", "No such file"),
    ],
)
def test_a_wrong_name_says_what_would_work(project, name, words):
    with pytest.raises(InputError, match=words):
        registry.create(name, project, trusted=True)


@pytest.mark.parametrize(("name", "words"), [("ros2", "source your ROS"), ("spot", "pip install bosdyn-client")])
def test_a_missing_library_gives_one_sentence(project, monkeypatch, name, words):
    monkeypatch.setitem(registry.BUNDLED, name, registry.BUNDLED[name]._replace(library="not_installed"))
    with pytest.raises(InputError) as error:
        registry.create(name, project)
    assert words in str(error.value) and str(error.value).count(".") == 1


@pytest.mark.parametrize("second", ["y = 1 / 0", "def (:"])
def test_an_error_in_a_labs_file_has_its_line_and_an_edit_takes_effect(tmp_path, second):
    (file := tmp_path / "lab.py").write_text(f"x = 1\n{second}\n")
    with pytest.raises(InputError, match=r"lab\.py:2: could not load"):
        load("lab.py:x", tmp_path, trusted=True)
    file.write_text("x = 2\n")
    assert load("lab.py:x", tmp_path, trusted=True) == 2
