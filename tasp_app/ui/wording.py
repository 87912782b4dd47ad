"""Values as the window words them."""

from planner.model.facts import Action, Fact, Literal


def words(thing: Action | Fact | Literal) -> str:
    """Without PDDL's brackets."""
    if isinstance(thing, Literal):
        return "not " * (not thing.value) + words(thing.fact)
    return " ".join((thing[0], *thing.args))


def duration(seconds: float) -> str:
    if seconds < 1:
        return f"{seconds * 1000:.0f} ms"
    return f"{seconds:.1f} s" if seconds < 10 else f"{seconds:.0f} s" if seconds < 120 else f"{seconds / 60:.0f} min"


def literal_text(text: str) -> str:
    """For a button or a menu, where an ampersand would mark a key."""
    return text.replace("&", "&&")
