"""Every migration of what earlier releases stored. Each has a fixture in ``tests/golden``.

``import evoprep`` loads this file, so it imports nothing heavy until a migration runs.
"""

import sys
from dataclasses import replace
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

# Releases up to 668f4b0 pickled private classes under the names of their modules. When one that
# 668f4b0's pickles name moves, its old name joins those of 29dab50 here.
_MOVED_CLASSES = {
    "evoprep.gp.search.Clipping": "evoprep.gp.losses.Clipping",
    "evoprep.models.saved.SavedModel": f"{__name__}.PickledModel",
    "evoprep.models.stored.Preparation": f"{__name__}.PickledPreparation",
    "evoprep.project.estimator.GPProjection": "evoprep.GPProjection",
    "evoprep.project.model.ProjectionModel": f"{__name__}.FirstReleaseModel",
    "evoprep.scale.estimator.GPClassifier": "evoprep.GPClassifier",
    "evoprep.scale.methods.Scaling": "evoprep.estimators.scalings.Scaling",
    "evoprep.scale.modern.model.ModernModel": f"{__name__}.FirstReleaseModel",
    "evoprep.scale.paper.PaperModel": f"{__name__}.FirstReleaseModel",
    "evoprep.scale.standardizer.Standardizer": "evoprep.Standardizer",
    "evoprep.scale.thresholds.Thresholds": "evoprep.models.links.Thresholds",
    "evoprep.select.estimator.ParetoSelector": "evoprep.ParetoSelector",
}
_REMOVED_MODULES = {
    *(name.rpartition(".")[0] for name in _MOVED_CLASSES),
    *("evoprep.project", "evoprep.scale", "evoprep.scale.modern", "evoprep.select"),
}


class RemovedModules:
    """An import hook that recreates each removed module, with the classes that pickles seek."""

    def find_spec(self, name: str, *_: Any) -> ModuleSpec | None:
        loader: Any = self
        return ModuleSpec(name, loader, is_package=True) if name in _REMOVED_MODULES else None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        for old, new in _MOVED_CLASSES.items():
            (place, _, name), (home, _, new_name) = old.rpartition("."), new.rpartition(".")
            if place == module.__name__:
                setattr(module, name, getattr(import_module(home), new_name))


def install_import_hook() -> None:
    # The hook goes first, because an upgraded checkout keeps old folders for their __pycache__.
    sys.meta_path.insert(0, RemovedModules())


class FirstReleaseModel:
    """Any of 29dab50's three classes of model. Unpickling turns it into a ``FormulaModel``."""

    def __setstate__(self, state: dict[str, Any]) -> None:
        from evoprep.models.formula import FormulaModel
        from evoprep.models.links import Planes

        if "thresholds" in state:
            link = replace(state["thresholds"], clipping=state["clipping"])
            model = FormulaModel.of([state["tree"]], link)
        elif "centres" in state:
            planes = Planes(state["centres"], state["gains"])
            model = FormulaModel(state["trees"], state["weights"], planes)
        else:
            model = FormulaModel.of(state["trees"])
        vars(self).update(vars(model))
        self.__class__ = FormulaModel  # type: ignore[assignment]


class PickledPreparation:
    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state["__dict__"])


class PickledModel:
    """What ``load_model`` of 668f4b0 returned. Unpickling turns it into a ``Model``."""

    def __setstate__(self, state: dict[str, Any]) -> None:
        from evoprep.models.model import KIND, load_model

        content = {
            key: each for key, each in state.items() if key not in ("model", "_sklearn_version")
        }
        content["features"] = list(map(vars, state["features"]))
        content["classifier"] = state["model"].to_dict()
        content["preparation"] = state["preparation"] and vars(state["preparation"])
        model = load_model(content | {"kind": KIND, "format": 2})
        vars(self).update(vars(model))
        self.__class__ = type(model)  # type: ignore[assignment]


