"""`tasp plan`, and the start that the other commands share with it."""

from planner.model.project import Project
from planner.model.request import check_search
from tasp_app.cli.output import DONE, NOT_DONE, Result, progress, say
from tasp_app.session import direct, kernels
from tasp_app.session.belief import Belief
from tasp_app.session.export import plan_json
from tasp_app.session.tree import SearchTree


def load(name: str, trust: bool) -> Project:
    with progress(lambda: "Reading the project"):
        project = direct.load(name, trust=trust)
    for warning in project.warnings:
        say(str(warning))
    return project


def start(
    name: str, trust: bool, jitter: float, seed: int, goal: str | None = None, **facts: list[str] | None
) -> tuple[Project, Belief]:
    project, given = load(name, trust), {value: texts or () for value, texts in facts.items()}
    return project, direct.believe(project, **given, goal=goal, jitter=jitter, seed=seed)


def warm_up(project: Project) -> None:
    with progress(lambda: "Preparing the planner"):
        kernels.warm_up(lambda: say(kernels.COMPILING), chance=project.domain.has_chance)


def searching(tree: SearchTree) -> str:
    if not tree.nodes:
        return "Preparing the search"
    return f"Searching: {len(tree.nodes)} nodes, {len(tree.attempts)} attempts, {tree.samples} samples"


def plan(project: Project, belief: Belief, seed: int, time_limit: float, motion_planner: str | None) -> Result:
    check_search(seed, time_limit, motion_planner)
    warm_up(project)
    tree = SearchTree()
    with progress(lambda: searching(tree)):
        result = direct.plan(
            project, belief, seed=seed, time_limit=time_limit, motion_planner=motion_planner, listen=tree.add
        )
    lines = [f"Learned: {learned}" for learned in result.learned]
    for number, step in enumerate(result.plan.steps if result.plan else (), 1):
        confirm = f"  to confirm: {', '.join(map(str, step.to_confirm))}" if step.to_confirm else ""
        lines.append(f"{number:3}  {step.action}  {step.duration():.1f} s{confirm}")
    lines.append(f"{result.explanation} Planning took {result.seconds:.2f} s.")
    return Result(NOT_DONE if result.plan is None else DONE, plan_json(result), lines)
