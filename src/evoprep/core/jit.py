"""The project's Numba settings: IEEE arithmetic, and a disk cache that cannot go stale."""

import math
import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numba.extending
import numpy as np
from platformdirs import user_cache_path

from evoprep.core.fingerprint import source_fingerprint

Function = TypeVar("Function", bound=Callable[..., Any])

_CACHE_LINE = 64
# Division by zero gives infinity or NaN rather than an exception. Fast-math stays off.
_njit: Any = partial(numba.njit, error_model="numpy", no_cfunc_wrapper=True)

# Numba compiles a function again for each integer type and each literal that it is called with.
int64 = cast(Callable[[Any], int], np.int64)
# Numba's own annotation would have callers pass the typing context.
intrinsic: Any = numba.extending.intrinsic


def compiled(function: Function) -> Function:
    """Compile a function that Python calls, and keep the machine code on disk.

    Numba checks only the function's own file for edits, so the cache folder is named after
    everything that the file imports. It lies outside the installation, which may be read-only.
    """
    root = Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("evoprep"))
    config: Any = numba.config
    previous = config.CACHE_DIR
    config.CACHE_DIR = str(root / source_fingerprint(function.__module__))
    try:
        return cast(Function, _njit(cache=True, nogil=True)(function))
    finally:
        config.CACHE_DIR = previous


def hot(function: Function) -> Function:
    """Compile a function that only compiled code calls.

    It counts no references, so it may neither allocate nor return arrays.
    """
    return cast(Function, _njit(no_cpython_wrapper=True, _nrt=False)(function))


def aligned_empty(shape: tuple[int, ...], dtype: type = np.float64) -> np.ndarray:
    """Return an uninitialised array that starts on a cache line, so no vector straddles two."""
    size = math.prod(shape)
    memory: np.ndarray = np.empty(size + _CACHE_LINE, dtype)
    start = -memory.ctypes.data % _CACHE_LINE // memory.itemsize
    return memory[start : start + size].reshape(shape)
