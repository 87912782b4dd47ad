"""The pairs of links that an SRDF says never need checking."""

from collections.abc import Collection

from planner.formats.elements import Element
from planner.formats.report import Report, quoted


def ignored_pairs(srdf: Element, links: Collection[str], report: Report) -> frozenset[frozenset[str]] | None:
    """None if the file says nothing of collisions, so that the pairs are worked out."""
    missing = set[str]()

    def named(tag: str, *keys: str) -> list[frozenset[str]]:
        found = []
        for element in srdf.all(tag):
            with report.gathering():
                names = frozenset(map(element.text, keys))
                for name in sorted(names.difference(links, missing)):
                    missing.add(name)
                    report.warn(element.file, element.line, f"the URDF has no link {quoted(name)}, so it is skipped")
                if len(names) == len(keys) and names.isdisjoint(missing):
                    found.append(names)
        return found

    everywhere = {link | {other} for link in named("disable_default_collisions", "link") for other in links}
    pairs = everywhere - set(named("enable_collisions", "link1", "link2"))
    pairs.update(named("disable_collisions", "link1", "link2"))
    return frozenset(pair for pair in pairs if len(pair) == 2) or None
