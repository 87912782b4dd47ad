"""Work that may be slow, or may never end, kept off the session's thread."""

import asyncio
from collections.abc import Callable
from typing import TypeVar

from drivers.background import detached

T = TypeVar("T")


async def in_background(function: Callable[[], T]) -> T:
    return await asyncio.wrap_future(detached(function, "tasp-background"))
