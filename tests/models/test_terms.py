import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from evoprep import GPClassifier, load_model
from evoprep.core.errors import InputError
from evoprep.gp.programs import combine, constant
from evoprep.reading.schema import Column
from tests.golden.test_stored import PATIENTS, RELEASE
from tests.models.loans import TABLE, clip, down, model_of, step, times, up, x

LOG_2 = np.log(2)
REGIONS = combine("add", x("region=north"), x("region=west"))


@pytest.mark.parametrize(
    ("term", "weight", "words"),
    [
        (x("plan=plus"), LOG_2, "multiplied by 2 if plan is 'plus'"),
        (x("income is missing"), -LOG_2, "divided by 2 if income is empty"),
        (
            combine("sub", constant(1), REGIONS),
            LOG_2,
            "multiplied by 2 if region is not 'north' or 'west'",
        ),
        (x("insured"), LOG_2, "multiplied by 2 if insured is 1 (yes)"),
        (down("insured", 0, 1), LOG_2, "multiplied by 2 if insured is 0 (no)"),
        (
            step("opened (year)", "gt", 2021),
            LOG_2,
            "multiplied by 2 if opened is on or after 2021-01-01",
        ),
        (
            up("opened (year)", 2020, 2022),
            LOG_2,
            "multiplied by 4 as opened rises from 2020-01-02 to 2022-01-01",
        ),
        (step("rate", "lt", 2.5), LOG_2, "multiplied by 2 if rate is below 2.5"),
        (
            clip(x("income"), 2e4, 6e4),
            -LOG_2 / 2e4,
            "divided by 4 as income rises from 20,000 to 60,000",
        ),
        (x("income"), LOG_2 / 1e4, "multiplied by 2 for each 10,000 that income rises"),
        (
            combine("max", x("months"), constant(6)),
            LOG_2,
            "multiplied by 2 for each 1 that months rises from 6",
        ),
        (
            times([down("months", 0, 12), x("plan=basic")]),
            LOG_2 / 4,
            "multiplied by 8 as months falls from 12 to 0, if plan is 'basic'",
        ),
        (
            times([down("months", 0, 12), up("rate", 4, 6)]),
            LOG_2 / 24,
            "multiplied by 2 as months falls from 12 to 0 and as rate rises from 4 to 6",
        ),
        (
            times([x("months"), x("rate")]),
            LOG_2,
            "multiplied by 2 for each 1 that months * rate rises",
        ),
        (
            clip(combine("div", x("months"), x("rate")), 1, 3),
            LOG_2,
            "multiplied by 4 as months / rate rises from 1 to 3",
        ),
    ],
)
def test_a_term_is_said_in_words(term, weight, words):
    assert model_of([term], [weight, 0]).terms_["sentence"][0] == f"The odds of 'bad' are {words}."


@pytest.mark.parametrize(
    ("column", "words"),
    [
        (Column(unit="kg"), "from 0.1 kg to 0.3 kg"),
        (Column(unit="%"), "from 10% to 30%"),
        (Column("duration"), "from 0.1 s to 0.3 s"),
    ],
)
def test_a_sentence_has_the_columns_unit(column, words):
    model = model_of([up("rate", 0.1, 0.3)], [5 * LOG_2, 0])
    schema = replace(model.schema, columns=model.schema.columns | {"rate": column})
    assert f"by 2 as rate rises {words}." in replace(model, schema=schema).terms_["sentence"][0]


def test_a_positive_weight_means_more_of_the_class_of_interest():
    model = model_of([x("plan=plus")], [LOG_2, 1], positive=0)
    [row] = model.terms_.to_dict("records")
    assert (row["weight"], *model.intercept_) == (-LOG_2, -1)
    assert row["sentence"] == "The odds of 'good' are divided by 2 if plan is 'plus'."
    assert row["importance"] == pytest.approx(LOG_2 * (TABLE["plan"] == "plus").std(ddof=0))


def test_of_many_classes_a_sentence_names_the_two_that_the_term_parts_most():
    model = model_of([x("plan=plus")], [[0, 0], [-LOG_2, 0], [LOG_2, 0]], classes="abc")
    assert list(model.terms_)[1:4] == ["weight_a", "weight_b", "weight_c"]
    assert model.terms_["sentence"][0].startswith("The odds of 'c' against 'b' are multiplied by 4")


@pytest.mark.parametrize("y", [PATIENTS["outcome"], (PATIENTS["outcome"] == "ill") * 1.0])
def test_a_classifier_saves_its_terms_and_answers(y, tmp_path):
    X = PATIENTS.drop(columns="outcome")
    fitted = GPClassifier(generations=0).fit(X, y)
    pickle.loads(pickle.dumps(fitted)).save(tmp_path / "model.json")
    model = load_model(tmp_path / "model.json")
    pd.testing.assert_frame_equal(model.terms_, fitted.terms_)
    np.testing.assert_allclose(model.predict_proba(X), fitted.predict_proba(X), atol=1e-14)
    assert model.ranges["age"][::22] == [X["age"].min(), X["age"].max()]


def test_the_papers_classifier_saves_too(tmp_path):
    X = PATIENTS.drop(columns="outcome")
    fitted = GPClassifier(50, 10, "paper").fit(X, PATIENTS["outcome"])
    fitted.save(tmp_path / "model.json")
    model = load_model(tmp_path / "model.json")
    assert model.predict(X).tolist() == fitted.predict(X).tolist()
    assert not hasattr(model, "terms_") and not hasattr(fitted, "terms_")


def test_the_first_releases_models_have_terms_but_its_pickles_cannot_be_saved(tmp_path):
    terms = load_model(RELEASE / "model_logistic.json").terms_
    assert terms["formula"][0] == "age" and terms["importance"].isna().all()
    with pytest.raises(InputError, match="fit it again"):
        pickle.loads((RELEASE / "modern.pickle").read_bytes()).save(tmp_path / "model.json")


def test_a_columns_contribution_is_its_terms_distance_from_their_mean():
    found = model_of([x("rate"), x("insured")], [2, 1, 5]).contributions(TABLE)
    expected = 2 * (TABLE["rate"] - TABLE["rate"].mean())
    np.testing.assert_allclose(np.diff(found["rate"])[:, 0], expected, atol=1e-12)


def test_a_warning_says_what_was_seen():
    model = replace(model_of([x("rate")], [1, 0]), ranges={"rate": [0.05, 0.9, 12, 13.73]})
    with pytest.warns(
        UserWarning, match=r"outside the middle 98% .*\(0.9 to 12\) in 30 of 30.*0.21"
    ):
        model.predict(pd.DataFrame({"rate": [0.21] * 30}))
    with pytest.warns(UserWarning, match=r"far outside .*\(0.05 to 13.73\) in 1 of 31 rows.* 99\."):
        model.predict(pd.DataFrame({"rate": [5] * 30 + [99]}))
