"""Every command that the manual shows is run, page by page, in a folder of its own."""

import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tasp_app import bundled_projects
from tasp_app.cli.commands import app

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
ELSEWHERE = {"tutorial.md": "tests/tutorial follows it word for word", "teaching.md": "tests/teaching runs it"}
NOT_RUN = re.compile(r"^(make|source|pip|python3 -m venv)\b|--driver (ros2|spot)|--scheduler")
"""Installing, this suite itself, and whatever needs a lab's robot or cluster. The drivers' own suites cover those."""
WINDOW_SECONDS = 8


def commands(page):
    blocks = re.findall(r"^```sh\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)
    lines = "".join(blocks).replace("\\\n", " ").splitlines()
    return [line for line in lines if line.strip() and not line.startswith("#")]


def opens_window(words):
    names = {command.name or command.callback.__name__.strip("_") for command in app.registered_commands}
    return words[0] == "tasp" and (
        len(words) == 1 or words[1] not in names or (words[1] == "replay" and "--json" not in words)
    )


@pytest.mark.parametrize("page", [p for p in PAGES if commands(p) and p.name not in ELSEWHERE], ids=lambda p: p.name)
def test_commands_run_as_shown(page, tmp_path):
    shutil.copy(ROOT / "resources/robots/iiwa7.urdf", tmp_path / "my-arm.urdf")
    (tmp_path / "docs/images").mkdir(parents=True)
    (tmp_path / "benchmarks").symlink_to(ROOT / "benchmarks")
    programs = {"tasp": [sys.executable, "-m", "tasp_app"], "python": [sys.executable]}
    environment = {**os.environ, "PYTHONPATH": str(ROOT)}
    for line in commands(page):
        if NOT_RUN.search(line):
            continue
        line = re.sub(r"(-n|--runs) \d{3,}", r"\1 2", line)  # The long batches are cut short.
        words = shlex.split(line.replace("~/tasp/bin/", ""), comments=True)
        with subprocess.Popen(
            [*programs[words[0]], *words[1:]],
            cwd=tmp_path,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        ) as process:
            if opens_window(words):
                with pytest.raises(subprocess.TimeoutExpired):
                    process.wait(WINDOW_SECONDS)
                process.send_signal(signal.SIGTERM)
            output = process.communicate()[0]
        assert "Traceback" not in output, f"{line}\n{output}"
        assert opens_window(words) or process.returncode == int("exits with 1" in line), f"{line}\n{output}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_lists_every_page_and_example():
    text = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in text] == []
    assert [name for name in bundled_projects() if f"`{name}`" not in text] == []
