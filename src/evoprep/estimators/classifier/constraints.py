"""What a user may demand of a model, translated from the table's columns to its features."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from evoprep.core.errors import InputError
from evoprep.core.names import find_column, quote
from evoprep.estimators.parameters import NONE, Rule
from evoprep.models.features import Feature
from evoprep.reading.schema import Schema


def _are_directions(given: Any) -> bool:
    values = np.array(list(given.values()) if isinstance(given, Mapping) else given, dtype=object)
    return values.ndim == 1 and all(np.isscalar(each) and each in (-1, 0, 1) for each in values)


DIRECTIONS = NONE | Rule(_are_directions, "a dict by name, or a list, of -1, 0 and 1")


class Constraints(NamedTuple):
    features: Sequence[Feature]  # They say where each column of the encoded matrix comes from.
    directions: Mapping[str, int] = {}
    additive: bool = False
    max_columns: int | None = None

    @property
    def owners(self) -> np.ndarray:
        """For each feature, a number for its column, or -1 if the feature is barred."""
        numbers = np.unique([each.column for each in self.features], return_inverse=True)[1]
        return np.where([self.sign(each) is None for each in self.features], -1, numbers)

    def sign(self, feature: Feature) -> int | None:
        """Return 1 if class 1 may only gain from a feature, -1 if only lose, and 0 if either.

        None bars the feature: a date's month and weekday start over, so they have no direction.
        """
        if not (direction := self.directions.get(feature.column, 0)) or feature.kind == "gap":
            return 0
        return direction if feature.kind in ("number", "year") else None


def directions(monotonic_cst: Any, schema: Schema, n_classes: int) -> dict[str, int]:
    """Return the direction of each constrained column, or say why it cannot have one."""
    columns = schema.columns
    if monotonic_cst is None:
        return {}
    if hasattr(monotonic_cst, "items"):
        names = (str(name) for name in monotonic_cst.keys())  # noqa: SIM118
        known = [name if name in columns else find_column(name, columns) for name in names]
        signs = [sign for _, sign in monotonic_cst.items()]
    else:
        known, signs = list(columns), list(monotonic_cst)
        if len(signs) != len(known):
            raise InputError(f"monotonic_cst must have a number for all {len(known)} columns.")
    found = {name: int(sign) for name, sign in zip(known, signs, strict=True) if sign}
    if found and n_classes != 2:
        raise InputError(f"A direction needs two classes, but there are {n_classes}.")
    for name in found:
        if columns[name].kind == "category":
            raise InputError(
                f"{quote(name)} holds categories, which have no order and so no direction. "
                "If they do have an order, write them as numbers."
            )
    return found
