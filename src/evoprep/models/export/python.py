"""A model as a Python module that needs only NumPy and pandas."""

import ast
import inspect
import math
import re
import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import fields
from functools import cache
from itertools import groupby
from typing import Any, ClassVar

from evoprep.core import errors, names
from evoprep.gp.primitives import PRIMITIVES
from evoprep.models.export import runtime
from evoprep.models.export.writer import ATOM, Code, Step, Writer
from evoprep.models.features import Feature, categories_of
from evoprep.reading import dates, numbers, schema, spellings

# The module copies what it needs from these. A later definition replaces an earlier one.
_COPIED = (errors, names, numbers, dates, spellings, schema, runtime)
_WIDTH = 100
_HEADINGS = {"input": "Inputs", "part": "Terms", "term": "Terms", "score": "Scores"}
_VALUES = {
    "number": "{0}",
    "category": "_among({0}, {1})",
    "other": "1 - _among({0}, {1})",
    "year": "_years({0})",
    "month": "{0}.dt.month",
    "weekday": "{0}.dt.day_of_week + 1",
}
_MODULE = '''"""A classifier, exported by evoprep. It needs only NumPy and pandas.

Call {calls} or results(frame) with a data frame that has the COLUMNS.
"""

{constants}


def schema():
    """Return how each column's cells are read."""
    columns = {{{columns}
    }}
    return Schema(columns, na={na!r})


@np.errstate(all="ignore")
def scores(frame):
    """{meaning}"""
    frame = pd.DataFrame(frame)
    cells = _cells(frame, schema())
{steps}

    table = np.column_stack([np.broadcast_to(each, len(frame)) for each in {scores}])
    return np.clip(np.nan_to_num(table, nan={2!r}), {0!r}, {1!r})
{probabilities}

def predict(frame):
    """Return each row's class."""
    {prediction}


def results(frame):
    """Return a data frame of the KEPT columns and each row's results."""
    kept = Schema(dict.fromkeys(KEPT.values())).found_in(pd.DataFrame(frame))
    return kept.set_axis(list(KEPT), axis=1).assign(prediction=predict(frame){chances})


# The rest is evoprep's own code for reading cells.
'''
_CHANCES = ', **dict(zip((f"p_{c}" for c in CLASSES), predict_proba(frame).T))'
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
    reserved = frozenset({"np", "pd", "frame", "cells", "schema", "table", "len", "float"})

    def read(self, column: str) -> Code:
        return Code(f"cells[{column!r}]", ATOM)

    def encoded(self, feature: Feature, cell: Code) -> Code:
        if feature.kind == "gap":
            return Code(f"{cell}.isna().to_numpy(float)")
        values = _VALUES[feature.kind].format(cell, list(feature.categories))
        return Code(f"_filled({values}, gap={None if math.isnan(feature.fill) else feature.fill})")

    def _column(self, name: str) -> str:
        column = self.model.schema.columns[name]
        if column.categories:
            column = column.keeping(
                categories_of(e for e in self.features if e.column == name)[name]
            )
        given = (each.name for each in fields(column) if getattr(column, each.name) != each.default)
        return f"Column({', '.join(f'{key}={getattr(column, key)!r}' for key in given)})"

    def text(self) -> str:
        model = self.model
        scores = self.define_all("score", *self.scores())
        constants: dict[str, Iterable[Any]] = {"CLASSES": model.classes, "COLUMNS": self.columns}
        kept = dict(zip(self.kept_names, self.keep, strict=True))
        meaning, table = "Return a column of scores for each of the CLASSES.", "scores(frame)"
        prediction = "return np.array(CLASSES)[scores(frame).argmax(axis=1)]"
        if self.has_log_odds:
            meaning = "Return one column: the log-odds of CLASSES[1]."
            table = "np.column_stack([np.zeros(len(frame)), scores(frame)])"
        elif self.stretches:
            meaning = "Return one column: the score that predict cuts into classes."
        if model.cutoffs:
            constants["CUTOFFS"] = list(map(float, model.cutoffs))
            prediction = prediction.replace("scores(frame)", "(predict_proba(frame) / CUTOFFS)")
        elif self.stretches:
            cuts, labels = self.stretches
            prediction = (
                f"cuts, labels = {list(map(float, cuts))}, {_listed(labels)}\n"
                "    return np.array(labels)[np.searchsorted(cuts, scores(frame)[:, 0])]"
            )
        module = _MODULE.format(
            *map(float, self.bounds),
            calls="predict(frame)" + ", predict_proba(frame)" * model.has_probabilities,
            constants="".join(f"{name} = {_listed(each)}\n" for name, each in constants.items())
            + f"KEPT = {kept!r}",
            columns="".join(f"\n        {name!r}: {self._column(name)}," for name in self.columns),
            na=tuple(model.schema.na),
            chances=_CHANCES * model.has_probabilities,
            meaning=meaning,
            steps="\n".join(
                "\n".join(["", f"    # {heading}", *map(_assignment, steps)])
                for heading, steps in groupby(self.steps, lambda step: _HEADINGS[step.kind])
            ),
            scores=f"[{', '.join(map(format, scores))}]",
            probabilities=_PROBABILITIES.format(table) * model.has_probabilities,
            prediction=prediction,
        )
        needed = _needed(module)
        imports = sorted(text for text in needed if text.startswith(("import ", "from ")))
        head, body = module.split("\n\nCLASSES", 1)
        copies = "".join(text for text in needed if text not in imports)
        return f"{head}\n\n{''.join(imports)}\nCLASSES{body}{copies}"


