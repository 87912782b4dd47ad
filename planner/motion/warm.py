"""Compiling the kernels ahead of need."""


def warm_up() -> None:
    """Compile every motion kernel, or load it from the cache."""


def is_compiled() -> bool:
    """Whether `warm_up` will be quick, because the kernels are in the cache."""
    raise NotImplementedError
