"""The simulator: `SimDriver`, over a MuJoCo `World` that can also be used on its own."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from drivers.sim.driver import SimDriver

__all__ = ["SimDriver"]


def __getattr__(name: str) -> Any:
    """MuJoCo is loaded only once a simulator is wanted, and not for reading a fault."""
    if name not in __all__:
        raise AttributeError(name)
    from drivers.sim.driver import SimDriver

    return SimDriver