def _listed(values: Iterable[Any]) -> str:
    return repr([each if isinstance(each, int | float) else str(each) for each in values])


def _assignment(step: Step) -> str:
    start = f"    {step.name} = "
    lines = step.code.lines(_WIDTH - len(start))
    if len(lines) == 1:
        return start + lines[0]
    return "\n        ".join([f"{start}(", *lines]) + "\n    )"


def _needed(code: str) -> list[str]:
    """Return the source of each definition that the code uses, directly or not."""
    definitions, unread = _definitions(), [code]
    needed: set[tuple[str, str]] = set()
    while unread:
        nodes = ast.walk(ast.parse(textwrap.dedent(unread.pop())))
        used = {getattr(node, "id", None) or getattr(node, "attr", None) for node in nodes}
        found = {key for key in definitions if key[1] in used} - needed
        needed |= found
        unread += [definitions[key] for key in found]
    return [text for key, text in definitions.items() if key in needed]


@cache
def _definitions() -> dict[tuple[str, str], str]:
    """Return the source of each import, constant, function and method, by its class and name."""
    found: dict[tuple[str, str], str] = {}
    for module in _COPIED:
        source = inspect.getsource(module)
        for node in ast.parse(source).body:
            found |= dict(_pieces(node, source.splitlines(keepends=True)))
    return found


def _pieces(node: Any, lines: list[str], owner: str = "") -> Iterator[tuple[tuple[str, str], str]]:
    first = min(each.lineno for each in [node, *getattr(node, "decorator_list", ())]) - 1
    match node:
        case ast.Import() | ast.ImportFrom() if "evoprep" not in lines[first]:
            start = lines[first].partition("import")[0]
            for alias in node.names:
                yield ("", alias.asname or alias.name), f"{start}import {ast.unparse(alias)}\n"
        case ast.Assign(targets=[ast.Name(name)]) | ast.FunctionDef(name) | ast.ClassDef(name):
            body = node.body if isinstance(node, ast.ClassDef) else []
            methods = [each for each in body if isinstance(each, ast.FunctionDef)]
            last = body[-len(methods) - 1] if methods else node
            space = "\n" * (1 if owner or isinstance(node, ast.Assign) else 2)
            yield (owner, name), space + "".join(lines[first : last.end_lineno])
            for method in methods:
                yield from _pieces(method, lines, name)
