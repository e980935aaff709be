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


def upgrade_estimator(state: dict[str, Any]) -> dict[str, Any]:
    """Return today's attributes for an estimator that 29dab50 or 668f4b0 pickled."""
    state = dict(state)
    if "n_features_in_" in state and not state.keys() & {"encoder_", "scaling_"}:
        state["encoder_"] = _encoder_of_clean_numbers(state)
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
    """Return the content of a ``model.json`` of format 1 in format 2, or raise ``ValueError``."""
    try:
        features = [_upgrade_feature(**feature) for feature in content["features"]]
        classifier = _upgrade_classifier(content["classifier"], len(content["classes"]))
    except (LookupError, TypeError):
        raise ValueError("its features or its classifier are not those of format 1") from None
    return content | {"format": 2, "features": features, "classifier": classifier}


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
