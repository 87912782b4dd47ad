"""When a search must stop."""

from collections.abc import Callable
from dataclasses import dataclass

Cancelled = Callable[[], bool] | None


@dataclass
class Allowance:
    """What all the searches for one request may spend between them, in expansions, and what they have spent."""

    budget: int
    cancelled: Cancelled = None
    expansions: int = 0

    def is_cancelled(self) -> bool:
        return self.cancelled is not None and self.cancelled()
