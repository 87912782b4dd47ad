"""Where the user's own settings and data are kept."""

import re
from pathlib import Path

import platformdirs

NAME = "tasp-console"


def settings() -> Path:
    return platformdirs.user_config_path(NAME)


def recordings() -> Path:
    return platformdirs.user_data_path(NAME) / "recordings"


def trials() -> Path:
    return platformdirs.user_data_path(NAME) / "trials"


def slug(project_name: str) -> str:
    """Fit to be part of a file's name."""
    return re.sub(r"[^\w-]+", "-", project_name)[:40]
