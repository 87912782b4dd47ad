"""Serves a lab's function as an external policy: `python -m drivers.policies.host file.py:function`.

The function is called as `function(observation, start)`. `start` is the protocol's first line, and is the same
dictionary at every call, so the function may keep its own notes in it.
"""

import json
import os
import sys
from pathlib import Path

from drivers.loading import load


def main(source: str) -> None:
    with os.fdopen(os.dup(1), "w") as answers:
        os.dup2(2, 1)  # whatever the lab's code prints must stay out of the protocol
        start = json.loads(sys.stdin.readline())
        function = load(source, Path.cwd(), trusted=True)
        print(json.dumps({"ready": True}), file=answers, flush=True)
        for line in sys.stdin:
            answer = function(json.loads(line), start)
            print(json.dumps(answer, default=lambda array: array.tolist()), file=answers, flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
