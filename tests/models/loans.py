"""A table of loans, and hand-made models of it with the shapes of terms that the search finds."""

from dataclasses import replace
from functools import partial, reduce

import numpy as np
import pandas as pd

from evoprep.gp.programs import combine, constant, variable
from evoprep.models.encoder import Encoder
from evoprep.models.features import Feature, feature_names
from evoprep.models.formula import FormulaModel
from evoprep.models.model import Model


def loans(rows=200, seed=0):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "income": rng.lognormal(10.5, 0.5, rows).round(-2),
            "months": rng.integers(25, size=rows),
            "rate": rng.uniform(1, 9, rows).round(1),
            "insured": rng.random(rows) < 0.5,
            "plan": rng.choice(["basic", "plus", "=top"], rows),
            "region": rng.choice(["north", "south", "east", "west"], rows),
            "opened": pd.Timestamp("2020") + pd.to_timedelta(rng.integers(800, size=rows), "D"),
        }
    )
    for name in "income", "region", "opened":
        table[name] = table[name].mask(rng.random(rows) < 0.1)
    return table


TABLE = loans()
_ENCODER = Encoder().fit(TABLE)
FEATURES = [*_ENCODER.features_, *(Feature(name, "gap") for name in ("income", "region", "opened"))]
times = partial(reduce, partial(combine, "mul"))


def x(name):
    return variable(feature_names(FEATURES).index(name))


def clip(quantity, low, high):
    return combine("clip", quantity, constant(low), constant(high))


def up(name, low, high):
    return combine("sub", clip(x(name), low, high), constant(low))


def down(name, low, high):
    return combine("sub", constant(high), clip(x(name), low, high))


def step(name, sign, cut):
    return combine("if", combine(sign, x(name), constant(cut)), constant(1), constant(0))


def model_of(terms, weights, classes=("good", "bad"), **more):
    formula = FormulaModel(terms, np.atleast_2d(np.array(weights, float)))
    model = Model("status", list(classes), _ENCODER.schema_, FEATURES, "formula", formula, **more)
    return model.with_training_ranges(TABLE)


def _factor(rng):
    """Return a random factor, and its span."""
    name = rng.choice(["income", "months", "rate", "opened (year)", "opened (month)", *["set"] * 4])
    if name == "set":
        indicators = [each for each in feature_names(FEATURES) if "=" in each or "missing" in each]
        tree = x(rng.choice([*indicators, "insured"]))
        if rng.random() < 0.2:
            tree = combine("add", x("region=north"), x("region=west"))
        return (combine("sub", constant(1), tree) if rng.random() < 0.3 else tree), 1
    values = np.unique(_ENCODER.transform(TABLE)[:, feature_names(FEATURES).index(name)])
    low, high = np.sort(rng.choice(values, 2, replace=False))
    if rng.random() < 0.25:
        return step(name, rng.choice(["gt", "lt"]), low), 1
    return (up if rng.random() < 0.5 else down)(name, low, high), high - low


def random_model(seed, most_factors=3):
    """Return a model of two to four classes, at times with thresholds of its own."""
    rng, terms, spans = np.random.default_rng(seed), [], []
    while len(terms) < 8:
        factors, sizes = zip(
            *(_factor(rng) for _ in range(rng.integers(most_factors) + 1)), strict=True
        )
        read = [FEATURES[f["feature"][f["symbol"] == 1][0]].column for f in factors]
        if len(set(read)) == len(read):
            terms.append(times(factors))
            spans.append(np.prod(sizes))
    size = [2, 2, 3, 4][seed % 4] if most_factors > 1 else 2
    weights = rng.normal(0, 1.5, (1 if size == 2 else size, 9)) / [*spans, 3]
    model = model_of(terms, weights, ["good", "bad", "late", "lost"][:size], positive=seed // 4 % 2)
    return replace(model, cutoffs=rng.uniform(0.2, 0.8, size).tolist()) if seed % 3 else model
