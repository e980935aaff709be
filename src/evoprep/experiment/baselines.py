"""The ordinary classifiers that the studies and the advice are measured against."""

from typing import Any

from sklearn.dummy import DummyClassifier
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression, Perceptron
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from evoprep.experiment.method import Method


def _standardized(classifier: Any) -> Any:
    return make_pipeline(StandardScaler(), classifier)


BASELINES = {
    name: Method(name, estimator)
    for name, estimator in {
        "majority": DummyClassifier(),
        "logistic": _standardized(LogisticRegression(max_iter=1000)),
        "forest": RandomForestClassifier(),
        "tree": DecisionTreeClassifier(max_leaf_nodes=12, min_samples_leaf=5),
        "boosting": HistGradientBoostingClassifier(),
        "perceptron": _standardized(Perceptron(random_state=None)),
        "linear_svm": _standardized(SVC(kernel="linear")),
        "svm": SVC(),
        "mlp": _standardized(MLPClassifier()),
    }.items()
}

TITLES = {
    "majority": "Majority class",
    "logistic": "Logistic regression",
    "forest": "Random forest",
    "tree": "Small tree",
    "boosting": "Gradient boosting",
    "perceptron": "Perceptron",
    "linear_svm": "Linear SVM",
    "svm": "RBF SVM",
    "mlp": "Multilayer perceptron",
}
