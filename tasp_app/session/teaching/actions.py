"""The PDDL action of a taught skill, from the spatial facts before and after its demonstrations."""

from collections.abc import Iterable, Mapping, Sequence

from planner.formats.pddl import parse_goal
from planner.model.diagnostics import bad
from planner.model.facts import Fact, Literal
from planner.model.pddl import And, Atom, Not, Parameter, atoms, objects_for
from planner.model.project import Project
from planner.model.skill import Skill
from planner.model.spatial import Near, On, Travelled
from planner.search.job import owner
from tasp_app.session.teaching.rehearsal import Rehearsal
from tasp_app.session.teaching.track import Track


def literals(texts: Iterable[str], project: Project, what: str) -> list[Literal]:
    """Each text is one or more of `(fact a b)` and `(not (fact a b))`."""
    found = []
    for text in filter(str.strip, [texts] if isinstance(texts, str) else texts):
        formula = parse_goal(text, project.domain, project.problem, what)
        for part in formula.parts if isinstance(formula, And) else (formula,):
            if not isinstance(part.part if isinstance(part, Not) else part, Atom):
                raise bad(
                    what, f"give facts, as (fact a b) or (not (fact a b)); write {part} into the domain afterwards"
                )
            found += [Literal(atom.bound({}), value) for atom, value in atoms(part)]
    return found


def observed(project: Project, shown: Sequence[Rehearsal], names: Sequence[str]) -> tuple[list[Literal], list[Literal]]:
    """The precondition and the effects on which all the demonstrations agree, among the facts about `names`."""
    befores = [project.spatial_facts(one.track.state) for one in shown]
    afters = [project.spatial_facts(one.after) for one in shown]
    track = shown[0].track

    def kind(fact: Fact) -> type:
        return type(project.spatial[fact.predicate])

    def about(facts: Iterable[Fact]) -> list[Fact]:
        """What is taken off a support brings that support into the action."""
        return sorted(fact for fact in facts if {*(fact.args[:1] if kind(fact) is On else fact.args)} <= {*names})

    always_before, always_after = frozenset.intersection(*befores), frozenset.intersection(*afters)
    gained = about(always_after - always_before)
    lost = about(frozenset().union(*befores) - frozenset().union(*afters))
    gained, lost = ([fact for fact in facts if kind(fact) is not Near] for facts in (gained, lost))
    needs = [
        Literal(fact)
        for fact in about(always_before)
        if not (kind(fact) is Travelled and fact.args == (track.moves,))  # A joint may be taken up half way.
        if not (kind(fact) is Near and fact.args != (owner(track.frame),))
        if not (kind(fact) is On and fact not in lost)
    ]
    needs += [Literal(fact, False) for fact in gained if kind(fact) is Travelled]
    return needs, [*map(Literal, gained), *(Literal(fact, False) for fact in lost)]


def new_parameters(project: Project, names: Iterable[str]) -> dict[str, Parameter]:
    """Each of the problem's objects stands for any of its type. A constant, or one that PDDL lacks, stays itself."""
    objects = project.problem.objects
    return {name: Parameter(f"?{name}", objects[name][:1]) for name in dict.fromkeys(names) if name in objects}


def check_types(project: Project, parameters: Mapping[str, Parameter], track: Track) -> None:
    """A skill must make sense for every object of its parameters' types."""
    moved = {track.tool, track.moves, *(name for point in track.points for name in (point.take, point.release))}
    for name, parameter in parameters.items():
        for other in objects_for(parameter, project.domain, project.problem) if name in moved else ():
            thing = project.scene.get(other)
            if thing is None or thing.fixed or (name == track.moves and thing.joint is None):
                why = f"the skill would apply to every {parameter.types[0]}, and {other} cannot move as {name} does"
                raise bad(project.problem.file, f"{why}; give {name} a type of its own")


def matched_parameters(project: Project, old: Skill, new: Skill, names: Iterable[str]) -> dict[str, Parameter]:
    """For an action that the domain has. An object goes to the parameter that had its role in the old skill, or else
    to the narrowest that can take it."""
    domain, problem, found = project.domain, project.problem, dict[str, Parameter]()
    free = sorted(domain.actions[old.name].parameters, key=lambda it: len(objects_for(it, domain, problem)))
    roles = ((old.arm, new.arm), (old.moves, new.moves), (old.tool, new.tool), (old.frame, new.frame))
    claims = [(owner(name), owner(term)) for term, name in roles if term and name] + [(name, "") for name in names]
    for name, wanted in claims:
        fitting = [it for it in free if wanted in ("", it.name) and name in objects_for(it, domain, problem)]
        if fitting and name not in found:
            found[name] = free.pop(free.index(fitting[0]))
    return found


def written(name: str, parameters: Mapping[str, Parameter], needs: Iterable[Literal], gives: Iterable[Literal]) -> str:
    def lifted(literals: Iterable[Literal]) -> And:
        parts = []
        for fact, value in dict(literals).items():
            atom = Atom(fact.predicate, tuple(parameters[arg].name if arg in parameters else arg for arg in fact.args))
            parts.append(atom if value else Not(atom))
        return And(tuple(parts))

    return (
        f"(:action {name}\n  :parameters ({' '.join(map(str, parameters.values()))})\n"
        f"  :precondition {lifted(needs)}\n  :effect {lifted(gives)})"
    )
