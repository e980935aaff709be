"""A row gets one answer however it reaches a model, and a model holds only what it reads."""

import io
import json
import pickle
import re
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest
from sklearn.inspection import permutation_importance
from sklearn.metrics import get_scorer

from evoprep import GPClassifier, GPProjection, ParetoSelector, load_model
from evoprep.advise.candidates import Regression
from evoprep.advise.features import Features
from evoprep.cli import main
from evoprep.estimators.scalings import fit_scaling
from evoprep.reading.tables import read_entry
from tests.golden import test_668f4b0

ZSCORE = partial(fit_scaling, method="zscore")


def trained(path, **options):
    """Return a logistic regression, in which a mistake in any column shows."""
    table = read_entry(path, {"target": "outcome"} | options)
    y, features = (table.labels == "late").to_numpy(int), Features(50, labelled=True)
    model = Regression().fit(features.fit_transform(table.features, y), y).saved(features)
    schema = model.schema.written_as(table.schema)
    model = replace(model, target="outcome", classes=["early", "late"], schema=schema)
    return model.with_preparation(table.features, ZSCORE).with_training_ranges(table.features)


def predicted(capsys, *arguments):
    with pytest.raises(SystemExit, match="0"):
        main(["predict", *map(str, arguments), "--probabilities"])
    return pd.read_csv(io.StringIO(capsys.readouterr().out))


def parcels(seed, rows=60):
    """Return one table twice: clean, and as a German office would write it."""
    rng = np.random.default_rng(seed)
    clean = pd.DataFrame(
        {
            "damage": rng.choice(["None", "average", "severe"], rows, p=[0.2, 0.2, 0.6]),
            "metres": rng.integers(200, 1600, rows),
            "mass": rng.uniform(0.2, 9, rows).round(3),
            "stops": np.where(rng.random(rows) < 0.2, np.nan, rng.integers(9, size=rows)),
            "depot": rng.choice(["044", "007", "310"], rows),
            "insured": rng.choice(["yes", "no"], rows),
            "sent": pd.Timestamp("2023") + pd.to_timedelta(rng.integers(700, size=rows), "D"),
            "wait": pd.to_timedelta(rng.integers(9000, size=rows), "s"),
            "outcome": rng.choice(["early", "late"], rows),
        }
    )
    answers = {"yes": ["yes", "yes", "Y", "TRUE", "1"], "no": ["no", "no", "N", "false", "0"]}
    messy = clean.assign(
        metres=[f"{each:,}".replace(",", ".") for each in clean["metres"]],
        mass=[f"{each:.3f} kg".replace(".", ",") for each in clean["mass"]],
        stops=clean["stops"].fillna(-999).astype(int),
        insured=[rng.choice(answers[each]) for each in clean["insured"]],
        sent=clean["sent"].dt.strftime("%d.%m.%Y"),
        wait=[str(each.to_pytimedelta()) for each in clean["wait"]],
    )
    return clean, messy


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_a_row_gets_one_answer_from_the_command_and_the_library(tmp_path, capsys, seed):
    clean, messy = parcels(seed)
    clean.to_csv(tmp_path / "clean.csv", index=False)
    messy.to_csv(tmp_path / "messy.csv", index=False, sep=";")
    trained(tmp_path / "messy.csv", decimal=",", na=["-999"]).save(tmp_path / "model.json")
    model = load_model(tmp_path / "model.json")
    assert sorted(model.columns) == sorted(clean.columns[:-1])
    expected = trained(tmp_path / "clean.csv").predict_proba(clean)[:, 1]
    same = partial(np.testing.assert_allclose, atol=1e-9)

    for frame in clean, messy, messy.astype(str), pd.read_csv(tmp_path / "clean.csv"):
        same(model.predict_proba(frame)[:, 1], expected)
    for name in "messy.csv", "clean.csv":
        same(predicted(capsys, tmp_path / "model.json", tmp_path / name)["p_late"], expected)
    for at in range(4):
        messy[at : at + 1].to_csv(tmp_path / "one.csv", index=False)
        answer = predicted(capsys, tmp_path / "model.json", tmp_path / "one.csv")
        same(answer["p_late"], expected[at : at + 1])


