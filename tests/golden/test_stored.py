"""What users stored with a release still opens, and predicts as it did."""

import json
import pickle
import shutil
import tarfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from sklearn.base import clone, is_classifier

from evoprep import load_model
from evoprep.cli import main
from tests.workflow.harness import Folder

RELEASE = Path(__file__).with_name("29dab50")
OUTPUTS = json.loads((RELEASE / "estimators.json").read_text())
FORMULAS = json.loads(Path(__file__).with_name("formulas.json").read_text())
PATIENTS = pd.read_csv(RELEASE / "patients.csv")
X = PATIENTS[["age", "dose mg", "pulse"]].fillna(70)


def unpickled(name):
    return pickle.loads((RELEASE / f"{name}.pickle").read_bytes())


@pytest.mark.parametrize("name", OUTPUTS)
def test_a_pickle_gives_what_it_gave(name):
    for estimator in (unpickled(name), pickle.loads(pickle.dumps(unpickled(name)))):
        for key, expected in OUTPUTS[name].items():
            found = getattr(estimator, key)
            found = found(X[:20]) if callable(found) else found
            if key == "predict_proba":
                # This alone uses NumPy's exp, whose last digit depends on the processor.
                np.testing.assert_allclose(found, expected, rtol=1e-14)
            else:
                np.testing.assert_array_equal(found, expected)


def test_an_old_classifier_still_shortens_and_refuses_gaps():
    model = unpickled("modern")
    assert model.shortened(3).formula_ == model.front_.set_index("length").loc[3, "formula"]
    with pytest.raises(ValueError, match="'pulse' has NaN"):
        model.predict(PATIENTS[X.columns])


@pytest.mark.parametrize("name", FORMULAS)
def test_a_seed_gives_its_formula(name):
    y = PATIENTS["outcome"] == "ill" if name == "modern" else PATIENTS["outcome"]
    fitted = clone(unpickled(name)).fit(X, y)
    found = getattr(fitted, "formula_", None) or getattr(fitted, "formulas_", None)
    assert (found or fitted.get_feature_names_out().tolist()) == FORMULAS[name]


@pytest.mark.parametrize("kind", ["formula", "logistic", "projection"])
def test_a_model_of_format_1_predicts_as_it_did(kind, tmp_path):
    path, expected = (RELEASE / f"model_{kind}.{suffix}" for suffix in ("json", "csv"))
    with pytest.raises(SystemExit, match="0"):
        main(["predict", str(path), str(RELEASE / "patients.csv"), "--out", f"{tmp_path}/out.csv"])
    assert (tmp_path / "out.csv").read_bytes() == expected.read_bytes()
    model = load_model(path)
    assert is_classifier(model)
    assert model.score(PATIENTS.iloc[:, ::-1], pd.read_csv(expected)["prediction"]) == 1


def test_a_model_of_format_3_predicts_as_it_did():
    folder = RELEASE.with_name("format3")
    rows = pd.read_csv(folder / "parcels.csv", sep=";", dtype=str, keep_default_na=False)
    found = load_model(folder / "model.json").predict_proba(rows)[:, 1]
    np.testing.assert_allclose(found, pd.read_csv(folder / "model.csv")["p_late"], rtol=1e-12)


@pytest.mark.slow
def test_a_results_folder_is_taken_up_with_nothing_lost(tmp_path):
    folder = Folder(tmp_path / "run", yaml.safe_load((RELEASE / "config.yaml").read_text()))
    with tarfile.open(RELEASE / "results.tar.xz") as archive:
        archive.extractall(folder.path, filter="data")
    shutil.copy(RELEASE / "patients.csv", folder.path)
    before, runs = folder.results(), pd.read_csv(folder.path / "results/scale/runs.csv")
    folder.run()
    assert before.keys() <= folder.results().keys()
    after = pd.read_csv(folder.path / "results/scale/runs.csv")
    pd.testing.assert_frame_equal(after[runs.columns], runs, check_exact=True)
    assert (
        load_model(folder.path / "results/tables/patients/model.json").score(
            PATIENTS, PATIENTS["outcome"]
        )
        > 0.6
    )
