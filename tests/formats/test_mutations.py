"""However a file is damaged, the result is a usable model or a message with a place."""

import random
import re
from pathlib import Path

import numpy as np
import pytest

from planner.formats.project import bundled_projects, copy_project, load_project
from planner.model.diagnostics import InputError
from tests.formats.samples import FILES, LISTED_PATH, write_project

TOKEN = re.compile(r"[\w.?/-]+|\s+|.")
ODD = [
    *[
        "",
        "0",
        "-1",
        "1e999",
        "1e300",
        "1e-320",
        "nan",
        "null",
        "~",
        "true",
        "é",
        "\0",
        "\t",
        "\n",
        "a" * 300,
        "..",
        "/",
    ],
    *[
        "[]",
        "{}",
        "[[]]",
        "[~]",
        "{a: 1}",
        "*a",
        "&a ",
        "<<",
        "? ",
        "- ",
        "!!",
        "|",
        "---\n",
        "%",
        '""',
        '" "',
        "#",
        ":",
    ],
    *["?", "?x", "?i/", "/rim", "world", "world/x", "hand", "base", "(", ")", "()", "(and)", "<", "&", "<a/>", "${x}"],
]


def mutated(text, rng):
    for _ in range(rng.choice([1, 1, 1, 2, 4])):
        pieces = text.splitlines(keepends=True) if rng.random() < 0.25 else TOKEN.findall(text)
        words = [i for i, piece in enumerate(pieces) if re.search(r"\w", piece)]
        if not words:
            break
        index = rng.choice(words) if rng.random() < 0.8 else rng.randrange(len(pieces))
        other = pieces[rng.choice(words)]
        pieces[index] = rng.choice([other, other, rng.choice(ODD), rng.choice(ODD), "", pieces[index] + other])
        text = "".join(pieces[: index if rng.random() < 0.02 else None])
    return text


def outcome(folder):
    try:
        project = load_project(folder)
    except InputError as error:
        assert any(not found.warning for found in error.diagnostics)
        for found in error.diagnostics:
            assert found.message and 0 <= found.line <= len(Path(found.file).read_bytes().splitlines()) + 1
        return "refused"
    state = project.state
    project.spatial_facts(state)
    assert np.isfinite(project.robot.link_poses(state.q)).all()
    assert all(
        joint.lower <= value <= joint.upper for joint, value in zip(project.robot.variables, state.q, strict=True)
    )
    assert all(np.isfinite(state.pose(name)).all() for name in (*project.scene, *project.robot.arms))
    return "loaded"


def survey(file, seed, count):
    original, outcomes = file.read_text(encoding="utf-8"), set()
    for attempt in range(count):
        file.write_text(mutated(original, random.Random(f"{seed} {attempt}")), encoding="utf-8")
        outcomes.add(outcome(file.parent))
    file.write_text(original, encoding="utf-8")
    return outcomes


@pytest.mark.parametrize("name", FILES)
def test_mutations_of_the_sample(tmp_path, name):
    assert survey(write_project(tmp_path) / name, name, 120) == {"loaded", "refused"}


def test_mutations_of_a_table(tmp_path):
    file = write_project(tmp_path, (LISTED_PATH, "    path: wipe.csv\n")) / "wipe.csv"
    file.write_text("time,x,y,z,qx,qy,qz,qw,take\n0,0,0,0.1,0,0,0,1,\n1,0.2,0,0.1,0,0,0,1,?i\n")
    assert survey(file, "table", 80) == {"loaded", "refused"}


@pytest.mark.parametrize("name", bundled_projects())
def test_mutations_of_the_examples(tmp_path, name):
    assert "refused" in survey(copy_project(name, tmp_path / "copy") / "project.yaml", name, 20)
