import numpy as np
import pytest
from sklearn import metrics

from evoprep.advise.goal import Answers, Goal


def answers(classes, rows=400):
    rng = np.random.default_rng(0)
    probabilities = 0.9 * rng.dirichlet(np.arange(classes) ** 2 + 0.4, rows) + 0.1 / classes
    y = (probabilities.cumsum(axis=1) < rng.random((rows, 1))).sum(axis=1)
    probabilities[::7] = probabilities[0]  # ties
    return Answers(probabilities, probabilities.argmax(axis=1)), y


@pytest.mark.parametrize("classes", [2, 4])
def test_the_usual_metrics_are_scikit_learns(classes):
    given, y = answers(classes)
    chances = given.probabilities[:, 1] if classes == 2 else given.probabilities
    expected = {
        "accuracy": metrics.accuracy_score(y, given.predicted),
        "balanced_accuracy": metrics.balanced_accuracy_score(y, given.predicted),
        "roc_auc": metrics.roc_auc_score(y, chances, multi_class="ovr"),
        "neg_log_loss": -metrics.log_loss(y, given.probabilities),
    }
    goal = Goal(classes, 0)
    assert {name: goal.score(name, given, y) for name in goal.metrics} == pytest.approx(expected)


@pytest.mark.parametrize("positive", [0, 1])
def test_a_scorer_is_about_the_class_of_interest(positive):
    given, y = answers(2)
    goal, chances = Goal(2, positive), given.probabilities[:, positive]
    f1 = metrics.f1_score(y, given.predicted, pos_label=positive)
    assert goal.score("f1", given, y) == pytest.approx(f1)
    recall = metrics.recall_score(y, given.predicted, pos_label=positive)
    assert goal.score("recall", given, y) == pytest.approx(recall)
    precision = metrics.average_precision_score(y == positive, chances)
    assert goal.score("average_precision", given, y) == pytest.approx(precision)


@pytest.mark.parametrize("classes", [2, 4])
def test_a_samples_scores_are_those_of_the_rows_that_it_stands_for(classes):
    given, y = answers(classes)
    rows = np.repeat(np.arange(len(y)), np.array([1, 7, 2, 3])[y])
    names = ["f1", "precision"] if classes == 2 else ["f1_macro"]
    whole = Goal(classes, 0)
    sampled = whole.on_sample(y[rows], y)
    for metric in [*whole.metrics, *names]:
        expected = whole.score(metric, given.at(rows), y[rows])
        assert sampled.score(metric, given, y) == pytest.approx(expected)
    prior = sampled.answers(np.bincount(y)[None] / len(y), np.arange(classes))
    assert sampled.decided(prior).probabilities[0] == pytest.approx(
        np.bincount(y[rows]) / len(rows)
    )


def test_the_tuned_threshold_is_about_the_best_of_all():
    given, y = answers(2)
    goal = Goal(2, 0, "f1")
    precision, recall, _ = metrics.precision_recall_curve(y == 0, given.probabilities[:, 0])
    best = np.max(2 * precision * recall / (precision + recall + 1e-12))
    tuned = goal.score("f1", goal.decided(given, goal.cutoffs(given, y)), y)
    assert goal.score("f1", given, y) + 0.03 < best - 0.02 <= tuned
    assert Goal(2, 0, "roc_auc").cutoffs(given, y) is None is Goal(2, 0).cutoffs(given, y)


def test_with_many_classes_the_cutoffs_lift_the_rare_ones():
    given, y = answers(4)
    goal = Goal(4, 0, "balanced_accuracy")
    plain, tuned = (
        goal.score(goal.metric, each, y)
        for each in (given, goal.decided(given, goal.cutoffs(given, y)))
    )
    assert tuned > plain + 0.05
