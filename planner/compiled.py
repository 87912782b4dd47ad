"""The one way to compile a function, with a disk cache that cannot go stale.

Numba refreshes a cached function only when its own file changes, so it would keep old copies of callees and
constants from other files. Here the cache is keyed by the text of every module in the function's folder.
"""

import functools
import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
import platformdirs
from numba.core.caching import InTreeCacheLocator


@functools.cache
def cache_folder(source_folder: Path) -> Path:
    """Where the compiled form of the kernels in `source_folder` is kept."""
    text = b"".join(file.read_bytes() for file in sorted(source_folder.glob("*.py")))
    key = hashlib.sha256(text + numba.__version__.encode()).hexdigest()[:16]
    return platformdirs.user_cache_path("tasp-console") / "kernels" / key


class FolderLocator(InTreeCacheLocator):
    def get_cache_path(self) -> str:
        return str(cache_folder(Path(self._py_file).parent))

    def get_source_stamp(self) -> int:
        return 0


def kernel(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """`numba.njit`, cached and without the GIL. A kernel may call only kernels of its own folder."""

    def compile_lazily(function: Callable[..., Any]) -> Any:
        config: Any = numba.config
        others, config.CACHE_LOCATOR_CLASSES = config.CACHE_LOCATOR_CLASSES, f"{__name__}.FolderLocator"
        try:
            return numba.njit(**{"cache": True, "nogil": True, "error_model": "numpy", **options})(function)
        finally:
            config.CACHE_LOCATOR_CLASSES = others

    return compile_lazily
