"""The arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

ProjectName = Annotated[str, Argument(metavar="PROJECT", help="A project's folder, or a bundled project's name.")]
ActionText = Annotated[
    str, Argument(metavar="SKILL", help="A skill's name, or with its arguments, as '(pick cup table)'.")
]
Record = Annotated[Path | None, Option(metavar="FILE", help="By default, in your data folder.")]
AsJson = Annotated[bool, Option("--json", help="Print one JSON object, and nothing else, on standard output.")]
Trust = Annotated[bool, Option("--trust", help="Let this folder's own code and commands run, now and from now on.")]
Seed = Annotated[int, Option(metavar="N", help="Fixes the plan, the jitter and the simulator's chances.")]
TimeLimit = Annotated[float, Option(metavar="S", help="Seconds after which a search is cut short.")]
Jitter = Annotated[float, Option(metavar="METRES", help="Move each movable object by up to this, by the seed.")]
Goal = Annotated[str | None, Option(metavar="PDDL", help="A goal in place of the project's.")]
TrueFacts = Annotated[list[str] | None, Option("--true", metavar="'(FACT)'", help="Believe this. Repeatable.")]
FalseFacts = Annotated[list[str] | None, Option("--false", metavar="'(FACT)'", help="Believe this false. Repeatable.")]
UnknownFacts = Annotated[list[str] | None, Option("--unknown", metavar="'(FACT)'", help="Leave this open. Repeatable.")]
DriverName = Annotated[str, Option(metavar="sim|ros2|spot", help="Or a lab's own, by name or as file.py:Class.")]
DriverSettings = Annotated[list[str] | None, Option(metavar="KEY=VALUE", help="For the driver. Repeatable.")]
Speed = Annotated[float | None, Option(metavar="FRACTION", help="By default 1, or 0.1 on a real robot.")]
Faults = Annotated[
    list[str] | None,
    Option(
        "--fault",
        metavar="FAULT",
        help="For the simulator, repeatable: 'false=(FACT)', 'true=(FACT)', fail=SKILL@0.5, silent=SKILL, "
        "move=OBJECT@0.05, link=SKILL@0.5 or flaky=0.2.",
    ),
]
