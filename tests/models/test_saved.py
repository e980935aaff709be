import json
from functools import partial

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evoprep import GPClassifier, load_model
from evoprep.core.errors import InputError
from evoprep.estimators.scalings import fit_scaling
from tests.golden.test_stored import PATIENTS, RELEASE

KINDS = ["formula", "logistic", "projection", "current"]


@pytest.fixture(scope="module")
def files():
    X = PATIENTS.drop(columns="outcome")
    fitted = GPClassifier(20, 5).fit(X, PATIENTS["outcome"])
    scaling = partial(fit_scaling, method="zscore")
    model = fitted._saved().with_preparation(X, scaling).with_training_ranges(X)
    old = {kind: (RELEASE / f"model_{kind}.json").read_text() for kind in KINDS[:3]}
    return old | {"current": json.dumps(model.to_dict() | {"cutoffs": [0.2, 0.3, 0.5]})}


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    path = tmp_path_factory.mktemp("models") / "model.json"

    def load(text):
        path.write_text(text)
        return load_model(path)

    return load


def places(content):
    for key in content if isinstance(content, dict) else range(len(content)):
        yield content, key
        if isinstance(content[key], dict | list):
            yield from places(content[key])


ODD = [
    None,
    True,
    -1,
    1.5,
    10**30,
    1e308,
    float("nan"),
    "",
    "add",
    "age",
    [],
    [[]],
    {},
    [0],
    "gone",
]


@pytest.mark.slow
@settings(max_examples=400)
@pytest.mark.filterwarnings("ignore")
@given(st.sampled_from(KINDS), st.integers(0, 10**6), st.sampled_from(ODD))
def test_an_edited_model_is_refused_or_gives_every_row_a_class(files, load, kind, place, value):
    content = json.loads(files[kind])
    parts = list(places(content))
    parent, key = parts[place % len(parts)]
    if value == "gone":
        del parent[key]
    else:
        parent[key] = value
    try:
        model = load(json.dumps(content))
    except InputError as error:
        assert "\n" not in str(error)
        return
    assert set(model.predict(PATIENTS[:9])) <= set(model.classes)
    assert len(model.prepare(PATIENTS[:9])) == 9
    if hasattr(model, "predict_proba"):
        np.testing.assert_allclose(model.predict_proba(PATIENTS[:9]).sum(axis=1), 1)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"kind": "other"}, "not a model.json"),
        ({"format": 9}, "has format 9, and this evoprep reads formats up to 3"),
        ({"classifier": {}, "formula": {}}, "damaged"),
        ({"format": "3"}, "has format '3'"),
        ({"features": []}, "a column has no feature"),
        ({"columns": {}}, "damaged"),
        ({"classes": ["ill", "well"]}, "for each class|out of order"),
        ({"classes": ["ill", "ill", "well"]}, "stands twice"),
        ({"cutoffs": [0, 1, 1]}, "cutoffs.0"),
    ],
)
def test_parts_that_do_not_fit_are_named(files, load, kind, changes, message):
    with pytest.raises(InputError, match=message):
        load(json.dumps(json.loads(files[kind]) | changes))


def test_a_file_cut_short_is_refused(files, load):
    with pytest.raises(InputError, match="cut short at line 1"):
        load(files["current"][:-20])


def test_saving_again_changes_nothing(files, load):
    assert json.loads(json.dumps(load(files["current"]).to_dict())) == json.loads(files["current"])


def test_a_column_in_another_unit_draws_a_warning(files, load):
    with pytest.warns(UserWarning, match="'age' is far outside .* in 120 of 120 rows"):
        load(files["current"]).predict(PATIENTS.assign(age=12 * PATIENTS["age"]))


def test_a_missing_column_and_a_bare_array_are_named(files, load):
    with pytest.raises(InputError, match="no column 'age'"):
        load(files["logistic"]).predict(pd.DataFrame({"years": [1]}))
    with pytest.raises(InputError, match="needs a data frame"):
        load(files["logistic"]).predict(np.ones((1, 5)))
