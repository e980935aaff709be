import html
import os
import sys

import numpy as np
import pandas as pd
import pytest

from evoprep import load_model, recommend
from evoprep.core.errors import InputError
from tests.advise.examples import SETTINGS, SMALL, TINY, loans
from tests.cli.test_commands import EVOPREP, succeed


@pytest.mark.slow
def test_it_gives_the_commands_model_and_report_and_writes_nothing(tmp_path, monkeypatch):
    frame = loans(400).assign(rate=lambda t: (1e9 * t["rate"]).round(3), w=[1, 2.5] * 200)
    frame.to_csv(tmp_path / "t.csv", index=False)
    options = ["--increasing=rate", "--additive", "--cost=5", "--weights=w", "--out=out"]
    succeed(
        [*EVOPREP, "run", "t.csv", "--target=status", *options, "--", "--configfile", TINY],
        tmp_path,
    )

    (tmp_path / "empty").mkdir()
    monkeypatch.chdir(tmp_path / "empty")
    X = frame.sample(frac=1, random_state=0)
    y, weights = X.pop("status"), X.pop("w").to_numpy()
    advice = recommend(
        X, y, increasing="rate", additive=True, cost=5, weights=weights, advise=SETTINGS
    )
    results = tmp_path / "out/results/tables/t"
    assert repr(advice) == (results / "recommendation.txt").read_text()
    assert "<h3>What drives it</h3>" in html.unescape(advice._repr_html_())
    assert os.listdir() == []  # noqa: PTH208
    advice.model.save("model.json")
    ours, theirs = load_model("model.json"), load_model(results / "model.json")
    pd.testing.assert_frame_equal(advice.model.terms_, theirs.terms_)
    np.testing.assert_array_equal(ours.predict_proba(frame), theirs.predict_proba(frame))
    assert ours.cutoffs == theirs.cutoffs and ours.positive == theirs.positive


@pytest.mark.slow
def test_it_takes_arrays_and_leaves_the_users_figures_alone(tmp_path):
    code = f"""if True:
        import matplotlib, numpy as np, pandas as pd
        from evoprep import recommend
        matplotlib.use("svg")
        before = dict(matplotlib.rcParams)
        X = np.random.default_rng(0).normal(size=(300, 3))
        y = 3 * X[:, 1] + np.random.default_rng(1).logistic(size=300) > 0
        advice = recommend(X[:200], y[:200], test=(X[200:], y[200:]), advise={SMALL!r})
        assert "<img" in advice.html and dict(matplotlib.rcParams) == before
        assert (advice.model.predict(pd.DataFrame(X).add_prefix("x")) == y).mean() > 0.75
        print(advice.model.columns[-1:], *advice.claims["id"][-1:])
    """
    assert succeed([sys.executable, "-c", code], tmp_path).stdout == "['x1'] test\n"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"y": [0, 1]}, "one value for each of the 60 rows"),
        ({"colums": 3}, "no key 'colums'. Did you mean 'columns'?"),
        ({"cost": 0}, "cost must be above"),
        ({"model": "forest"}, "'forest' is not a valid value for model"),
        ({"decreasing": "branch"}, "'branch' holds categories"),
        ({"X": [1, 2, 3]}, "X must be a table"),
    ],
)
def test_a_mistake_is_named(options, message):
    with pytest.raises(InputError, match=message):
        recommend(**{"X": loans(60), "y": "status"} | options)