def test_the_gap_codes_of_format_2_apply_to_a_frame():
    content = json.loads((test_668f4b0.RELEASE / "model_two.json").read_text())
    model, X = load_model(content | {"reading": {"na": [-999, "n.k."]}}), test_668f4b0.X
    coded = X.assign(pulse=X["pulse"].fillna(-999), site="n.k.")
    expected = load_model(content).predict_proba(X.assign(site=None))
    np.testing.assert_array_equal(model.predict_proba(coded), expected)


def test_scikit_learn_takes_a_model_for_a_classifier():
    model, X = load_model(test_668f4b0.RELEASE / "model_two.json"), test_668f4b0.X
    y = model.predict(X)
    assert get_scorer("roc_auc")(model, X, y) == 1
    assert permutation_importance(model, X, y, n_repeats=1, random_state=0).importances.max() > 0


def addresses(content):
    return set(re.findall(r"box\d+@", str(content)))


def contacts():
    rng = np.random.default_rng(0)
    size, y = rng.normal(size=400), rng.random(400) < 0.5
    who = np.where(y & (rng.random(400) < 0.5), 0, rng.integers(60, size=400))
    return pd.DataFrame({"size": size + y, "contact": [f"box{n}@example.org" for n in who]}), y


def test_a_model_holds_only_the_categories_that_it_reads():
    X, y = contacts()
    whole = GPClassifier(20, 2).fit(X, y)
    fitted = whole.shortened(whole.front_["length"][1])
    model = fitted._saved().with_preparation(X, ZSCORE)
    for held in fitted.formula_, model.to_dict(), list(model.prepare(X)), fitted.export("python"):
        assert addresses(held) == {"box0@"}
    shorter = map(whole.shortened, whole.front_["length"])
    assert addresses(pickle.dumps(whole)) == addresses([each.export("python") for each in shorter])
    for copy in load_model(model.to_dict()), pickle.loads(pickle.dumps(fitted)):
        np.testing.assert_allclose(copy.predict_proba(X), fitted.predict_proba(X), atol=1e-14)


def test_the_other_estimators_pickle_only_the_categories_that_they_read():
    X, y = contacts()
    projection = GPProjection(1, population_size=20, generations=3, fitness="fisher").fit(X, y)
    # The feature "contact is rare" reads the common categories, but does not name them.
    read = [projection.encoder_.features_[at].categories for at in projection.model_.used]
    assert addresses(pickle.dumps(projection)) == addresses(read)
    restored = pickle.loads(pickle.dumps(projection))
    np.testing.assert_array_equal(restored.transform(X), projection.transform(X))
    assert not addresses(pickle.dumps(ParetoSelector().fit(X, y)))


def test_a_duration_is_its_seconds_in_any_resolution():
    seconds = pd.Series(np.arange(60.0) * 100).mask(lambda each: each % 900 == 0)
    y, waits = seconds > 3000, pd.to_timedelta(seconds, unit="s")
    expected = GPClassifier(20, 2).fit(seconds.to_frame("wait"), y)
    model = GPClassifier(20, 2).fit(waits.dt.as_unit("s").to_frame("wait"), y)
    assert model.formula_ == expected.formula_
    for same in waits.dt.as_unit("ns"), waits.astype(str), seconds:
        found = model.predict_proba(same.to_frame("wait"))
        np.testing.assert_array_equal(found, expected.predict_proba(seconds.to_frame("wait")))
    with pytest.raises(ValueError, match="'wait' should hold numbers"):
        expected.predict(waits.to_frame("wait"))


@pytest.mark.parametrize("labels", [[1, 2, 3], [2, 0, 1], [2019, 2020, 2021]])
def test_columns_with_numbers_for_names_are_found_by_them(labels):
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 3)), columns=labels)
    y, exported = X[labels[2]] > 0, {}
    model = GPClassifier(20, 2).fit(X, y)
    exec(model.export("python"), exported)
    for predict in model.predict, exported["predict"]:
        for frame in X, X.iloc[:, ::-1]:
            assert (predict(frame) == y).mean() > 0.9
