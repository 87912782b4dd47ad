"""Where the user's own settings and data are kept."""

import re
import time
from pathlib import Path

import platformdirs

NAME = "tasp-console"


def settings() -> Path:
    return platformdirs.user_config_path(NAME)


def recordings() -> Path:
    return platformdirs.user_data_path(NAME) / "recordings"


def trials() -> Path:
    return platformdirs.user_data_path(NAME) / "trials"


def unsaved() -> Path:
    return platformdirs.user_data_path(NAME) / "unsaved"


def stamp() -> str:
    """For a name that sorts by time, and that nothing else has."""
    return f"{time.strftime('%Y%m%d-%H%M%S')}-{time.time_ns() % 10**9:09}"


def slug(project_name: str) -> str:
    """Fit to be part of a file's name."""
    return re.sub(r"[^\w-]+", "-", project_name)[:40]
