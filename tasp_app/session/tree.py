"""A search, as its events have shown it so far. Its lists only grow, so a view can add what is new."""

from collections import Counter
from dataclasses import dataclass, field

from planner.model.facts import Action
from planner.model.plan import Learned, PlanResult
from planner.model.trace import Attempted, Backjumped, Covered, NodeClosed, NodeOpened, NodeOutcome, SearchEvent


@dataclass(eq=False)
class TreeStep:
    """The attempts at one step of one node's symbolic plan."""

    action: Action
    attempts: list[Attempted] = field(default_factory=list)
    successes: int = 0
    samples: int = 0
    seconds: float = 0.0

    @property
    def failures(self) -> int:
        return len(self.attempts) - self.successes

    def causes(self) -> Counter[str]:
        """How many samples were rejected for each cause."""
        return sum((attempt.samples.causes() for attempt in self.attempts), Counter())


@dataclass(eq=False)
class TreeNode:
    id: int
    parent: int | None
    learned: tuple[Learned, ...]
    steps: list[TreeStep]
    children: list[int] = field(default_factory=list)
    backjumps: list[Backjumped] = field(default_factory=list)
    outcome: NodeOutcome | None = None
    """None while it is being refined."""
    explanation: str = ""


@dataclass(eq=False)
class SearchTree:
    seed: int = 0
    effort: int = 1
    nodes: dict[int, TreeNode] = field(default_factory=dict)
    attempts: list[Attempted] = field(default_factory=list)
    covered: list[Covered] = field(default_factory=list)
    samples: int = 0
    paused: str = ""
    """Why it is paused, if it is."""
    result: PlanResult | None = None
    """None while it runs."""

    def add(self, event: SearchEvent) -> None:
        match event:
            case NodeOpened(node, parent, learned, actions):
                self.nodes[node] = TreeNode(node, parent, learned, [TreeStep(action) for action in actions])
                if parent is not None:
                    self.nodes[parent].children.append(node)
            case Attempted():
                self.nodes[event.node].outcome = None
                step, count = self.nodes[event.node].steps[event.step], len(event.samples.verdicts)
                step.attempts.append(event)
                step.successes += event.succeeded
                step.samples += count
                step.seconds += event.seconds
                self.attempts.append(event)
                self.samples += count
            case Backjumped():
                self.nodes[event.node].backjumps.append(event)
            case NodeClosed(node, outcome, explanation):
                self.nodes[node].outcome, self.nodes[node].explanation = outcome, explanation
            case Covered():
                self.covered.append(event)
