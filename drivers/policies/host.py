"""Serves a lab's function as an external policy: `python -m drivers.policies.host file.py:function`.

The function is called as `function(observation, start)`. `start` is the protocol's first line, and is the same
dictionary at every call, so the function may keep its own notes in it.
"""

import json
import os
import sys
import traceback
from pathlib import Path

from drivers.loading import load


def main(source: str) -> None:
    with os.fdopen(os.dup(1), "w") as answers:
        os.dup2(2, 1)  # whatever the lab's code prints must stay out of the protocol
        start = json.loads(sys.stdin.readline())
        function = load(source, Path.cwd(), trusted=True)
        print(json.dumps({"ready": True}), file=answers, flush=True)
        for line in sys.stdin:
            try:
                answer = function(json.loads(line), start)
            except Exception as error:  # the last line is all that the operator sees, so it names the place
                traceback.print_exc()
                frames = traceback.extract_tb(error.__traceback__)[1:2]
                place = "".join(f"{Path(frame.filename).name}:{frame.lineno}: " for frame in frames)
                sys.exit(f"{place}{type(error).__name__}: {' '.join(str(error).split())}")
            print(json.dumps(answer, default=lambda array: array.tolist()), file=answers, flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
