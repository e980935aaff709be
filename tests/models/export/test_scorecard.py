"""The scorecard, used as someone would with only the CSV and a pencil."""

import io
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from evoprep import load_model
from evoprep.core.errors import InputError
from evoprep.gp.programs import variable
from evoprep.models.features import Feature
from tests.golden.test_stored import RELEASE
from tests.models.export.cases import of_numbers, saved
from tests.models.export.test_exports import run
from tests.models.loans import FEATURES, TABLE, down, model_of, random_model, step, times, up, x


def card_of(model):
    text = load_model(model.to_dict()).export("scorecard")
    return pd.read_csv(io.StringIO(text), dtype={"bin": str}, keep_default_na=False, na_values="")


def holds(label, cell):
    if label == "(empty)" or pd.isna(cell):
        return label == "(empty)" and pd.isna(cell)
    if isinstance(cell, str):
        return label.removeprefix("'") == cell
    if not (match := re.fullmatch(r"([\[(])(.+), (.+)([\])])", label)):
        return label == "(any value)" or float(label) == cell
    read = pd.Timestamp if isinstance(cell, pd.Timestamp) else float
    is_above = (
        match[2] == "-inf" or cell > read(match[2]) or (match[1], read(match[2])) == ("[", cell)
    )
    is_below = (
        match[3] == "inf" or cell < read(match[3]) or (match[4], read(match[3])) == ("]", cell)
    )
    return is_above and is_below


def by_hand(card, table):
    """Add up each row's points, and look up its total."""
    totals = pd.Series(0, table.index)
    if "opened" in table:
        dates = table["opened"].dt
        table = table.assign(
            **{"opened (month)": dates.month, "opened (weekday)": dates.day_of_week + 1}
        )
    for name, bins in card[~card["column"].isin(["(note)", "(total)"])].groupby("column"):
        points = dict(zip(bins["bin"], bins["points"], strict=True))
        for at, cell in table[name].items():
            [label] = [each for each in points if holds(each, cell)] or ["(any other)"]
            totals[at] += points[label]
    lookup = card[card["column"] == "(total)"].set_index("points")
    return lookup.loc[totals.clip(lookup.index.min(), lookup.index.max())]


def stated(card):
    pattern = r"by about ([\d.]+) percentage.*at most (\d+\.\d)"
    return [float(each) / 100 for each in re.search(pattern, " ".join(card["bin"])).groups()]


def assert_adds_up(model, table):
    card, wanted = card_of(model), model.class_of_interest
    found, chances = by_hand(card, table), model.predict_proba(table)[:, wanted]
    errors, (usually, at_most) = abs(found["chance"].to_numpy() - chances), stated(card)
    assert errors.max() <= at_most + 1e-4
    assert errors.mean() <= usually + 0.002 < 0.06
    cutoffs = model.cutoffs or [1, 1]
    is_clear = abs(chances - cutoffs[wanted] / sum(cutoffs)) > at_most
    assert (found["prediction"].to_numpy() == model.predict(table))[is_clear].all()
    return card


@pytest.mark.parametrize("seed", range(8))
def test_the_points_add_up_to_the_formulas_chance(seed):
    table = TABLE[:80].assign(plan=TABLE["plan"].mask(TABLE.index % 9 == 0, "unseen"))
    assert_adds_up(random_model(seed, most_factors=1), table)


def test_the_points_add_up_to_a_logistic_models_chance():
    terms = [variable(at) for at in range(len(FEATURES))]
    encoded = model_of(terms, np.ones(len(terms) + 1)).encoded(TABLE, TABLE.columns)
    slopes = np.random.default_rng(0).normal(0, 0.4, len(terms)) / encoded.std(axis=0)
    model = model_of(terms, [*slopes, -slopes @ encoded.mean(axis=0)])
    card = assert_adds_up(replace(model, approach="logistic"), TABLE)
    assert card[card["column"] != "(total)"]["column"].value_counts().max() <= 16


def test_steps_and_categories_lose_only_rounding():
    terms = [step("rate", "gt", 4.5), step("months", "lt", 3), x("plan=plus")]
    card = assert_adds_up(model_of(terms, [np.log(2), np.log(4), -np.log(2), 0]), TABLE)
    assert stated(card)[1] <= 0.001
    bins = card[card["column"].isin(["rate", "months"]) & (card["bin"] != "(empty)")]
    assert bins[["bin", "points"]].to_numpy().tolist() == [
        ["(-inf, 3)", 40],
        ["[3, inf)", 0],
        ["(-inf, 4.5]", 0],
        ["(4.5, inf)", 20],
    ]


@pytest.mark.parametrize("positive", [0, 1])
def test_a_monotone_model_has_monotone_points(positive):
    terms = [down("income", 1e4, 3e4), up("income", 5e4, 9e4), step("income", "gt", 40_050)]
    card = card_of(model_of(terms, [1e-4, -2e-5, -0.3, 0], positive=positive))
    points = card[(card["column"] == "income") & (card["bin"] != "(empty)")]["points"]
    assert len(points) > 5 and (np.diff(points) * (-1 if positive else 1) >= 0).all()
    assert card["chance"].dropna().is_monotonic_increasing


def test_a_long_tail_leaves_bins_for_the_usual_values():
    table = pd.DataFrame({"x0": np.random.default_rng(0).lognormal(0, 1.5, 400)})
    model = replace(of_numbers([variable(0)], [0.3, -1], width=1), classes=["good", "bad"])
    model = model.with_training_ranges(table)
    found = by_hand(card_of(model), table)["chance"].to_numpy()
    assert abs(found - model.predict_proba(table)[:, 1]).mean() < 0.025


def test_users_text_stays_text_and_unread_categories_stay_out():
    features = [Feature("=A1", "category", 0.0, (text,)) for text in ("@sum(1)", "box@example.org")]
    model = saved(
        features, {"=A1": ["@sum(1)", "box@example.org"]}, [variable(0)], [1, 0], ["+a", "=b"]
    )
    card = card_of(model)
    assert not card[["column", "bin", "prediction"]].stack().dropna().str.match("[-=+@]").any()
    assert card[card["column"] == "'=A1"]["bin"].tolist() == ["'@sum(1)", "(any other)", "(empty)"]


def test_a_model_without_terms_has_one_total():
    assert card_of(of_numbers([], [0.0]))["chance"].dropna().tolist() == [0.5]


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (
            model_of([times([x("rate"), x("plan=plus")])], [1, 0]),
            "rate .* joins several.*--additive",
        ),
        (load_model(RELEASE / "model_logistic.json"), "two classes"),
        (load_model(RELEASE / "model_projection.json"), "no scorecard"),
        (of_numbers([variable(0)], [1, 0]), "does not hold the range of 'x0'"),
    ],
)
def test_what_has_no_scorecard_is_refused(model, message):
    with pytest.raises(InputError, match=message):
        model.export("scorecard")


def test_the_command_writes_the_card(tmp_path):
    model = random_model(0, most_factors=1)
    model.save(tmp_path / "model.json")
    assert run(tmp_path / "model.json", "--to", "scorecard", "--out", tmp_path / "card.csv") == 0
    assert (tmp_path / "card.csv").read_text() == model.export("scorecard")
