"""A formula short enough to read."""

from evoprep.advise.formulas import described
from evoprep.advise.runs import Fitted, Settings, scorer, validation_accuracy
from evoprep.advise.splits import Training
from evoprep.scale.estimator import GPClassifier


def fit(training: Training, settings: Settings) -> dict[str, Fitted]:
    budget = settings["formula"]
    classifier = GPClassifier(
        population_size=budget["population"],
        generations=budget["generations"],
        preset="modern",
        random_state=training.seed,
    )
    validation = validation_accuracy(classifier, training)
    model = classifier.fit(training.frame, training.y).model_
    details = described(model, training)
    return {
        "formula": Fitted(
            scorer(lambda X: classifier.classes_[model.predict(X)]), validation, details=details
        )
    }
