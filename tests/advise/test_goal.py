import numpy as np
import pytest
from sklearn import metrics

from evoprep.advise.goal import Answers, Goal


def answers(classes, rows=400):
    rng = np.random.default_rng(0)
    probabilities = 0.9 * rng.dirichlet(np.arange(classes) ** 2 + 0.4, rows) + 0.1 / classes
    y = (probabilities.cumsum(axis=1) < rng.random((rows, 1))).sum(axis=1)
    probabilities[::7] = probabilities[0]  # ties
    return Answers(probabilities, probabilities.argmax(axis=1), y, np.ones(rows)), y


@pytest.mark.parametrize("classes", [2, 4])
def test_the_usual_metrics_are_scikit_learns_with_any_weights(classes):
    given, y = answers(classes)
    given = given._replace(weights=np.random.default_rng(1).gamma(1, size=len(y)))
    weighted = {"sample_weight": given.weights}
    chances = given.probabilities[:, 1] if classes == 2 else given.probabilities
    expected = {
        "accuracy": metrics.accuracy_score(y, given.predicted, **weighted),
        "balanced_accuracy": metrics.balanced_accuracy_score(y, given.predicted, **weighted),
        "roc_auc": metrics.roc_auc_score(y, chances, multi_class="ovr", **weighted),
        "neg_log_loss": -metrics.log_loss(y, given.probabilities, **weighted),
    }
    assert Goal(classes, 0).scores(given) == pytest.approx(expected)


@pytest.mark.parametrize("positive", [0, 1])
def test_no_other_threshold_costs_much_less_than_that_of_the_costs(positive):
    # Every seventh row's chances are not true.
    given = answers(2, rows=20_000)[0].at(np.arange(20_000) % 7 > 0)
    goal = Goal(2, positive, cost=4)
    chances, wanted = given.probabilities[:, positive], given.y == positive

    def cost(threshold):
        return np.mean(np.where(chances > threshold, ~wanted, 4 * wanted))

    assert -goal.score("neg_cost", goal.decided(given)) == pytest.approx(cost(0.2))
    assert cost(0.2) - 0.02 < min(map(cost, np.linspace(0, 1, 21))) < cost(0.5) - 0.02


@pytest.mark.parametrize("positive", [0, 1])
def test_a_scorer_is_about_the_class_of_interest(positive):
    given, y = answers(2)
    goal, chances = Goal(2, positive), given.probabilities[:, positive]
    f1 = metrics.f1_score(y, given.predicted, pos_label=positive)
    assert goal.score("f1", given) == pytest.approx(f1)
    recall = metrics.recall_score(y, given.predicted, pos_label=positive)
    assert goal.score("recall", given) == pytest.approx(recall)
    precision = metrics.average_precision_score(y == positive, chances)
    assert goal.score("average_precision", given) == pytest.approx(precision)


@pytest.mark.parametrize("classes", [2, 4])
def test_a_samples_scores_are_those_of_the_rows_that_it_stands_for(classes):
    given, y = answers(classes)
    rows = np.repeat(np.arange(len(y)), np.array([1, 7, 2, 3])[y])
    names = ["f1", "precision"] if classes == 2 else ["f1_macro"]
    whole = Goal(classes, 0)
    sampled = whole.on_sample(y[rows], y)
    weighted = sampled.answers(given.probabilities, slice(None), y, None)
    for metric in [*whole.metrics, *names]:
        expected = whole.score(metric, given.at(rows))
        assert sampled.score(metric, weighted) == pytest.approx(expected)
    prior = sampled.answers(np.bincount(y)[None] / len(y), slice(None), y[:1], None)
    assert sampled.decided(prior).probabilities[0] == pytest.approx(
        np.bincount(y[rows]) / len(rows)
    )


def test_the_tuned_threshold_is_about_the_best_of_all():
    given, y = answers(2)
    goal = Goal(2, 0, "f1")
    precision, recall, _ = metrics.precision_recall_curve(y == 0, given.probabilities[:, 0])
    best = np.max(2 * precision * recall / (precision + recall + 1e-12))
    tuned = goal.score("f1", goal.decided(given, goal.cutoffs(given)))
    assert goal.score("f1", given) + 0.03 < best - 0.02 <= tuned
    assert Goal(2, 0, "roc_auc").cutoffs(given) is None is Goal(2, 0).cutoffs(given)


def test_with_many_classes_the_cutoffs_lift_the_rare_ones():
    given, _ = answers(4)
    goal = Goal(4, 0, "balanced_accuracy")
    plain, tuned = (
        goal.score(goal.metric, each) for each in (given, goal.decided(given, goal.cutoffs(given)))
    )
    assert tuned > plain + 0.05
