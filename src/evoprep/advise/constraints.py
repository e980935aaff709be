"""What the user allows the saved model to be."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from evoprep.advise.goal import Goal
from evoprep.core.errors import InputError
from evoprep.core.names import fold, listing, quote


@dataclass(frozen=True)
class Constraints:
    """Each field has the meaning of the option of its name."""

    increasing: list[str] = field(default_factory=list)
    decreasing: list[str] = field(default_factory=list)
    additive: bool = False
    columns: int | None = None
    terms: int | None = None
    model: str | None = None

    def __bool__(self) -> bool:
        return self != Constraints()

    def directions(self, goal: Goal, columns: Collection[str]) -> dict[str, int] | None:
        """Return the ``monotonic_cst`` of these columns, whose signs are about the class 1."""
        up = 1 if goal.positive else -1
        signs = dict.fromkeys(self.increasing, up) | dict.fromkeys(self.decreasing, -up)
        return {name: sign for name, sign in signs.items() if name in columns} or None


def constraints_of(options: Mapping[str, Any], features: pd.DataFrame, goal: Goal) -> Constraints:
    """Read an entry of the config's ``tables``, and refuse what makes no sense."""
    up, down = (
        sorted({_directed(key, name, features, goal) for name in options.get(key) or ()})
        for key in ("increasing", "decreasing")
    )
    if both := sorted(set(up) & set(down)):
        raise InputError(f"{listing(both)} cannot be both --increasing and --decreasing.")
    if options.get("terms") and options.get("model") == "logistic":
        raise InputError("--terms cuts the formula; for a smaller logistic model, give --columns.")
    sizes = options.get("columns"), options.get("terms")
    return Constraints(up, down, bool(options.get("additive")), *sizes, options.get("model"))


def _directed(option: str, wanted: str, features: pd.DataFrame, goal: Goal) -> str:
    """Return the column's name as the table spells it, if it can have a direction."""
    if goal.n_classes != 2:
        raise InputError(f"--{option} needs two classes, but the target has {goal.n_classes}.")
    matches = [name for name in features if fold(name) == fold(wanted)]
    if not matches:
        raise InputError(
            f"--{option} names {quote(wanted)}, which is not one of the columns that the model "
            f"may read: {listing(features)}."
        )
    name = wanted if wanted in matches else matches[0]
    if features[name].dtype.kind != "f":
        kind = "dates" if features[name].dtype.kind == "M" else "categories"
        raise InputError(f"--{option} needs a column of numbers, but {quote(name)} holds {kind}.")
    return name
