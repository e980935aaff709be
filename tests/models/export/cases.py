"""Models, each with a table of new rows."""

import pickle
from functools import cache, partial, reduce
from itertools import product

import numpy as np
import pandas as pd

from evoprep import GPClassifier, load_model
from evoprep.gp.primitives import PRIMITIVES, Kind
from evoprep.gp.programs import combine, constant, variable
from evoprep.models.encoder import Encoder
from evoprep.models.features import Feature
from evoprep.models.features import Kind as FeatureKind
from evoprep.models.formula import FormulaModel
from evoprep.models.model import Model
from evoprep.reading.schema import Column, Schema
from tests.golden.test_stored import PATIENTS, RELEASE

TEXTS = [
    'say "hi"',
    "it's; DROP TABLE data --",
    "two\nlines",
    "a\ttab",
    "back\\slash\\n",
    "{0} {braces}",
    "100% #1 $ & _ ^ ~",
    "=1+1",
    "+@sum(a1)",
    "wild*card?",
    '"""',
    "Émile 北",
    "select",
    "long " * 60 + "end",
]


def saved(features, columns, terms, weights, classes=None, **more):
    weights = np.atleast_2d(np.array(weights, float))
    classes = classes or [f"c{k}" for k in range(max(len(weights), 2))]
    if isinstance(columns, dict):
        columns = Schema(
            {
                n: Column("category", categories=tuple(c)) if c else Column()
                for n, c in columns.items()
            }
        )
    return Model("y", classes, columns, features, "formula", FormulaModel(terms, weights), **more)


def of_numbers(terms, weights, width=3, **more):
    columns = dict.fromkeys(f"x{at}" for at in range(width))
    return saved([Feature(name, fill=0.3) for name in columns], columns, terms, weights, **more)


def linear(features, columns, classes, **more):
    """Weigh every feature, so that a mistake in any one shows."""
    terms = [variable(at) for at in range(len(features))]
    terms = [
        combine("sub", term, constant(2000)) if feature.kind == "year" else term
        for term, feature in zip(terms, features, strict=True)
    ]
    rows = 1 if len(classes) == 2 else len(classes)
    weights = np.random.default_rng(0).normal(0, 0.1, (rows, len(terms) + 1))
    return saved(features, columns, terms, weights, classes, **more)


def messy(classes, **more):
    rng, rows = np.random.default_rng(0), 300
    y = rng.integers(2, size=rows)
    table = pd.DataFrame(
        {
            "income": np.where(y * rng.random(rows) > 0.5, np.nan, rng.normal(size=rows)),
            "visits": rng.integers(9, size=rows),
            "member": rng.random(rows) > 0.5,
            "site": rng.choice(["North", "south", None, "Aa", "AA"], rows),
            "grade": [f"g{each}" for each in rng.geometric(0.05, rows)],
            "code": pd.Categorical(rng.integers(1, 4, rows)),
            "agreed": pd.Categorical(rng.random(rows) > 0.5),
            "opened": pd.Timestamp("1965-01-01")
            + pd.to_timedelta(rng.integers(6e5, size=rows), "h"),
        }
    )
    encoder = Encoder().fit(table, y)
    features = [*encoder.features_, Feature("site", "gap"), Feature("opened", "gap")]
    assert {each.kind for each in features} == set(FeatureKind.__args__)
    new = table[:30].astype({"code": float, "agreed": bool})
    new.loc[:6, "site"] = ["west", " NORTH ", "South.", "aa", " Aa", None, "AA"]
    new.loc[:1, "grade"], new.loc[:1, "code"] = ["unseen", None], [7, np.nan]
    days = [None, "2000-02-29 23:59", "2100-03-01", "1969-12-31 12:00", "2024-01-01"]
    new.loc[:4, "opened"] = pd.to_datetime(days, format="ISO8601")
    return linear(features, encoder.schema_, classes, **more), new.iloc[:, ::-1]


def awkward():
    table = pd.DataFrame({name: np.roll(TEXTS, at) for at, name in enumerate(TEXTS[:3])})
    table[TEXTS[3:]] = np.random.default_rng(0).normal(size=(len(TEXTS), len(TEXTS) - 3))
    encoder = Encoder().fit(table)
    return linear(encoder.features_, encoder.schema_, TEXTS), table


def spellings():
    known = ["Yes", "yes", "no", "A", "a", "7", "1.50", "St. Ives", "a  b c", " padded"]
    cells = [*known, "YES", "yes.", "No", " a ", "B", "7.0", "7,00", "1.5", "st. ives", "A B C"]
    features = [Feature("x", "category", 0.0, (text,)) for text in known]
    return linear(features, {"x": known}, [0, 1]), pd.DataFrame({"x": cells})


def many_categories():
    known = [f"category number {each}" for each in range(600)]
    features = [Feature("x", "other", 1.0, tuple(known[:500]))]
    return linear(features, {"x": known}, [False, True]), pd.DataFrame({"x": known[::70]})


def special_values():
    """Operands that are, row by row, ordinary, zero, infinite and undefined."""
    return combine("div", variable(0), variable(1)), combine("log", variable(2))


SPECIAL = pd.DataFrame(
    [
        (*quotient, third)
        for quotient, third in product(
            [(1, 0), (-1, 0), (0, 0), (0, 2), (-1, 2), (3, 2)], [0, -1, 1, 2]
        )
    ],
    columns=["x0", "x1", "x2"],
)


