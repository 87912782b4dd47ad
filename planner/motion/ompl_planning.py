"""OMPL's planners on our collision kernel."""


def plan(*arguments, constrained):  # type: ignore[no-untyped-def]
    return None
