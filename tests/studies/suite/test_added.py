"""A user's own methods in the suite's three questions."""

import pandas as pd
import pytest
import yaml
from sklearn.datasets import load_wine
from sklearn.feature_selection import SelectKBest
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from evoprep.compare.chains import chain_methods
from evoprep.config.loading import load_config, merged
from evoprep.core.errors import InputError
from evoprep.datasets.dataset import Dataset
from evoprep.experiment.own_code import use_folder
from evoprep.experiment.run import run
from evoprep.studies.statements import SEVEN
from evoprep.studies.suite import claims, figures, origins
from evoprep.studies.suite.design import QUESTIONS
from evoprep.studies.suite.plan import OBJECTIVES, SCALINGS, plans, with_checked_methods
from evoprep.studies.suite.rules_of_thumb import settings
from evoprep.studies.suite.scores import Grids
from tests.studies.suite.simulated import CONFIG, grid, scores, tidy_files
from tests.workflow.own_methods import blocks, write_methods

X, y = load_wine(return_X_y=True)
WINE = Dataset("wine", X, y).with_holdouts(0.5, 1, 0)
PCA = {"name": "mine", "class": "sklearn.decomposition.PCA"}
ANOVA = {"name": "mine", "class": "sklearn.feature_selection.SelectKBest"}


def suite_with(question, entry, **changes):
    config = load_config({"suite": {question: {"methods": [entry], **changes}}})
    return with_checked_methods(config["suite"])


def fitted(question, suite, method, classifier):
    plan = plans(suite)[question]
    methods, classifiers = QUESTIONS[question](plan.settings["config"])
    assert set(methods) == set(plan.methods)
    (chain,) = chain_methods([*methods[method], *classifiers[classifier]], [0], None, {})
    return run(WINE, [chain], lambda *_: 0).iloc[0]


def test_an_added_projection_is_treated_like_the_suites_own():
    suite = suite_with("projection", PCA)
    mine, own = (fitted("projection", suite, name, "neighbours") for name in ("mine_2", "pca_2"))
    assert mine.predictions["predict"].tolist() == own.predictions["predict"].tolist()


def test_an_added_selector_is_fitted_at_each_size():
    found = fitted("selection", suite_with("selection", ANOVA, sizes=[2, 5, 20]), "mine", "none")
    train, test = map(WINE.rows, WINE.splits[0])
    for size, k in {2: 2, 5: 5, 20: "all"}.items():
        model = make_pipeline(SelectKBest(k=k), StandardScaler(), KNeighborsClassifier())
        assert found.details[f"neighbours/{size}"] == model.fit(*train).score(*test)


def test_an_added_objective_drives_the_search(tmp_path):
    (tmp_path / "mine.py").write_text("def ends(X, y, features): return (features > 10).sum()")
    entry = {"name": "mine", "function": f"{tmp_path}/mine.py:ends"}
    suite = suite_with("selection", entry, sizes=[2], population=6, generations=3)
    train, test = map(Dataset("ends", X[:, 11:], y).rows, WINE.splits[0])
    expected = make_pipeline(StandardScaler(), KNeighborsClassifier()).fit(*train).score(*test)
    assert fitted("selection", suite, "mine", "none").details["neighbours/2"] == expected


@pytest.mark.parametrize("question", ["scaling", "selection", "projection"])
def test_the_guides_methods_are_taken_and_repeat_no_fit_of_the_others(tmp_path, question):
    def identities(suite):
        methods, classifiers = QUESTIONS[question](suite[question])
        chains = {**methods, **classifiers}
        return {name: [link.method.digest for link in chain] for name, chain in chains.items()}

    write_methods(tmp_path)
    use_folder(tmp_path)
    suite = with_checked_methods(load_config(yaml.safe_load(blocks("yaml")[-1]))["suite"])
    own, more = identities(CONFIG), identities(suite)
    assert len(more) > len(own) and all(more[name] == own[name] for name in own)


@pytest.mark.slow
def test_an_added_method_changes_no_number_of_the_others_even_where_it_fails():
    own = pd.concat(
        [
            scores(grid({"minmax": 2}), "scaling", "I"),
            scores(grid({}, ["all", *OBJECTIVES]), "selection", "none", "forest/10"),
            scores(grid({}, ["all", "gp_3", "lda_3"]), "projection", "logistic"),
        ]
    )
    mine = own[own["method"].isin(["minmax", "accuracy", "gp_3"])].reset_index(drop=True)
    mine["method"] = mine["method"].map({"minmax": "mine", "accuracy": "mine", "gp_3": "mine_3"})
    mine["score"] += 0.05
    # It fails on one split, and on all tables with more than two classes.
    fails = (mine["question"] == "scaling") & ((mine.index == 0) | (mine["dataset"] >= "t20"))
    frames = tidy_files(own, mine[~fails]) | {"failures": mine[fails].assign(error="It broke.")}
    config = merged(
        CONFIG, {question: {"methods": [PCA]} for question in QUESTIONS if question in CONFIG}
    )

    before, after = claims.judge(tidy_files(own), CONFIG, 0), claims.judge(frames, config, 0)
    assert after[0].to_csv().startswith(before[0].to_csv())
    pd.testing.assert_frame_equal(before[1], after[1])
    added = after[0][len(before[0]) :].set_index("id")
    failed = added.loc["added/mine/Paper's GP I, more classes"]
    assert failed["verdict"] == "inconclusive" and failed["evidence"].endswith("It broke.")
    assert added["verdict"].drop(failed.name).tolist() == ["supported"] * 4
    assert f"{len(SEVEN)} rivals" in added["evidence"].iloc[0]

    plain, opened = Grids.of(tidy_files(own), CONFIG), Grids.of(frames, config)
    for question, found in settings(opened).items():
        for old, new in zip(settings(plain)[question], found, strict=True):
            assert all(
                new.gains[name].interval == gain.interval for name, gain in old.gains.items()
            )
        assert found[0].leader == ("minmax" if question == "scaling" else "mine")
        old, new = (
            origins.correlations(origins.traced_effects(g, question)) for g in (plain, opened)
        )
        assert new["added"].any() and new["p"][~new["added"]].tolist() == old["p"].tolist()
    for axes in figures.gains(settings(opened)["scaling"], 1).axes:
        assert len(axes.get_yticks()) == len(SCALINGS)


@pytest.mark.parametrize(
    ("question", "entry", "message"),
    [
        ("scaling", "minmax", "Add a method as"),
        ("scaling", PCA | {"name": "robust"}, "that name is taken"),
        ("projection", ANOVA, "must take n_components"),
        ("projection", PCA | {"params": {"n_components": 5}}, "sets n_components itself"),
        ("selection", PCA, "must take n_features_to_select or max_features or k"),
        ("selection", PCA | {"function": "math.sqrt"}, "either a class"),
    ],
)
def test_a_mistake_is_refused_before_any_fit(question, entry, message):
    with pytest.raises(InputError, match=message):
        suite_with(question, entry)
