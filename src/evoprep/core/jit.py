"""The ways to compile a function. All keep to IEEE arithmetic, and wait for the first call."""

import math
from collections.abc import Callable
from functools import partial
from inspect import unwrap
from typing import Any, TypeVar, cast

import numba
import numba.extending
import numpy as np
from llvmlite import ir
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target

from evoprep.core.code_cache import CodeCache

Function = TypeVar("Function", bound=Callable[..., Any])

_CACHE_LINE = 64
# Division by zero gives infinity or NaN rather than an exception. Fast-math stays off.
_njit: Any = partial(numba.njit, error_model="numpy", no_cfunc_wrapper=True)

# Numba compiles a function again for each integer type and each literal that it is called with.
int64 = cast(Callable[[Any], int], np.int64)
# Numba's own annotation would have callers pass the typing context.
intrinsic: Any = numba.extending.intrinsic


def _kept_on_disk(function: Function, **options: Any) -> Function:
    dispatcher = _njit(nogil=True, **options)(function)
    dispatcher._cache = CodeCache(function)
    return cast(Function, dispatcher)


def compiled(function: Function) -> Function:
    """Compile a function that Python calls, and keep the machine code on disk."""
    return _kept_on_disk(function)


def in_place(function: Function) -> Function:
    """Like ``compiled``, for a function that neither allocates nor returns arrays.

    It compiles sooner, and counts no references as it runs. It may be given a ``hot`` function.
    """
    return _kept_on_disk(unwrap(function), _nrt=False)


def hot(function: Function, **options: Any) -> Function:
    """Compile a function that only compiled code calls.

    It counts no references, so it may neither allocate nor return arrays.
    """
    return cast(Function, _njit(no_cpython_wrapper=True, _nrt=False, **options)(function))


def inlined(function: Function) -> Function:
    """Compile a hot function into its callers, where passing it its arrays would take too long."""
    return hot(function, forceinline=True)


def emitted(
    signature: ir.FunctionType, emit: Callable[[ir.IRBuilder, str], None]
) -> Callable[[str], int]:
    """Return what gives, for a name, the address of the C function that ``emit`` writes for it."""
    cache, addresses = CodeCache(emit), dict[str, int]()

    def load_or_compile(name: str) -> int:
        codegen, symbol = cpu_target.target_context.codegen(), f"{emit.__module__}.{name}"
        if stored := cache.read(name, codegen):
            return codegen.unserialize_library(stored).get_pointer_to_function(symbol)
        library = codegen.create_library(symbol)
        library.enable_object_caching()
        function = ir.Function(library.create_ir_module(symbol), signature, symbol)
        emit(ir.IRBuilder(function.append_basic_block()), name)
        library.add_ir_module(function.module)
        cache.write(name, codegen, library.serialize_using_object_code())
        return library.get_pointer_to_function(symbol)

    def address(name: str) -> int:
        if name not in addresses:
            with global_compiler_lock:
                addresses[name] = addresses.get(name) or load_or_compile(name)
        return addresses[name]

    return address


def aligned_empty(shape: tuple[int, ...], dtype: type = np.float64) -> np.ndarray:
    """Return an uninitialised array that starts on a cache line, so no vector straddles two."""
    size = math.prod(shape)
    memory: np.ndarray = np.empty(size + _CACHE_LINE, dtype)
    start = -memory.ctypes.data % _CACHE_LINE // memory.itemsize
    return memory[start : start + size].reshape(shape)
