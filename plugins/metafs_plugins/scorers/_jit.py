"""How every kernel is compiled: serial, without the GIL, and cached on disk."""

from collections.abc import Callable
from typing import Any

import numba


def kernel(function: Callable[..., Any] | None = None, **options: Any) -> Any:
    """`@kernel` or `@kernel(fastmath=...)`, with any option of `numba.njit`."""
    compiler = numba.njit(nogil=True, cache=True, error_model="numpy", **options)
    return compiler if function is None else compiler(function)