def uses(primitive):
    """Return trees that give a primitive ordinary operands, and then special ones."""
    if Kind.CONSTANT in primitive.slots:
        powers = (-3.2, -2, -1, -0.2, 0.3, 1, 2.5, 3)
        return [combine(primitive.name, variable(0, -1.5), constant(power)) for power in powers]
    trees = []
    ordinary = variable(0, 0.4), variable(2, -0.5)
    for a, b in [ordinary, special_values(), special_values()[::-1], (constant(1), constant(0))]:
        reals = iter([a, b, constant(0.7)])
        tests = iter([combine("gt", a, b), combine("lt", a, constant(0))])
        tree = combine(
            primitive.name, *(next(reals if s == Kind.REAL else tests) for s in primitive.slots)
        )
        is_test = primitive.kind & Kind.CONDITION
        trees.append(combine("if", tree, constant(1), constant(-1)) if is_test else tree)
    return trees


def apart(trees):
    """Give each tree a class, and tell its infinite values from each other and from NaN."""
    terms = [
        combine("add", combine("atan", tree), constant(2 + at / 97))
        for at, tree in enumerate(trees)
    ]
    return of_numbers(terms, np.eye(len(terms), len(terms) + 1))


def signed_zeros():
    """An indicator with a negative weight is -0.0, and one over that is minus infinity."""
    zero = variable(0, -2)
    divisors = [zero, combine("mul", zero, zero), combine("sub", zero, variable(0))]
    divisors += [combine(name, zero) for name in ("sin", "abs", "sqrt")]
    return apart([combine("div", constant(1), each) for each in divisors]), SPECIAL[::4]


def extreme(weights):
    values = [0, 1e-300, 40, -40, 800, -800, 1e18, 1e301, -1e301]
    table = pd.DataFrame({"x0": values, "x1": values[::-1], "x2": 0.0})
    terms = [variable(0), variable(1), combine("exp", variable(0))]
    return of_numbers(terms, weights), table


def deep():
    def wrap(tree, at):
        return combine(("max", "sub", "min", "mul")[at % 4], variable(at % 3, 0.9), tree)

    terms = [reduce(wrap, range(70), constant(1)), *[variable(0), variable(1)] * 600]
    return of_numbers(terms, np.random.default_rng(0).normal(0, 0.02, len(terms) + 1)), SPECIAL[:4]


def fitted(y, as_array=False, **settings):
    table = PATIENTS.drop(columns="outcome")
    if as_array:
        table = table.select_dtypes("number").set_axis(["x0", "x1", "x2"], axis=1)
    model = GPClassifier(population_size=30, generations=10).set_params(**settings)
    model.fit(table.to_numpy() if as_array else table, y)
    assert len(set(model.predict(table[:40]))) > 1
    return model, table[:40]


def random_tree(rng, depth, slot=Kind.REAL):
    slot = slot if depth > 0 or slot & Kind.CONDITION else slot & ~Kind.FUNCTION
    primitive = rng.choice([each for each in PRIMITIVES if each.kind & slot])
    if primitive.slots:
        return combine(primitive.name, *(random_tree(rng, depth - 1, s) for s in primitive.slots))
    value = rng.normal(0, 2)
    return constant(value) if primitive.kind == Kind.CONSTANT else variable(rng.integers(3), value)


def random(seed=0):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.normal(size=(12, 3)), columns=SPECIAL.columns)
    return apart([random_tree(rng, 3) for _ in range(30)]), table.mask(table.abs() < 0.4, 0)


def pickled():
    table = PATIENTS[["age", "dose mg", "pulse"]].dropna()[:20]
    return pickle.loads((RELEASE / "modern.pickle").read_bytes()), table


def stored(kind):
    return load_model(RELEASE / f"model_{kind}.json"), PATIENTS[:40]


def of_primitive(primitive):
    return apart(uses(primitive)), SPECIAL


OUTCOME = PATIENTS["outcome"]
CASES = {
    "two_classes": partial(messy, ["no", "yes"]),
    "many_classes": partial(messy, [10, 20, 30, -1]),
    "two_cutoffs": partial(messy, ["no", "yes"], cutoffs=[0.2, 0.8]),
    "many_cutoffs": partial(messy, ["a", "b", "c"], cutoffs=[0.1, 0.3, 0.6]),
    "extreme_two": partial(extreme, [1, 0, 0, 0]),
    "extreme_many": partial(extreme, [[1, 0, 0, 0], [0, 2, 0, 0.5], [3, 0, 0, 1], [0, 0, -1, 0]]),
    "fifty_classes": lambda: (apart([variable(0, weight) for weight in range(-25, 25)]), SPECIAL),
    "signed_zeros": signed_zeros,
    "constant": lambda: (of_numbers([], [0.4]), SPECIAL[:3]),
    "modern_two": partial(fitted, OUTCOME == "ill"),
    "modern_many": partial(fitted, OUTCOME),
    "paper": partial(fitted, OUTCOME, preset="paper", population_size=200, generations=50),
    "array": partial(fitted, OUTCOME == "ill", as_array=True),
    **{
        make.__name__: make for make in (awkward, spellings, many_categories, deep, random, pickled)
    },
    **{f"stored_{kind}": partial(stored, kind) for kind in ("formula", "logistic", "projection")},
    # A new primitive joins these by itself, and fails until every language has its form.
    **{f"primitive_{each.name}": partial(of_primitive, each) for each in PRIMITIVES if each.slots},
}


@cache
def case(name):
    return CASES[name]()
