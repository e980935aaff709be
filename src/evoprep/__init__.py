"""How should a table's features be prepared before classifying?

The names in ``__all__`` are the public interface; every submodule is private.
"""

from importlib import import_module
from typing import Any

from evoprep.moved import install

_HOMES = {
    "GPClassifier": "evoprep.estimators.classifier.estimator",
    "GPProjection": "evoprep.estimators.projection.estimator",
    "ParetoSelector": "evoprep.estimators.selector.estimator",
    "Standardizer": "evoprep.estimators.standardizer",
    "load_model": "evoprep.models.saved",
    "read_table": "evoprep.reading.tables",
}

__all__ = [
    "GPClassifier",
    "GPProjection",
    "ParetoSelector",
    "Standardizer",
    "load_model",
    "read_table",
]

install()


def __getattr__(name: str) -> Any:
    # Imported on first use, so that a pipeline job pays only for the libraries it needs.
    if name not in _HOMES:
        raise AttributeError(f"module 'evoprep' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
