"""Every command that the manual shows is run, page by page, in a folder of its own."""

import os
import re
import shlex
import shutil
import signal
import subprocess
import sys

import pytest

from tasp_app import bundled_projects
from tasp_app.cli.commands import app
from tests.tutorial.page import PAGES, ROOT, commands

ELSEWHERE = {"tutorial.md": "tests/tutorial follows it word for word", "teaching.md": "tests/teaching runs it"}
NOT_HERE = re.compile(r"^(make|source|pip|python3 -m venv)\b|--driver (ros2|spot)")
"""`make` is tested below, installing in tests/tutorial, and each driver's commands in its own suite."""
WINDOW_SECONDS = 8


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
        if NOT_HERE.search(line):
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


@pytest.mark.parametrize("display", [True, False])
def test_make_run_opens_the_console_or_runs_in_the_terminal(tmp_path, display):
    """With this environment standing for the one that it would install."""
    (program := tmp_path / "tasp").write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -m tasp_app "$@"\n')
    program.chmod(0o755)
    screens = () if display else ("DISPLAY", "WAYLAND_DISPLAY")
    environment = {name: value for name, value in os.environ.items() if name not in screens}
    command = ["make", "run", "--old-file=install", f"BIN={tmp_path}"]
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True, "process_group": 0}
    with subprocess.Popen(command, cwd=ROOT, env=environment, stdin=subprocess.DEVNULL, **options) as process:
        if display:
            with pytest.raises(subprocess.TimeoutExpired):
                process.wait(WINDOW_SECONDS)
            os.killpg(process.pid, signal.SIGTERM)
        output = process.communicate()[0]
    assert "Traceback" not in output and (display or "Goal reached" in output), output


def test_every_make_command_has_its_target():
    """Running them would run this suite again, and the benchmarks."""
    lines = {line for page in PAGES for line in commands(page) if line.startswith("make ")}
    assert len(lines) >= 4
    for line in lines:
        subprocess.run([*shlex.split(line, comments=True), "--dry-run"], cwd=ROOT, check=True, capture_output=True)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_lists_every_page_and_example():
    text = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in text] == []
    assert [name for name in bundled_projects() if f"`{name}`" not in text] == []
