"""The reasons, against an oracle that tries every value of every column."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from evoprep import GPClassifier, load_model
from evoprep.core.errors import InputError
from evoprep.gp.programs import combine, constant
from evoprep.models import reasons
from evoprep.models.reason_texts import NO_REASON
from tests.golden import test_668f4b0
from tests.golden.test_stored import PATIENTS, RELEASE
from tests.models.loans import TABLE, clip, down, model_of, random_model, times, up, x


def other_values(model, cells):
    """Return every day or whole number within the range, or else the values that occur."""
    values = cells.dropna().drop_duplicates()
    if cells.dtype.kind == "M":
        values = pd.Series(pd.date_range(values.min(), values.max()))
    used = (model.features[at] for at in model.formula.used)
    has_gap = any(each.column == cells.name and each.kind == "gap" for each in used)
    return values.reset_index(drop=True).reindex(range(len(values) + has_gap))


def falls(model, rows, table):
    """Return how far each column's best value lowers each row's chance of its predicted class."""
    codes = pd.Index(model.classes).get_indexer(model.predict(rows))
    chances, found = model.predict_proba(rows)[np.arange(len(rows)), codes], {}
    for name in model.columns:
        values = other_values(model, table[name])
        tried = rows.iloc[np.repeat(np.arange(len(rows)), len(values))]
        tried = tried.assign(**{name: pd.concat([values] * len(rows)).array})
        others = model.predict_proba(tried).reshape(len(rows), len(values), -1)
        found[name] = chances - others[np.arange(len(rows)), :, codes].min(axis=1)
    return pd.DataFrame(found, rows.index)


def columns_named(texts):
    named = (text for text in texts if text not in ("", NO_REASON))
    return [text.removesuffix(" is empty").partition(" = ")[0] for text in named]


def assert_true(model, rows, table, tolerance=1e-7):
    """The reasons are the strongest columns, in order, and none is false or lacking."""
    found, oracle = model.reasons(rows), falls(replace(model, ranges={}), rows, table)
    for at, texts in found.iterrows():
        stated = oracle.loc[at, columns_named(texts)].to_numpy()
        best = oracle.loc[at].nlargest(3).to_numpy()
        assert (stated > 0).all()
        np.testing.assert_allclose(
            np.pad(stated, (0, len(best) - len(stated))), best.clip(0), atol=tolerance
        )
    return found


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(16))
def test_reasons_are_the_oracles_on_products_of_categories_and_ramps(seed, monkeypatch):
    monkeypatch.setattr(reasons, "_BLOCK_ROWS", 16)
    # A step at a value of a continuous column also has values just beyond it.
    nudged = [TABLE.assign(rate=TABLE["rate"] + by) for by in (-1e-11, 1e-11)]
    nudged += [TABLE.assign(income=TABLE["income"] + by) for by in (-1, 1)]
    table = pd.concat([TABLE, *nudged])
    table["income"] = table["income"].clip(TABLE["income"].min(), TABLE["income"].max())
    assert (assert_true(random_model(seed), TABLE[:40], table) != "").any(axis=None)


def test_a_value_that_protects_is_no_reason():
    model = model_of([times([x("plan=plus"), x("region=north")])], [-3, 1], positive=1)
    rows = pd.DataFrame({"plan": ["plus", "basic", "plus"], "region": ["south", "south", "north"]})
    assert model.predict(rows).tolist() == ["bad", "bad", "good"]
    assert model.reasons(rows).to_numpy().tolist() == [
        ["region = south", "", ""],
        [NO_REASON, "", ""],
        ["plan = plus", "region = north", ""],
    ]


def test_reasons_follow_the_threshold():
    model = model_of([down("months", 0, 12), x("insured")], [0.1, -1, -2], positive=1)
    row = pd.DataFrame({"months": [0], "insured": [True]})
    assert model.reasons(row).iloc[0].tolist() == ["insured = 1", "", ""]
    flagging = replace(model, cutoffs=[0.9, 0.1])
    assert flagging.reasons(row).iloc[0].tolist() == ["months = 0", "", ""]


def test_each_kind_of_cell_is_named():
    terms = [x("opened (weekday)"), x("income is missing"), x("rate")]
    model = model_of(terms, [3, 2, 0.1, 0])
    row = pd.DataFrame({"opened": ["2021-03-07 10:30"], "income": [None], "rate": [2.5]})
    expected = ["opened = 2021-03-07", "income is empty", "rate = 2.5"]
    assert model.reasons(row).iloc[0].tolist() == expected
    assert model.reasons(row[:0]).shape == (0, 3)


def test_ratios_and_curves_give_true_reasons_in_nearly_the_best_order():
    ratio = clip(combine("div", x("months"), x("rate")), 0.5, 6)
    curve = times([up("rate", 1, 9), down("rate", 1, 9)])
    model = model_of([ratio, curve, down("months", 0, 12), x("insured")], [0.5, -0.1, 0.2, 1, -2])
    assert_true(model, TABLE[:60], TABLE, tolerance=0.02)


def test_a_row_whose_score_is_undefined_has_no_false_reason():
    model = model_of(
        [combine("log", combine("sub", x("months"), constant(5))), x("insured")], [1, 1, 0]
    )
    found = model.reasons(pd.DataFrame({"months": [2, 9], "insured": False}))
    assert found["reason_1"].tolist() == [NO_REASON, "months = 9"]


def test_a_model_of_format_2_has_the_oracles_reasons():
    model, X = load_model(test_668f4b0.RELEASE / "model_three.json"), test_668f4b0.X
    assert_true(model, X[:20], X, tolerance=0.02)


@pytest.mark.parametrize(
    ("file", "table"),
    [
        (RELEASE / "model_formula.json", PATIENTS),
        (RELEASE / "model_logistic.json", PATIENTS),
        (test_668f4b0.RELEASE / "model_two.json", test_668f4b0.X),  # It lacks its dates' range.
    ],
)
def test_a_model_that_lacks_ranges_has_no_false_reason(file, table):
    model = load_model(file)
    oracle = falls(model, table[:60], table)
    for at, texts in model.reasons(table[:60]).iterrows():
        named = columns_named(texts)
        assert named and (oracle.loc[at, named] > 0).all()


def test_a_saved_classifier_has_true_reasons(tmp_path):
    risk = 3 * (TABLE["months"] < 9) * (TABLE["plan"] != "plus") + TABLE["rate"] / 2 - 3
    y = risk + np.random.default_rng(0).logistic(size=len(TABLE)) > 0
    GPClassifier(generations=0).fit(TABLE, y).save(tmp_path / "model.json")
    assert_true(load_model(tmp_path / "model.json"), TABLE[:40], TABLE, tolerance=0.02)


def test_a_projection_has_no_reasons():
    with pytest.raises(InputError, match="classes alone, and so no reasons"):
        load_model(RELEASE / "model_projection.json").reasons(PATIENTS)
