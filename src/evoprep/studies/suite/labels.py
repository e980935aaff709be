"""The names that the report gives to questions, methods and classifiers."""

from evoprep.estimators.scalings import METHODS

QUESTIONS = {
    "scaling": "Does scaling matter, and which?",
    "selection": "Which objective selects well?",
    "projection": "Do evolved projections help?",
}
_CLASSIFIERS = {
    "modern": "Modern GP",
    "neighbours": "Neighbours",
    "svm": "RBF SVM",
    "logistic": "Logistic regression",
    "forest": "Random forest",
}
METHOD_LABELS = {name: method.label for name, method in METHODS.items()} | {
    "robust": "Robust",
    "quantile": "Quantile",
    "power": "Power",
    "all": "All features",
    "accuracy": "Evolved: accuracy",
    "silhouette": "Evolved: silhouette",
    "pca_loss": "Evolved: PCA loss",
    "mutual_information": "Mutual information",
    "mrmr": "mRMR",
    "l1_logistic": "L1-logistic",
    "elimination": "Recursive elimination",
    "forest_importance": "Forest importance",
    "laplacian": "Laplacian score",
    "random": "Random subset",
    "gp": "GPProjection",
    "pca": "PCA",
    "lda": "LDA",
    "nca": "NCA",
}


def classifier_label(name: str) -> str:
    """Any name but an ordinary classifier's is a budget of the paper's GP."""
    return _CLASSIFIERS.get(name, f"Paper's GP {name}")
