"""A saved model applied to the rows of a file."""

import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from evoprep.core.errors import InputError
from evoprep.core.files import PathLike
from evoprep.core.names import count, distinct_names, listing
from evoprep.models.model import Model
from evoprep.reading.rows import NewRows, read_rows
from evoprep.report.cells import spreadsheet_safe

REASONS = 3
_LEAST_CONTRIBUTION = 0.05  # A reason adds at least this to the class's score.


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
    if (probabilities or reasons or threshold) and not model.has_probabilities:
        raise InputError(
            "This model is a projection from an earlier release, which gives classes alone; "
            "repeat evoprep run for one with probabilities and reasons."
        )
    if threshold is not None:
        model = replace(model, cutoffs=_cutoffs(model, threshold))
    with noting_warnings(rows.notes):
        predicted = model.predict(rows.features)
        answers = pd.DataFrame({"prediction": predicted.astype(str)})
        if probabilities:
            names = [f"p_{label}" for label in model.classes]
            answers[names] = model.predict_proba(rows.features)
        if reasons:
            codes = pd.Index(model.classes).get_indexer(predicted)
            answers = answers.join(_reasons(model, rows.features, codes))
    return _beside(rows.copied, answers)


def prepared(model: Model, rows: NewRows) -> pd.DataFrame:
    with noting_warnings(rows.notes):
        return _beside(rows.copied, model.prepare(rows.features))


def _cutoffs(model: Model, threshold: float) -> list[float]:
    if len(model.classes) != 2 or not 0 < threshold < 1:
        raise InputError("--threshold needs a model of two classes, and a number between 0 and 1.")
    return [threshold, 1 - threshold][:: 1 if model.positive == 0 else -1]


def _reasons(model: Model, table: pd.DataFrame, codes: np.ndarray) -> pd.DataFrame:
    """Name the cells that speak most for each row's predicted class."""
    rows = np.arange(len(table))
    gains = pd.DataFrame(
        {name: each[rows, codes] for name, each in model.contributions(table).items()}
    )
    reasons = np.full((len(table), REASONS), "", dtype=object)
    strongest = np.argsort(-gains.to_numpy(), axis=1, kind="stable")[:, :REASONS]
    for position, name in enumerate(gains):
        chosen, places = np.nonzero(
            (strongest == position) & (gains[[name]] > _LEAST_CONTRIBUTION).to_numpy()
        )
        reasons[chosen, places] = [_cell(name, value) for value in table[name].iloc[chosen]]
    return pd.DataFrame(reasons, columns=[f"reason_{place + 1}" for place in range(REASONS)])


def _cell(name: str, value: Any) -> str:
    if pd.isna(value):
        return f"{name} is empty"
    return f"{name} = {value:{'.10g' if isinstance(value, float) else ''}}".removesuffix(
        " 00:00:00"
    )


def _beside(copied: pd.DataFrame, results: pd.DataFrame) -> pd.DataFrame:
    """Join the two, ready for a spreadsheet. Of equal names, the result keeps its own."""
    names = distinct_names([*results, *copied])[results.shape[1] :]
    table = copied.set_axis(names, axis=1).join(results)
    text = table.select_dtypes(exclude="number").astype("string")
    # A spreadsheet does not run labels such as -1 and + as formulas, so they stay as they are.
    harmless = text.apply(lambda cells: cells.str.fullmatch(r"[-+]+|[-+][0-9.]+", na=False))
    table[text.columns] = np.where(harmless, text, spreadsheet_safe(text))
    return table.set_axis(spreadsheet_safe(table[:0]).columns, axis=1)
