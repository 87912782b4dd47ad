"""Follows a page of the manual: writes the files that it shows, runs its commands, and compares what they print."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FILE = re.compile(r"(Create|Add to the end of|Add before the last bracket of) `(.+)`:")


def commands(page):
    blocks = re.findall(r"^```sh\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)
    lines = "".join(blocks).replace("\\\n", " ").splitlines()
    return [line for line in lines if line.strip() and not line.startswith("#")]


def for_driver(name, settings):
    """The manual's commands for a driver, each with these settings added."""
    added = " ".join(shlex.quote(f"--setting={key}={json.dumps(value)}") for key, value in settings.items())
    found = (re.search(rf"tasp [^#;]*--driver {name}[^#]*", line) for page in PAGES for line in commands(page))
    return [f"{match[0].strip()} {added}" for match in found if match]


def shell(line, folder, typed=""):
    """In the shell of someone who has installed this checkout."""
    python = shlex.quote(sys.executable)
    script = f'python() {{ {python} "$@"; }}; tasp() {{ python -m tasp_app "$@"; }}; {line}'
    environment = os.environ | {"CHECKOUT": str(ROOT), "PYTHONPATH": str(ROOT)}
    command = ["bash", "-c", script]
    return subprocess.run(
        command, cwd=folder, env=environment, input=typed, capture_output=True, text=True, timeout=600
    )


def follow(page, folder):
    """Every block must be a file, commands or their output, so that none can go untested."""
    text, printed = page.read_text(), ""
    blocks = _blocks(text)
    assert len(blocks) * 2 == text.count("```")
    for before, language, body in blocks:
        if language == "sh":
            printed = "".join(_run(line, folder) for line in body.splitlines())
        elif language == "text":
            pattern = ".*".join("[^\n]*".join(map(re.escape, line.split("..."))) for line in body.splitlines())
            assert re.search(pattern, printed, re.DOTALL), f"The page says:\n{body}\nbut this was printed:\n{printed}"
        else:
            verb, name = FILE.fullmatch(before).groups()
            _write(verb, folder / name, body)


def first_project(folder):
    """The tutorial's project as it is before anything is taught."""
    shutil.copytree(ROOT / "docs" / "tutorial", folder / "lab")
    text = (ROOT / "docs" / "tutorial.md").read_text()
    for before, _, body in _blocks(text):
        if (named := FILE.fullmatch(before)) and named[1] == "Create":
            (folder / named[2]).write_text(body)
    return folder / "lab"


def _blocks(text):
    """Each with the line that introduces it, and its language."""
    found = re.finditer(r"^```(\w+)\n(.*?)^```$", text, re.DOTALL | re.MULTILINE)
    return [(text[: block.start()].splitlines()[-2], *block.groups()) for block in found]


def _run(line, folder):
    done = shell(line, folder)
    expected = re.search(r"# exits with (\d)|$", line)[1] or 0
    assert done.returncode == int(expected), f"$ {line}\n{done.stdout}{done.stderr}"
    assert "warning:" not in done.stderr and "Traceback" not in done.stderr, f"$ {line}\n{done.stderr}"
    return done.stdout


def _write(verb, file, body):
    if verb == "Create":
        file.write_text(body)
    elif verb == "Add to the end of":
        file.write_text(file.read_text() + body)
    else:
        before, bracket, after = file.read_text().rpartition(")")
        file.write_text(before + body + bracket + after)
