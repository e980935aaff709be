"""The saved model: fitted on the recommended columns of all the table's rows."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from evoprep.advise.classifiers import PENALTIES, logistic_regressions
from evoprep.advise.parts.formula import Formula
from evoprep.advise.results import Results
from evoprep.advise.sample import Sample
from evoprep.advise.splits import prepare
from evoprep.core.files import PathLike, write_json
from evoprep.estimators.scalings import fit_scaling
from evoprep.gp.programs import variable
from evoprep.models.formula import FormulaModel
from evoprep.models.saved import SavedModel

# How the table was read holds for new rows too.
_READING_KEYS = ("na", "dates")


def write_saved_model(
    results: Results,
    everything: Sample,
    entry: Mapping[str, Any],
    model_path: PathLike,
    formulas_path: PathLike,
) -> None:
    with threadpool_limits(1):
        model, formulas = fit_saved_model(results, everything, entry)
    write_json(model.to_dict(), model_path)
    write_json(formulas, formulas_path)


def fit_saved_model(
    results: Results, everything: Sample, entry: Mapping[str, Any]
) -> tuple[SavedModel, dict[str, Any]]:
    """Return the model, and for the report the formulas of each size on the same columns."""
    table = everything.features[[name for name in everything.features if name in results.kept]]
    formula = Formula(results.settings["formula"], results.terms, results.whole.seed)
    if results.saved == "formula":
        classifier = formula.fit(table, everything.y).chosen_
        model, columns = classifier._saved(), classifier.encoder_.columns_
    else:
        model = _logistic(results, replace(everything, features=table))
        columns = model.columns
        formula.fit(results.whole.table, results.whole.y)
    about, goal = everything.about, everything.goal
    model = replace(
        model,
        target=str(about.target),
        classes=about.classes,
        approach=results.saved,
        cutoffs=goal.cutoffs(*results.held_out(results.saved)),
        positive=goal.positive,
        reading={key: entry[key] for key in _READING_KEYS if key in entry},
    )
    scaling = partial(fit_scaling, method=results.best_scaling("neighbours"))
    shorter = [[size, each.formula_] for size, each in formula.by_terms_.items()]
    return model.with_preparation(table, columns, scaling).with_training_ranges(table), {
        "shorter": shorter
    }


def _logistic(results: Results, everything: Sample) -> SavedModel:
    """Fit with the splits' commonest penalty, and fold the standardization into the weights."""
    training = prepare(everything, results.settings, results.seed)
    penalties = [fit["C"] for fit in results.stored["logistic"]["splits"].values()]
    pipeline = logistic_regressions()[PENALTIES.index(max(PENALTIES, key=penalties.count))]
    scaler, regression = pipeline.fit(training.X, training.y)
    weights = regression.coef_ / scaler.scale_
    weights = np.column_stack([weights, regression.intercept_ - weights @ scaler.mean_])
    model = FormulaModel([variable(at) for at in range(len(training.features))], weights)
    return SavedModel("", [], training.columns, training.features, "logistic", model)
