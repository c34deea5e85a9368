"""How every kernel is compiled: serial, without the GIL, and cached on disk.

This loads Numba, so a plugin should import it only once it has work to do.
"""

import hashlib
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

import numba
import numba.extending
from numba.core.caching import FunctionCache

# Numba's annotations lack some options, and give an intrinsic a first argument that its callers do not pass.
_njit: Any = numba.njit
intrinsic: Any = numba.extending.intrinsic


class _OptionalCache(FunctionCache):
    """A full disk or a damaged file costs the time to compile, and not the run."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(sig, target_context)
        except Exception:
            self._forget()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        try:
            super().save_overload(sig, data)
        except Exception:
            self._forget()  # The index is written first, and may now name a file with other code in it.

    def _forget(self) -> None:
        with suppress(OSError):
            self.flush()


def kernel(function: Callable[..., Any] | None = None, **options: Any) -> Any:
    """`@kernel` or `@kernel(fastmath=...)`, with any option of `numba.njit`."""
    if function is None:
        return lambda function: kernel(function, **options)
    options = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True} | options
    # Numba watches only the kernel's own file, but it names its cache after the kernel.
    function.__qualname__ += f"_{_fingerprint(function.__module__)}"
    compiled = _njit(**options)(function)
    with suppress(RuntimeError, OSError):  # No folder is writable.
        compiled._cache = _OptionalCache(function)  # as `cache=True` does with Numba's own class
    return compiled


def step(function: Callable[..., Any] | None = None, **options: Any) -> Any:
    """A part of a kernel that Python never calls and that allocates nothing, so it need not count references."""
    # Left unset, `forceinline` is inherited from the caller, and copies whole call trees.
    options = {"forceinline": False} | options
    compiler = _njit(error_model="numpy", no_cpython_wrapper=True, no_cfunc_wrapper=True, _nrt=False, **options)
    return compiler if function is None else compiler(function)


@cache
def _fingerprint(module: str) -> str:
    """A digest of the module's source, and of every module of its package that it draws on."""
    names, package = [module, __name__], module.partition(".")[0]
    for name in names:
        for value in list(vars(sys.modules[name]).values()):
            home = str(value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", ""))
            if home.startswith(f"{package}.") and home not in names:
                names.append(home)
    files = [getattr(sys.modules[name], "__file__", None) for name in sorted(names)]
    return hashlib.sha256(b"".join(Path(file).read_bytes() for file in files if file)).hexdigest()[:8]
