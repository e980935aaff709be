import numpy as np
import pytest
from sklearn.metrics import log_loss

from evoprep import GPClassifier, ParetoSelector
from evoprep.core.errors import InputError
from evoprep.estimators.classifier.modern.softmax import fit_softmax, labelled, with_intercept
from evoprep.estimators.groups import discounted
from tests.datasets.examples import visits

FRAME = visits(60, 8, scatter=0.1)
X, Y, WHO = FRAME.filter(regex=r"m\d"), FRAME["outcome"], FRAME["animal"]


def test_the_formula_does_not_learn_subjects_by_heart():
    new = visits(1000, 1, scatter=0.1, seed=1)
    models = (GPClassifier(20, 5).fit(X, Y, groups=groups) for groups in (None, WHO))
    plain, grouped = (log_loss(new["outcome"], m.predict_proba(new[X.columns])) for m in models)
    assert grouped < np.log(2) + 0.1 < plain


def test_the_formula_still_learns_what_many_subjects_show():
    model = GPClassifier(20, 5).fit(X, X["m0"] > 0, np.tile([2, 0, 1], 160), groups=WHO)
    assert model.score(X, X["m0"] > 0) > 0.9


def test_groups_of_one_row_change_nothing():
    formulas = (GPClassifier(20, 5).fit(X, Y, groups=g).formula_ for g in (None, range(480)))
    assert len(set(formulas)) == 1


def test_the_selectors_forest_is_judged_on_other_subjects():
    selector = ParetoSelector("accuracy", population_size=6, generations=4, max_samples=400)
    assert selector.fit(X, Y).front_["score"].max() > 0.9
    assert selector.fit(X, Y, groups=WHO).front_["score"].max() < 0.7


def test_copies_weigh_as_much_as_one_row():
    groups = np.repeat(np.arange(50), 4)
    values = np.random.default_rng(0).normal(size=(50, 3))[groups]
    assert discounted(values, groups % 2, np.ones(200), groups) == pytest.approx(0.25)


def test_a_groups_held_out_scores_are_those_of_a_fit_without_it():
    design, y = with_intercept(X.to_numpy().T[:2].copy()), np.array(Y == "ill", int)
    groups = np.arange(480) // 8
    model = fit_softmax(design, labelled(y, 2, np.ones(480)))
    refits = [fit_softmax(design, labelled(y, 2, 1.0 * (groups != g))).scores[0] for g in range(60)]
    exact = np.array(refits)[groups, np.arange(480)]
    error = np.abs(model.held_out_scores(groups)[0] - exact).mean()
    assert error < np.abs(model.held_out_scores()[0] - exact).mean() / 3


@pytest.mark.parametrize("estimator", [GPClassifier(), ParetoSelector()])
@pytest.mark.parametrize("groups", [[1, 2], [None] * 480])
def test_every_row_needs_a_group(estimator, groups):
    with pytest.raises(InputError, match="a group for each of the 480 rows"):
        estimator.fit(X, Y, groups=groups)
