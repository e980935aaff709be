"""How should a table's features be prepared before classifying?

The names in ``__all__`` are the public interface; every submodule is private.
"""

from importlib import import_module
from typing import Any

from evoprep.models.migrations import install_import_hook

_HOMES = {
    "GPClassifier": "evoprep.estimators.classifier.estimator",
    "GPProjection": "evoprep.estimators.projection.estimator",
    "ParetoSelector": "evoprep.estimators.selector.estimator",
    "Standardizer": "evoprep.estimators.standardizer",
    "load_model": "evoprep.models.model",
    "read_table": "evoprep.reading.tables",
    "recommend": "evoprep.recommendation",
}

__all__ = list(_HOMES)

install_import_hook()


def __getattr__(name: str) -> Any:
    # A name is imported on first use, so that a job loads only the libraries that it needs.
    if name not in _HOMES:
        raise AttributeError(f"module 'evoprep' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
