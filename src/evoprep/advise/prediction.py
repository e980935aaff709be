"""A saved model applied to the rows of a file."""

import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from evoprep.core.cells import spreadsheet_safe
from evoprep.core.errors import InputError
from evoprep.core.files import PathLike
from evoprep.core.names import count, distinct_names, listing
from evoprep.models.model import Model
from evoprep.reading.rows import NewRows, read_rows


def read_for(
    model: Model,
    columns: Iterable[str],
    path: PathLike,
    options: Mapping[str, Any],
    copy: Sequence[str] = (),
    labelled: bool = False,
    copy_if_present: Sequence[str] = (),
) -> NewRows:
    schema, target = model.schema.select(columns), model.target if labelled else None
    rows = read_rows(path, schema, options, copy, target, model.classes, copy_if_present)
    if gaps := rows.features.isna().sum().sum():
        where = listing(rows.features.columns[rows.features.isna().any()])
        rows.notes.append(f"Filled {count(gaps, 'gap')}, in {where}, as in training.")
    return rows


@contextmanager
def noting_warnings(notes: list[str]) -> Iterator[None]:
    with warnings.catch_warnings(record=True, action="always", category=UserWarning) as caught:
        yield
    notes += dict.fromkeys(f"Warning: {warning.message}" for warning in caught or ())


def predictions(
    model: Model, rows: NewRows, probabilities: bool, reasons: bool, threshold: float | None
) -> pd.DataFrame:
    """Return the copied columns, a ``prediction``, and whatever else is asked for."""
    if probabilities or threshold:
        model.require_probabilities("probabilities")
    if threshold is not None:
        model = replace(model, cutoffs=_cutoffs(model, threshold))
    with noting_warnings(rows.notes):
        answers = pd.DataFrame({"prediction": model.predict(rows.features).astype(str)})
        if probabilities:
            names = [f"p_{label}" for label in model.classes]
            answers[names] = model.predict_proba(rows.features)
        if reasons:
            answers = answers.join(model.reasons(rows.features).set_axis(answers.index))
    return _beside(rows.copied, answers)


def prepared(model: Model, rows: NewRows) -> pd.DataFrame:
    with noting_warnings(rows.notes):
        return _beside(rows.copied, model.prepare(rows.features))


def _cutoffs(model: Model, threshold: float) -> list[float]:
    if len(model.classes) != 2 or not 0 < threshold < 1:
        raise InputError("--threshold needs a model of two classes, and a number between 0 and 1.")
    return [threshold, 1 - threshold][:: 1 if model.positive == 0 else -1]


def _beside(copied: pd.DataFrame, results: pd.DataFrame) -> pd.DataFrame:
    """Join the two, ready for a spreadsheet. Of equal names, the result keeps its own."""
    names = distinct_names([*results, *copied])[results.shape[1] :]
    table = copied.set_axis(names, axis=1).join(results)
    for name in table.select_dtypes(exclude="number"):
        codes, distinct = pd.factorize(table[name].astype("string"))
        text = pd.Series(distinct)
        # A spreadsheet does not run labels such as -1 and + as formulas, so they stay as they are.
        harmless = text.str.fullmatch(r"[-+]+|[-+][0-9.]+").to_numpy(bool)
        safe = np.where(harmless, text, spreadsheet_safe(text.to_frame()).iloc[:, 0])
        table[name] = np.append(safe, np.nan)[codes]
    return table.set_axis(spreadsheet_safe(table[:0]).columns, axis=1)
