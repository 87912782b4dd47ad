"""`tasp` in a process of its own."""

import subprocess
import sys

TASP = [sys.executable, "-m", "tasp_app"]


def shell(*words, stdin=""):
    return subprocess.run([*TASP, *map(str, words)], input=stdin, capture_output=True, text=True)
