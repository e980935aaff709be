"""The project's Numba settings: IEEE arithmetic, and a disk cache that cannot go stale."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar, cast

import numba
import numba.extending
import numpy as np

from evoprep.core.code_cache import CodeCache

Function = TypeVar("Function", bound=Callable[..., Any])

_CACHE_LINE = 64
# Division by zero gives infinity or NaN rather than an exception. Fast-math stays off.
_njit: Any = partial(numba.njit, error_model="numpy", no_cfunc_wrapper=True)

# Numba compiles a function again for each integer type and each literal that it is called with.
int64 = cast(Callable[[Any], int], np.int64)
# Numba's own annotation would have callers pass the typing context.
intrinsic: Any = numba.extending.intrinsic


def compiled(function: Function) -> Function:
    """Compile a function that Python calls, and keep the machine code on disk."""
    dispatcher = _njit(nogil=True)(function)
    dispatcher._cache = CodeCache(function)
    return cast(Function, dispatcher)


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
