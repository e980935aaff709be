"""The exports give the library's reasons, word for word."""

import pandas as pd
import pytest

from evoprep import load_model
from evoprep.core.errors import InputError
from evoprep.gp.programs import combine, constant
from evoprep.models.export import writer
from evoprep.models.export.sql import SqlWriter
from evoprep.models.reason_texts import NO_REASON, REASONS
from tests.models.export.cases import case, of_numbers
from tests.models.export.engines import assert_agrees, in_sqlite
from tests.models.export.test_agreement import _train
from tests.models.export.test_exports import MODEL, run
from tests.models.loans import TABLE, clip, model_of, random_model, times, x


def assert_same(found, model, table):
    assert_agrees(found, model, table)
    assert found[REASONS].to_numpy().tolist() == model.reasons(table).to_numpy().tolist()


@pytest.mark.slow
@pytest.mark.parametrize("seed", [0, 2, 5])
def test_products_of_categories_and_ramps(engine, seed):
    model = random_model(seed)
    assert_same(engine(model, TABLE[:60], reasons=True), model, TABLE[:60])


@pytest.mark.parametrize("name", ["spellings", "stored_formula", "constant"])
def test_other_models(engine, name):
    assert_same(engine(*case(name), reasons=True), *case(name))


@pytest.mark.slow
@pytest.mark.parametrize("seed", [1, 4])
def test_a_messy_file(engine, seed, tmp_path):
    model, true, _, frames = _train(seed, tmp_path)
    assert_same(engine(model, frames["text"], reasons=True), model, true)


def test_columns_take_turns_where_the_query_would_be_too_wide(monkeypatch):
    model = random_model(3)
    monkeypatch.setattr(SqlWriter, "most_columns", 110)
    with pytest.raises(InputError, match="more columns of working"):
        model.export("sql", reasons=True)
    monkeypatch.setattr(writer, "_MOST_AT_ONCE", 20)
    assert_same(in_sqlite(model, TABLE[:20], reasons=True), model, TABLE[:20])


def test_ties_and_rows_that_no_value_explains(engine):
    model = model_of([times([x("plan=plus"), x("region=north")])], [-3, 1], positive=1)
    found = engine(model, TABLE, reasons=True)
    assert {NO_REASON, "plan = plus", "plan = =top"} < set(found["reason_1"])
    assert_same(found, model, TABLE)


def test_formulas_that_are_at_times_undefined(engine):
    ratio = clip(combine("div", x("insured"), x("months")), 0, 0.5)
    logarithm = combine("log", combine("sub", x("months"), constant(2)))
    for terms in [ratio, x("rate")], [ratio, logarithm]:
        model = model_of(terms, [4, 0.2, -1])
        assert_same(engine(model, TABLE, reasons=True), model, TABLE)


def test_numbers_and_names_are_shown_alike(engine):
    values = [1e-5, 0.1 + 0.2, 123456789012.0, 1e15, -2.5e18, -0.0, 1 / 3]
    name = 'it\'s "{0}"\nreason_1'
    content = of_numbers([combine("atan", x("income"))], [1, 0], width=1).to_dict()
    content["features"][0]["column"], content["schema"]["columns"] = name, {name: {}}
    model = load_model(content | {"ranges": {name: [-1e30, -1e30, 1e30, 1e30]}})
    table = pd.DataFrame({name: values, "reason_1": "mine"})
    found = engine(model, table, ["reason_1"], reasons=True)
    assert set(found["reason_1 (2)"]) == {"mine"}
    assert_same(found, model, table)


def test_the_command_adds_reasons_only_where_it_can(capfd):
    assert run(MODEL, "--to", "sql", "--reasons") == 0
    assert capfd.readouterr().out == load_model(MODEL).export("sql", reasons=True)
    with pytest.raises(InputError, match="Only the exports to python, sql and postgres"):
        load_model(MODEL).export("excel", reasons=True)
    with pytest.raises(InputError, match="no reasons"):
        case("stored_projection")[0].export("python", reasons=True)
