"""Machine code on disk, in place of Numba's own cache.

That one notices edits only in a function's own file, makes folders on import, and fails where it
cannot write. It also numbers its files in an index without a lock, so on a shared disk one
processor can be handed another's code. Here a file's path says all that its content depends on.
"""

import os
import pickle
import sys
import uuid
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import llvmlite
import numba
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys
from numba.core.serialize import dumps
from platformdirs import user_cache_path

from evoprep.core.fingerprint import digest, source_fingerprint

_COMPILER = sys.implementation.cache_tag, numba.__version__, llvmlite.__version__


class CodeCache(NullCache):
    """One function's files: one for each processor, compiler, source and set of argument types."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._name = f"{function.__module__}.{function.__name__}"
        self._source = source_fingerprint(function.__module__)

    def _path(self, variant: Any, codegen: Any) -> Path:
        root = Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("evoprep"))
        system, processor, features = codegen.magic_tuple()
        folder = f"{processor}-{digest(system, features, _COMPILER)}"
        return root / folder / f"{self._name}-{digest(self._source, repr(variant))}"

    def read(self, variant: Any, codegen: Any) -> Any:
        """Return what was written, or None if that is absent or damaged."""
        with suppress(OSError, EOFError, pickle.UnpicklingError):
            return pickle.loads(self._path(variant, codegen).read_bytes())

    def write(self, variant: Any, codegen: Any, content: Any) -> None:
        path = self._path(variant, codegen)
        partial = path.with_name(f".partial-{uuid.uuid4().hex}")
        with suppress(OSError):  # a read-only or full disk costs only time
            path.parent.mkdir(parents=True, exist_ok=True)
            try:
                partial.write_bytes(dumps(content))
                partial.replace(path)
            finally:
                partial.unlink(missing_ok=True)

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        if not (parts := self.read(sig, target_context.codegen())):
            return None
        # Finished code needs the runtime alone. Readying the whole compiler takes half a second.
        rtsys.initialize(target_context)
        return CompileResult._rebuild(target_context, *parts)

    def save_overload(self, sig: Any, cres: Any) -> None:
        assert not cres.library.has_dynamic_globals, "the code holds addresses of this process"
        self.write(sig, cres.codegen, cres._reduce())
