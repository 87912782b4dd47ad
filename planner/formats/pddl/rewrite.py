"""Changes PDDL files in place, so that their comments and their layout survive."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence

from planner.formats.pddl.problem import PROBLEM_SECTIONS
from planner.formats.pddl.syntax import Group, Node, Source, Word
from planner.formats.pddl.vocabulary import typed_list
from planner.formats.splicing import Splicer
from planner.model.facts import Fact
from planner.model.pddl import ROOT_TYPE, Formula, Parameter


def rewrite_problem(
    text: str,
    facts: Iterable[Fact] | None = None,
    goal: Formula | None = None,
    objects: Mapping[str, str | Sequence[str]] | None = None,
    constants: Collection[str] = (),
    unknown: Collection[Fact] = (),
) -> str:
    """The problem with these true and `unknown` initial facts, this goal, and these objects with their types.

    None leaves that part alone. Whatever does not change keeps its spelling and place, and every comment is kept.
    So are the domain's `constants`, where the problem declares them again.
    """
    source = Source("problem.pddl")
    _, whole = source.definition(text, "problem")
    sections = source.sections(whole, PROBLEM_SECTIONS)
    source.finish()
    editor = _Editor(text)
    wanted = {":objects": bool(objects), ":init": facts is not None, ":goal": goal is not None}
    for index, keyword in enumerate(wanted):
        if wanted[keyword] and not sections[keyword]:
            before = [node for key in (":domain", ":requirements", *list(wanted)[:index]) for node in sections[key]]
            end = max(node.end for node in (whole.items[1], *before))
            text = f"{text[:end]}{editor.newline}  ({keyword}){text[end:]}"
            return rewrite_problem(text, facts, goal, objects, constants, unknown)
    if objects is not None and sections[":objects"]:
        editor.set_objects(source, sections[":objects"][0], objects, constants)
    if facts is not None:
        editor.set_facts(sections[":init"][0], facts, unknown)
    if goal is not None and [str(node) for node in sections[":goal"][0].rest] != [str(goal)]:
        editor.set_goal(sections[":goal"][0], goal)
    return editor.result()


def with_action(domain: str, action: str) -> str:
    """A domain's text, with this `(:action ...)` at its end."""
    splicer, end = Splicer(domain), Source("domain.pddl").definition(domain, "domain")[1].end - 1
    lines = ["", "", *(f"  {line}" for line in action.strip().splitlines())]
    if domain[:end].endswith("\n"):  # The last bracket has a line to itself.
        lines = [*lines[1:], ""]
    lines += [""] * (";" in lines[-1])
    splicer.replace(end, end, splicer.newline.join(lines))
    return splicer.result()


class _Editor(Splicer):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._dropped: set[str] = set()

    def set_objects(
        self, source: Source, section: Group, objects: Mapping[str, str | Sequence[str]], constants: Collection[str]
    ) -> None:
        wanted = {name: (types,) if isinstance(types, str) else tuple(types) for name, types in objects.items()}
        declared = typed_list(source, section.rest)
        wanted |= {name.text: types for name, types, _ in declared if name.text in constants}
        kept = {name.text for name, types, _ in declared if wanted.get(name.text) == types}
        self._dropped = {name.text for name, _, _ in declared} - set(wanted)
        used = {place.start for name, _, place in declared if name.text in kept}
        for node, following in zip(section.rest, [*section.rest[1:], section], strict=False):
            if node.start not in used and not (following.start in used if str(node) == "-" else str(node) in kept):
                self._remove(node)
        lines = [str(Parameter(name, types)) for name, types in wanted.items() if name not in kept]
        if untyped := [name for name, _, place in declared if place is name and name.text in kept]:
            if all(wanted[name] == (ROOT_TYPE,) for name in wanted if name not in kept):
                lines = [name for name in wanted if name not in kept]
            else:  # A type that is added below would claim these names too.
                self.replace(untyped[-1].end, untyped[-1].end, f" - {ROOT_TYPE}")
        self._append(section, lines)

    def set_facts(self, section: Group, true: Iterable[Fact], unknown: Collection[Fact]) -> None:
        wanted = {*map(str, true), *(f"(unknown {fact})" for fact in unknown)}
        not_false = wanted | set(map(str, unknown))
        for node in section.rest:
            match node:
                case Group([Word("=" | "not"), Group() as term, *_]):
                    stale = str(term) in not_false or any(str(arg) in self._dropped for arg in term.rest)
                case _:
                    stale = str(node) not in wanted
            if stale:
                self._remove(node)
        self._append(section, sorted(wanted - set(map(str, section.rest))))

    def set_goal(self, section: Group, goal: Formula) -> None:
        start, end = section.items[0].end, section.end - 1
        self.replace(start, end, f"{self._comments(start, end) or ' '}{goal}")

    def _comments(self, start: int, end: int) -> str:
        comments = re.findall(r";[^\r\n]*", self.text[start:end])
        return "".join(f" {comment}{self.newline}    " for comment in comments)

    def _remove(self, node: Node) -> None:
        """Takes the blanks before the node with it, and its line if nothing else is on that."""
        start = node.start
        while self.text[start - 1] in " \t":
            start -= 1
        if self.text[start - 1] == "\n":
            alone = self.text.startswith(("\n", "\r\n"), node.end)
            start = start - 1 - (self.text[start - 2] == "\r") if alone else node.start
        self.replace(start, node.end, self._comments(node.start, node.end))

    def _append(self, section: Group, lines: Sequence[str]) -> None:
        inside = self.text[: section.end - 1]
        end = max(len(inside.rstrip()), section.items[-1].end)
        self.replace(end, end, "".join(f"{self.newline}    {line}" for line in lines))
