"""A row of a messy file gets the answer of its true values, wherever the model meets it."""

from dataclasses import replace
from typing import NamedTuple

import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

from evoprep import GPClassifier, load_model
from evoprep.cli import main
from evoprep.gp.programs import combine, constant, variable
from evoprep.models.encoder import Encoder
from evoprep.reading.tables import read_entry
from tests.models.export.cases import saved
from tests.models.export.engines import (
    assert_agrees,
    in_duckdb,
    in_libreoffice,
    in_postgres,
    in_python,
    in_sqlite,
)
from tests.models.export.messy import messy_table

pytestmark = pytest.mark.filterwarnings("ignore:.*which pandas reads as a gap")
SEEDS = range(12)


class Trained(NamedTuple):
    model: object
    true: pd.DataFrame
    file: object
    frames: dict  # These are the file's cells as text and, if that loses nothing, with types.


def _logistic(X, y):
    """Fit a model that reads every feature, so that a mistake in any one shows."""
    encoder = Encoder().fit(X, y)
    encoded = encoder.transform(X)
    centres, gains = encoded.mean(axis=0), 1 / encoded.std(axis=0).clip(0.1)
    fit = LogisticRegression(C=0.05).fit((encoded - centres) * gains, y)
    terms = [combine("sub", variable(at), constant(centre)) for at, centre in enumerate(centres)]
    weights = [[*row * gains, last] for row, last in zip(fit.coef_, fit.intercept_, strict=True)]
    return saved(encoder.features_, encoder.schema_, terms, weights, fit.classes_.tolist())


def _evolved(X, y):
    return GPClassifier(population_size=30, generations=5, random_state=0).fit(X, y)._saved()


def _train(seed, folder):
    true, cells, options = messy_table(seed)
    file = folder / "table.csv"
    cells.to_csv(file, index=False)
    table = read_entry(file, options)
    assert list(table.features) == list(true)
    model = (_logistic if seed % 4 else _evolved)(table.features, table.labels)
    model = replace(model, schema=model.schema.written_as(table.schema))
    model.with_training_ranges(table.features).save(folder / "model.json")
    frames = {"text": cells}
    # A program that guesses types takes 1.250 for 1.25, before any model sees it.
    if not (options["decimal"] and cells["amount due"].str.fullmatch(r"\d+\.\d{3}").any()):
        frames["guessed"] = pd.read_csv(file, keep_default_na=False, na_values=["", "NA"])
    return Trained(load_model(folder / "model.json"), true, file, frames)


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    return {seed: _train(seed, tmp_path_factory.mktemp("table")) for seed in SEEDS}


@pytest.fixture(params=SEEDS)
def trained(request, tables):
    return tables[request.param]


@pytest.mark.slow
def test_the_command(trained):
    model, true, file, _ = trained
    out = file.with_name("answers.csv")
    with pytest.raises(SystemExit, match="0"):
        arguments = [file.with_name("model.json"), file, "--probabilities", "--out", out]
        main(["predict", *map(str, arguments)])
    assert_agrees(pd.read_csv(out), model, true)


@pytest.mark.slow
def test_the_library_python_and_sqlite(trained):
    model, true, _, frames = trained
    names = [f"p_{label}" for label in model.classes]
    for frame in frames.values():
        loaded = pd.DataFrame(model.predict_proba(frame), columns=names)
        assert_agrees(loaded.assign(prediction=model.predict(frame)), model, true)
        assert_agrees(in_python(model, frame), model, true)
        assert_agrees(in_sqlite(model, frame), model, true)


@pytest.mark.slow
def test_duckdb_reading_the_file(trained):
    model, true, file, frames = trained
    for name in frames:
        assert_agrees(in_duckdb(model, file, all_varchar=name == "text"), model, true)
    assert_agrees(in_duckdb(model, true), model, true)


@pytest.mark.slow
def test_postgres(trained, postgres):
    model, true, _, frames = trained
    for frame in [*frames.values(), true]:
        assert_agrees(in_postgres(postgres, model, frame), model, true)


@pytest.mark.slow
def test_libreoffice(tables, tmp_path):
    books = {}
    for seed, (model, true, _, frames) in tables.items():
        # A sheet may mix text with stored values, so one workbook serves for each reading.
        readings = [frame[list(true)].astype(object) for frame in (true, *frames.values())]
        rows = (frame[at : 30 : len(readings)] for at, frame in enumerate(readings))
        books[f"{seed}"] = model, pd.concat(rows).sort_index()
    for seed, found in in_libreoffice(books, tmp_path).items():
        model, true, *_ = tables[int(seed)]
        assert_agrees(found, model, true[:30])


def test_thousands_that_pandas_misread_are_refused_but_text_and_clean_numbers_are_not(tmp_path):
    amounts = pd.Series(range(400, 2400, 50))
    written = amounts.map("{:,}".format).str.replace(",", ".")
    file, new = tmp_path / "table.csv", tmp_path / "new.csv"
    pd.DataFrame({"amount": written, "outcome": amounts > 900}).to_csv(file, index=False)
    table = read_entry(file, {"target": "outcome", "decimal": ","})
    model = _logistic(table.features, table.labels)
    model = replace(model, schema=model.schema.written_as(table.schema))
    for predict in model.predict, lambda frame: in_python(model, frame):
        with pytest.raises(Exception, match=r"'1\.05' could be thousands"):
            predict(pd.read_csv(file))
    clean = pd.DataFrame({"amount": [950.5, 1250]})
    assert_agrees(in_python(model, clean), model, clean)

    model.save(tmp_path / "model.json")
    new.write_text("amount;note\n1,25;a\n1.250;b\n")
    with pytest.raises(SystemExit, match="0"):
        main(
            ["predict", str(tmp_path / "model.json"), str(new), "--out", str(tmp_path / "out.csv")]
        )
    assert pd.read_csv(tmp_path / "out.csv")["prediction"].tolist() == [False, True]
