"""A model as a Python module that needs only NumPy and pandas."""

import inspect
import math
import re
from collections.abc import Iterable
from itertools import groupby
from typing import Any, ClassVar

from evoprep.core.names import category_key
from evoprep.gp.primitives import PRIMITIVES
from evoprep.models.export import runtime
from evoprep.models.export.writer import Code, Step, Writer
from evoprep.models.features import Feature

_WIDTH = 100
_HEADINGS = {
    "cell": "Columns",
    "input": "Inputs",
    "part": "Terms",
    "term": "Terms",
    "score": "Scores",
}
_VALUES = {
    "number": "{0}",
    "category": "_among({0}, {1})",
    "other": "1 - _among({0}, {1})",
    "year": "_years({0})",
    "month": "{0}.dt.month",
    "weekday": "{0}.dt.day_of_week + 1",
}
_MODULE = '''"""A classifier, exported by evoprep. It needs only NumPy and pandas.

Call {calls} with a data frame that has the COLUMNS.
"""

import re
import unicodedata

import numpy as np
import pandas as pd

{constants}


@np.errstate(all="ignore")
def scores(frame):
    """{meaning}"""
    frame = pd.DataFrame(frame)
{steps}

    table = np.column_stack([np.broadcast_to(each, len(frame)) for each in {scores}])
    return np.clip(np.nan_to_num(table, nan={2!r}), {0!r}, {1!r})
{probabilities}

def predict(frame):
    """Return each row's class."""
    {prediction}
'''
_PROBABILITIES = '''

def predict_proba(frame):
    """Return each row's probability of each of the CLASSES."""
    table = {}
    odds = np.exp(table - table.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)
'''


class PythonWriter(Writer):
    forms: ClassVar = {
        **{
            primitive.name: re.sub(r"\b(?=[a-z_]+\()", "np.", primitive.text)
            for primitive in PRIMITIVES
            if primitive.precedence is None
        },
        "div": "np.divide({0}, {1})",  # Python's own raises if both are constants
        "protected_div": "_protected_div({0}, {1})",
        "clip": "np.clip({0}, {1}, {2})",
        "finite": "np.where(np.isfinite({0}), {0}, {1})",
    }
    longest = 88
    reserved = frozenset({"np", "pd", "frame", "table", "len", "float"})

    def read(self, column: str) -> Code:
        contents = self.source.columns[column]
        call = f"{'_dates' if contents else '_numbers'}(frame, {column!r})"
        if isinstance(contents, list):
            own = (each for each in self.features if each.column == column)
            keys = {category_key(text) for each in own for text in each.categories}
            known = [text for text in contents if category_key(text) in keys]
            call = f"_categories(frame, {column!r}, {known!r})"
        return self.define("cell", f"{column} cells", Code(call))

    def encoded(self, feature: Feature, cell: Code) -> Code:
        if feature.kind == "gap":
            return Code(f"{cell}.isna().to_numpy(float)")
        values = _VALUES[feature.kind].format(cell, list(feature.categories))
        return Code(f"_filled({values}, gap={None if math.isnan(feature.fill) else feature.fill})")

    def text(self) -> str:
        source = self.source
        scores = self.define_all("score", *self.scores())
        constants = {"CLASSES": source.classes, "COLUMNS": self.columns}
        meaning, table = "Return a column of scores for each of the CLASSES.", "scores(frame)"
        prediction = "return np.array(CLASSES)[scores(frame).argmax(axis=1)]"
        if source.has_log_odds:
            meaning = "Return one column: the log-odds of CLASSES[1]."
            table = "np.column_stack([np.zeros(len(frame)), scores(frame)])"
        elif source.stretches:
            meaning = "Return one column: the score that predict cuts into classes."
        if source.cutoffs:
            constants["CUTOFFS"] = list(map(float, source.cutoffs))
            prediction = prediction.replace("scores(frame)", "(predict_proba(frame) / CUTOFFS)")
        elif source.stretches:
            cuts, labels = source.stretches
            prediction = (
                f"cuts, labels = {list(map(float, cuts))}, {_listed(labels)}\n"
                "    return np.array(labels)[np.searchsorted(cuts, scores(frame)[:, 0])]"
            )
        module = _MODULE.format(
            *map(float, source.bounds),
            calls="predict(frame)" + " or predict_proba(frame)" * source.has_probabilities,
            constants="\n".join(f"{name} = {_listed(each)}" for name, each in constants.items()),
            meaning=meaning,
            steps="\n".join(
                "\n".join(["", f"    # {heading}", *map(_assignment, steps)])
                for heading, steps in groupby(self.steps, lambda step: _HEADINGS[step.kind])
            ),
            scores=f"[{', '.join(map(format, scores))}]",
            probabilities=_PROBABILITIES.format(table) * source.has_probabilities,
            prediction=prediction,
        )
        return "\n\n".join([module, *_helpers(module)])


def _listed(values: Iterable[Any]) -> str:
    return repr([each if isinstance(each, int | float) else str(each) for each in values])


def _assignment(step: Step) -> str:
    start = f"    {step.name} = "
    lines = step.code.lines(_WIDTH - len(start))
    if len(lines) == 1:
        return start + lines[0]
    return "\n        ".join([f"{start}(", *lines]) + "\n    )"


def _helpers(code: str) -> list[str]:
    """Return the source of the functions that the code calls, directly or not."""
    needed: list[str] = []
    # Each function calls only those above it, so one pass finds them all.
    for name, function in reversed(vars(runtime).items()):
        if inspect.isfunction(function) and re.search(rf"\b{name}\(", "".join([code, *needed])):
            needed.insert(0, inspect.getsource(function))
    return needed
