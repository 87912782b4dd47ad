"""Warns of slips in a URDF that would change the robot without a word, since what is unknown in it is skipped."""

from planner.formats.elements import Element
from planner.formats.report import Report, choices, likely_meant, quoted

_CHILDREN = {
    "robot": ("link", "joint", "material"),
    "link": ("collision", "visual", "inertial"),
    "collision": ("origin", "geometry"),
    "visual": ("origin", "geometry", "material"),
    "inertial": ("origin", "mass", "inertia"),
    "joint": ("origin", "parent", "child", "axis", "limit", "mimic"),
}
_ATTRIBUTES = {
    "origin": ("xyz", "rpy"),
    "axis": ("xyz",),
    "limit": ("lower", "upper", "velocity", "acceleration", "effort"),
    "mimic": ("joint", "multiplier", "offset"),
}


def warn_of_slips(element: Element, report: Report) -> None:
    """Other tools add tags and limits of their own, so those are slips only if they are nearly URDF's."""
    known, seen = _CHILDREN[element.tag], set()
    for child in element.children:
        if child.tag not in known:
            if child.tag == "origin" or likely_meant(child.tag, known):
                report.warn(
                    child.file, child.line, f"<{child.tag}> is skipped here; {choices(child.tag, known, 'tags')}"
                )
            continue
        if child.tag in seen and element.tag not in ("robot", "link"):
            report.warn(child.file, child.line, f"this second <{child.tag}> of {element} is skipped")
        seen.add(child.tag)
        keys = _ATTRIBUTES.get(child.tag, child.attributes)
        for key in child.attributes:
            if key not in keys and ":" not in key and (child.tag != "limit" or likely_meant(key, keys)):
                report.warn(child.file, child.line, f"{quoted(key)} is skipped; {choices(key, keys, 'attributes')}")
        if child.tag in _CHILDREN:
            warn_of_slips(child, report)
