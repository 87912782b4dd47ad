"""The `tasp` command. Each command imports only what it needs, so that the quick ones start quickly."""

import sys
from collections.abc import Sequence


def main(arguments: Sequence[str] | None = None) -> int:
    """Gives the exit code: 0 done, 1 no plan or goal not reached, 2 bad input."""
    from tasp_app.cli.commands import COMMANDS, app

    words = list(sys.argv[1:] if arguments is None else arguments)
    if not words or (words[0] not in COMMANDS and not words[0].startswith("-")):
        words.insert(0, "console")
    try:
        app(words, prog_name="tasp")
    except SystemExit as ended:
        return int(ended.code or 0)
    return 0