def upgrade_estimator(state: dict[str, Any]) -> dict[str, Any]:
    """Return today's attributes for an estimator that 29dab50 or 668f4b0 pickled."""
    state = dict(state)
    if "n_features_in_" in state and not state.keys() & {"encoder_", "scaling_"}:
        state["encoder_"] = _encoder_of_clean_numbers(state)
    elif "encoder_" in state and (old := vars(state["encoder_"]).pop("columns_", None)):
        from evoprep.reading.schema import Column, Schema

        columns = {name: Column(**_upgrade_column(contents)) for name, contents in old.items()}
        state["encoder_"].schema_ = Schema(columns)
    if "_front" in state:
        # GPClassifier stored the texts and frames that it now makes on demand.
        for name in ("formula_", "rule_", "front_", "terms_", "intercept_"):
            state.pop(name, None)
        chosen = next(entry for entry in state["_front"] if entry[0] is state["model_"])
        state |= {"_importances": chosen[2] if len(chosen) > 2 else None, "_stages": []}
    return state


def _encoder_of_clean_numbers(state: dict[str, Any]) -> Any:
    """Return an encoder that refuses gaps, since 29dab50 stored no medians to fill them with."""
    import numpy as np

    from evoprep.models.encoder import Encoder

    zeros = np.zeros((1, state["n_features_in_"]))
    encoder = Encoder().fit_table(zeros, state.get("feature_names_in_"), None)
    encoder.features_ = [replace(feature, fill=np.nan) for feature in encoder.features_]
    return encoder


def upgrade_model_file(content: dict[str, Any]) -> dict[str, Any]:
    """Return the fields of today's ``Model`` for a ``model.json``, or raise ``ValueError``."""
    fields = {key: each for key, each in content.items() if key not in ("kind", "format")}
    fields.pop("usual", None)  # The reasons once compared a row with these mean contributions.
    try:
        if content["format"] == 1:
            fields["features"] = [_upgrade_feature(**feature) for feature in fields["features"]]
            fields["classifier"] = _upgrade_classifier(fields["classifier"], len(fields["classes"]))
        return _with_schema(**fields) if content["format"] < 3 else fields
    except (AttributeError, LookupError, TypeError):
        raise ValueError(f"its parts are not those of format {content['format']}") from None


def _with_schema(
    columns: Any, classifier: Any, reading: Any = None, preparation: Any = None, **fields: Any
) -> dict[str, Any]:
    """Gather in a schema what format 2 knew of its columns, its gap codes and its dates."""
    preparation, reading = dict(preparation or {}), reading or {}
    order = None if reading.get("dates") == "auto" else reading.get("dates")
    columns = preparation.pop("columns", {}) | columns
    schema = {
        "columns": {name: _upgrade_column(contents, order) for name, contents in columns.items()},
        "na": list(map(str, reading.get("na") or ())),
    }
    fields |= {"schema": schema, "formula": classifier, "preparation": preparation or None}
    return {key: each for key, each in fields.items() if each is not None}


def _upgrade_column(contents: Any, order: str | None = None) -> dict[str, Any]:
    """A column was None for numbers, "date", or a list of all its categories."""
    from evoprep.reading.spellings import are_yes_or_no

    if isinstance(contents, list):
        yes_no = are_yes_or_no(contents)
        return {"kind": "category", "categories": tuple(contents), "yes_no": yes_no}
    return {} if contents is None else {"kind": contents, "order": order}


def _upgrade_feature(category: str | None = None, **feature: Any) -> dict[str, Any]:
    return feature if category is None else feature | {"kind": "category", "categories": [category]}


def _upgrade_classifier(classifier: dict[str, Any], n_classes: int) -> dict[str, Any]:
    if "intercepts" in classifier:  # A logistic regression had no trees.
        if classifier["classes"] != list(range(n_classes)):
            raise ValueError("its classes are out of order")
        rows = zip(classifier["weights"], classifier["intercepts"], strict=True)
        trees = [[["variable", column, 1.0]] for column in range(len(classifier["weights"][0]))]
        return {"trees": trees, "weights": [[*slopes, intercept] for slopes, intercept in rows]}
    if "weights" in classifier:  # A projection is stored as it was.
        return classifier
    # A formula had no weights, because each tree was a whole score.
    size = len(classifier["trees"])
    identity = [[float(row == column) for column in range(size + 1)] for row in range(size)]
    return {**classifier, "weights": identity}
