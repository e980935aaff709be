"""Pickles that name only public classes and plain data, so that private files can move freely."""

from dataclasses import asdict
from inspect import signature
from typing import Any, Self

import pandas as pd
from sklearn.base import BaseEstimator

from evoprep.core.errors import InputError
from evoprep.estimators.scalings import Scaling
from evoprep.models.encoder import Encoder
from evoprep.models.features import Feature
from evoprep.models.formula import FormulaModel
from evoprep.models.migrations import upgrade_estimator
from evoprep.reading.schema import Column, Schema

# Renaming a fitted attribute, or changing what it holds, needs a new format and a migration.
FORMAT = 1
_FORMAT_KEY, _KIND_KEY = "_evoprep_format", "_evoprep_kind"


class PublicEstimator(BaseEstimator):
    """An estimator that pickles its attributes as builtins and NumPy arrays.

    Each public subclass sets ``__module__ = "evoprep"``, which is the name that a pickle records.
    """

    def _pickled(self) -> dict[str, Any]:
        return self.__dict__

    def __getstate__(self) -> dict[str, Any]:
        return {_FORMAT_KEY: FORMAT, **_to_plain(self._pickled())}

    def __setstate__(self, state: dict[str, Any]) -> None:
        if (stored := state.get(_FORMAT_KEY)) not in (None, FORMAT):
            raise InputError(
                f"This pickle has format {stored}, and this evoprep reads formats up to {FORMAT}; "
                "use the version that saved it."
            )
        state = upgrade_estimator(state) if stored is None else _from_plain(state)
        state.pop(_FORMAT_KEY, None)
        # A parameter that is newer than the pickle takes its default.
        ours = next(cls for cls in type(self).__mro__ if cls.__module__.split(".")[0] == "evoprep")
        defaults = {name: each.default for name, each in signature(ours).parameters.items()}
        self.__dict__.update(defaults | state)

    def __copy__(self) -> Self:
        """Share the attributes, which ``copy`` would otherwise convert to plain data and back."""
        duplicate = object.__new__(type(self))
        duplicate.__dict__.update(vars(self))
        return duplicate


def _to_plain(value: Any) -> Any:
    """Replace our private objects, and data frames, whose pickles depend on pandas' version."""
    if type(value) in (list, tuple):
        return type(value)(map(_to_plain, value))
    match value:
        case dict() if type(value) is dict:
            return {key: _to_plain(each) for key, each in value.items()}
        case pd.DataFrame():
            types = value.dtypes.astype(str).to_dict()
            return {_KIND_KEY: "frame", "data": value.to_dict("tight"), "types": types}
        case FormulaModel():
            return {_KIND_KEY: "model", **value.to_dict()}
        case Scaling():
            return {_KIND_KEY: "scaling", **vars(value)}
        case Encoder():
            rules = {"schema_": asdict(value.schema_), "features_": [*map(asdict, value.features_)]}
            return {_KIND_KEY: "encoder", **vars(value), **rules}
    return value


def _from_plain(value: Any) -> Any:
    if type(value) in (list, tuple):
        return type(value)(map(_from_plain, value))
    if type(value) is not dict:
        return value
    parts = {key: each for key, each in value.items() if key != _KIND_KEY}
    match value.get(_KIND_KEY):
        case "frame":
            return pd.DataFrame.from_dict(parts["data"], "tight").astype(parts["types"])
        case "model":
            return FormulaModel.from_trusted_dict(parts)
        case "scaling":
            return Scaling(**parts)
        case "encoder":
            encoder, columns = Encoder(), parts["schema_"]["columns"].items()
            parts["schema_"] = Schema({name: Column(**each) for name, each in columns})
            encoder.__dict__.update(
                parts, features_=[Feature(**each) for each in parts["features_"]]
            )
            return encoder
    return {key: _from_plain(each) for key, each in parts.items()}
