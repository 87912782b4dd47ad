"""What it means for one skill to have worked."""

from planner.model.diagnostics import bad
from planner.model.facts import Action
from planner.model.pddl import Formula, conjunction
from planner.model.project import Project
from planner.symbolic import Logic
from tasp_app.session.belief import Belief


def aim_of(action: Action, project: Project, logic: Logic, belief: Belief) -> Formula:
    """The goal of trying an action: its likeliest effects."""
    effects = logic.outcomes(action, belief.true)[0].effects
    aims = [it for it in effects if project.checkable(it) and (it.value or (it.fact, True) not in effects)]
    if not aims:
        raise bad(action.skill, f"{action} has no effect, so nothing would show whether it worked")
    return conjunction(aims)
