"""What the advice keeps of each fit: its scores on the test rows, and what it chose."""

from dataclasses import replace
from typing import Any

from evoprep.advise.candidates import as_text, weighted_back
from evoprep.advise.procedure import Procedure
from evoprep.advise.validation import recorded
from evoprep.experiment.method import Fit
from evoprep.models.formula import FormulaModel

# The report says what each of these numbers of columns costs.
COLUMN_COUNTS = (*range(1, 11), 12, 15, 20, 30, 50, 100)


def describe_rival(fit: Fit) -> dict[str, Any]:
    validation, best = fit.estimator.validation_, fit.estimator.estimator_
    return {"scores": validation.scores(fit, best.predict_proba(fit.X_test), best.classes_)}


def describe_projection(fit: Fit) -> dict[str, Any]:
    projection = fit.estimator.classifier_
    return {"formulas": projection.formulas_, "points": projection.transform(fit.X_train)}


def describe_search(fit: Fit) -> dict[str, Any]:
    search = fit.estimator
    if not len(fit.y_test):
        return {"columns": search.columns_, "front": search.front_, "enough": len(search.kept_)}
    return {"columns": search.columns_, "scores": {"explained": search.score(fit.X_test)}}


def _choices(procedure: Procedure) -> dict[str, Any]:
    model = procedure.model_.to_dict()
    return {"usable": procedure.usable_, "columns": procedure.columns_, "model": model}


def _narrower(procedure: Procedure) -> dict[int, FormulaModel]:
    """Return the chosen model, cut to each of some numbers of columns, and whole."""
    approach, most = procedure.model_.approach, len(procedure.model_.columns)
    counts = [count for count in COLUMN_COUNTS if count < most]
    cut = dict(zip(counts, procedure.candidates_[approach].by_columns(counts), strict=True))
    return cut | {most: procedure.models_[approach].formula}


def describe_saved(fit: Fit) -> dict[str, Any]:
    """Describe the procedure's fit to all rows."""
    procedure = fit.estimator
    model, goal = procedure.models_["formula"], procedure.goals_["formula"]
    shorter = [
        [size, as_text(model, weighted_back(each, model.classes, goal), goal)]
        for size, each in procedure.candidates_["formula"].by_terms_.items()
    ]
    chosen = procedure.models_[procedure.model_.approach]
    narrower = [[n, replace(chosen, formula=f).columns] for n, f in _narrower(procedure).items()]
    choices = _choices(procedure) | {"reason": procedure.reason_}
    return choices | {"by_terms": shorter, "by_columns": narrower}


def describe_split(fit: Fit) -> dict[str, Any]:
    procedure, goal, models = fit.estimator, fit.estimator.goal, fit.estimator.models_
    encoded = {name: each.encoded(fit.X_test, each.schema.columns) for name, each in models.items()}

    def scores(approach: str, formula: FormulaModel) -> dict[str, float]:
        chances = formula.probabilities(encoded[approach])
        return procedure.validations_[approach].scores(fit, chances, procedure.classes_)

    def by_size(approach: str, formulas: dict[int, FormulaModel]) -> list[Any]:
        return [[size, scores(approach, each)[goal.compares_by]] for size, each in formulas.items()]

    chosen, answers = (
        procedure.model_.approach,
        recorded(fit.predictions, fit.dataset, fit.split, goal),
    )
    return _choices(procedure) | {
        "scores": goal.scores(answers) | procedure.validations_[chosen].summary,
        "candidates": {name: scores(name, each.formula) for name, each in models.items()},
        "by_terms": by_size("formula", procedure.candidates_["formula"].by_terms_),
        "by_columns": by_size(chosen, _narrower(procedure)),
    }
