"""What users stored with release 668f4b0 opens whole. Only public names and files are checked."""

import json
import pickle
import shutil
import tarfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from evoprep import load_model
from evoprep.cli import main
from tests.cli.test_commands import EVOPREP, succeed

RELEASE = Path(__file__).with_name("668f4b0")
OUTPUTS = json.loads((RELEASE / "estimators.json").read_text())
VISITS = pd.read_csv(RELEASE / "visits.csv", parse_dates=["seen"])
X = VISITS.drop(columns="outcome")


def unpickled(name):
    return pickle.loads((RELEASE / f"{name}.pickle").read_bytes())


def unpacked(name, folder):
    with tarfile.open(RELEASE / f"{name}.tar.xz") as archive:
        archive.extractall(folder / "out", filter="data")
    for file in ("visits.csv", "advice.yaml", "compare.yaml"):
        shutil.copy(RELEASE / file, folder)
    return folder / "out"


@pytest.mark.parametrize("name", OUTPUTS)
def test_a_pickle_gives_what_it_gave(name):
    rows = X[["age", "dose mg", "pulse"]][:20] if name == "standardizer" else X[:20]
    for estimator in (unpickled(name), pickle.loads(pickle.dumps(unpickled(name)))):
        for key, expected in OUTPUTS[name].items():
            found = getattr(estimator, key)
            found = found(rows) if callable(found) else found
            if isinstance(found, pd.DataFrame):
                found = found.drop(columns="sentence", errors="ignore")  # That column is newer.
                assert found.to_csv(index=False, lineterminator="\n") == expected, key
            elif key == "predict_proba":
                # This alone uses NumPy's exp, whose last digit depends on the processor.
                np.testing.assert_allclose(found, expected, rtol=1e-14)
            else:
                np.testing.assert_array_equal(found, expected, key)


def test_a_pickled_classifier_still_shortens_and_exports():
    model = unpickled("modern")
    short = model.front_.iloc[1]
    assert model.shortened(short["length"]).formula_ == short["formula"]
    assert len(model.shortened(short["length"]).terms_) == short["terms"]
    assert "smoker" in model.export("sql")


@pytest.mark.parametrize("classes", ["two", "three"])
def test_a_model_of_format_2_predicts_as_it_did(classes, tmp_path):
    path, expected = (RELEASE / f"model_{classes}.{suffix}" for suffix in ("json", "csv"))
    with pytest.raises(SystemExit, match="0"):
        main(["predict", str(path), str(RELEASE / "visits.csv"), "--out", f"{tmp_path}/out.csv"])
    assert (tmp_path / "out.csv").read_bytes() == expected.read_bytes()
    assert load_model(path).score(X, pd.read_csv(expected)["prediction"]) == 1


@pytest.mark.slow
def test_a_comparison_keeps_its_fits_and_gives_the_same_scores(tmp_path):
    made = unpacked("comparison", tmp_path) / "results/compare/scalings"
    fits = {path: path.read_bytes() for path in (made / "fits").iterdir()}
    scores = {name: (made / name).read_text() for name in ("scores.csv", "tuned.csv")}
    for name in scores:
        (made / name).unlink()
    succeed([*EVOPREP, "compare", "compare.yaml", "--out", "out", "--cores", "1"], tmp_path)
    assert {name: (made / name).read_text() for name in scores} == scores
    assert fits and {path: path.read_bytes() for path in fits} == fits


@pytest.mark.slow
def test_a_folder_of_advice_is_taken_up(tmp_path):
    out = unpacked("advice", tmp_path)
    made = out / "results/tables/visits"
    columns = list(pd.read_csv(made / "runs.csv"))
    (made / "runs.csv").unlink()  # Even a run that would reuse everything now has work to do.
    command = [*EVOPREP, "run", "visits.csv", "--target", "outcome", "--out", "out", "--cores", "1"]
    succeed([*command, "--", "--configfile", "advice.yaml"], tmp_path)
    assert set(columns) <= set(pd.read_csv(made / "runs.csv"))
    assert (out / "report.html").read_bytes() == (made / "report.html").read_bytes()
    assert load_model(out / "model.json").score(X, VISITS["outcome"]) > 0.7
