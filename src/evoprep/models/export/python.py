"""A model as a Python module that needs only NumPy and pandas."""

import ast
import inspect
import re
import textwrap
from collections.abc import Iterator
from dataclasses import fields
from functools import cache
from itertools import groupby
from operator import attrgetter
from typing import Any, ClassVar

from evoprep.core import errors, names
from evoprep.gp.primitives import PRIMITIVES
from evoprep.models import features, reason_texts
from evoprep.models.export import runtime
from evoprep.models.export.writer import Code, Step, Writer
from evoprep.models.features import Feature, categories_of
from evoprep.reading import dates, numbers, schema, spellings

# The module copies what it needs from these. A later definition replaces an earlier one.
_COPIED = (errors, names, numbers, dates, spellings, schema, features, reason_texts, runtime)
_WIDTH = 100
_MODULE = '''"""A classifier, exported by evoprep. It needs only NumPy and pandas.

Call predict(frame) or results(frame) with a data frame that has the COLUMNS.
"""

CLASSES = {model.classes!r}
COLUMNS = {model.columns!r}
KEPT = {kept!r}


def schema():
    """Return how each column's cells are read."""
    columns = {{{columns}
    }}
    return Schema(columns, na={model.schema.na!r})


@np.errstate(all="ignore")
def _computed(frame):
    """Return the scores, and a data frame of the results."""
    frame = pd.DataFrame(frame)
    cells = schema().apply(schema().found_in(frame))
{steps}

    table = pd.DataFrame({chances}, columns={titles!r})
    codes = {predicted}[:, 0].astype(int)
    table.insert(0, "prediction", np.array(CLASSES)[codes]){reasons}
    return {scores}, table.set_axis(frame.index)


def scores(frame):
    """Return each row's {meaning}."""
    return _computed(frame)[0]


def predict(frame):
    """Return each row's class."""
    return np.array(_computed(frame)[1]["prediction"].tolist())
{probabilities}

def results(frame):
    """Return a data frame of the KEPT columns and each row's results."""
    kept = Schema(dict.fromkeys(KEPT.values())).found_in(pd.DataFrame(frame))
    return pd.concat([kept.set_axis(list(KEPT), axis=1), _computed(frame)[1]], axis=1)


# The rest is evoprep's own code.
'''
_REASONS = "\n    table[REASONS] = reason_table({}, cells, np.isin(codes, {}))"
_PROBABILITIES = '''

def predict_proba(frame):
    """Return each row's probability of each of the CLASSES."""
    return _computed(frame)[1].iloc[:, 1 : 1 + len(CLASSES)].to_numpy(copy=True)
'''


class PythonWriter(Writer):
    forms: ClassVar = {
        **{
            primitive.name: re.sub(r"\b(?=[a-z_]+\()", "np.", primitive.text)
            for primitive in PRIMITIVES
            if primitive.precedence is None
        },
        "div": "np.divide({0}, {1})",  # Python's own raises if both are constants.
        "protected_div": "_protected_div({0}, {1})",
        "clip": "np.clip({0}, {1}, {2})",
        "finite": "np.where(np.isfinite({0}), {0}, {1})",
        "bounded": "np.clip(np.nan_to_num({0}, nan={3}), {1}, {2})",
        "plain exp": "np.exp({0})",
        "plain log": "np.log({0})",
    }
    longest = 88
    reserved = frozenset({"np", "pd", "frame", "cells", "schema", "table", "codes"})
    reserved |= {"len", "int", "reason_table"}

    def encoded(self, feature: Feature) -> Code:
        return Code(f"{_constructor(feature)}.values(cells[{feature.column!r}])")

    def _column(self, name: str) -> str:
        column = self.model.schema.columns[name]
        if column.categories and not self.has_reasons:  # Reasons name the other categories too.
            column = column.keeping(categories_of(self.features)[name])
        return f"\n        {name!r}: {_constructor(column)},"

    def text(self) -> str:
        self.define_results()
        strengths = _table(self.define_strengths() if self.has_reasons else [])
        meaning = "score for each of the CLASSES" if len(self.scores) > 1 else "score"
        module = _MODULE.format(
            model=self.model,
            kept=dict(zip(self.kept_names, self.keep, strict=True)),
            columns="".join(map(self._column, self.model.columns)),
            steps="\n".join(
                "\n".join(["", f"    # {kind.title()}s", *map(_assignment, steps)])
                for kind, steps in groupby(self.steps, attrgetter("kind"))
            ),
            chances=_table(self.chances),
            titles=self.titles,
            predicted=_table([self.predicted]),
            reasons=_REASONS.format(strengths, self.model.flagged) * self.has_reasons,
            scores=_table(self.scores),
            meaning="log-odds of CLASSES[1]" if self.has_log_odds else meaning,
            probabilities=_PROBABILITIES * self.model.has_probabilities,
        )
        needed = _needed(module)
        imports = sorted(text for text in needed if text.startswith(("import ", "from ")))
        copies = "".join(text for text in needed if text not in imports)
        return module.replace("\nCLASSES", f"\n{''.join(imports)}\nCLASSES", 1) + copies


def _constructor(value: Any) -> str:
    """Return the call that makes a dataclass, without its default arguments."""
    given = {f.name: each for f in fields(value) if (each := getattr(value, f.name)) != f.default}
    texts = (f"{name}={repr(each) if each == each else 'np.nan'}" for name, each in given.items())
    return f"{type(value).__name__}({', '.join(texts)})"


def _table(codes: list[Code]) -> str:
    return f"_table({', '.join(['len(frame)', *map(format, codes)])})"


def _assignment(step: Step) -> str:
    start = f"    {step.name} = "
    lines = step.code.lines(_WIDTH - len(start))
    if len(lines) == 1:
        return start + lines[0]
    return "\n        ".join([f"{start}(", *lines]) + "\n    )"


def _needed(code: str) -> list[str]:
    """Return the source of each definition that the code uses, directly or not."""
    definitions, unread = _definitions(), [code]
    used, needed = {""}, set[tuple[str, str]]()
    while unread:
        nodes = ast.walk(ast.parse(textwrap.dedent(unread.pop())))
        used |= {getattr(node, "id", None) or getattr(node, "attr", "") for node in nodes}
        found = {key for key in definitions if used.issuperset(key)} - needed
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
