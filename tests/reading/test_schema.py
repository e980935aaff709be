"""What a training file's cells mean, and that new cells mean the same."""

from datetime import timedelta

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evoprep.core.errors import InputError
from evoprep.core.names import tidy
from evoprep.reading.dates import parse_duration
from evoprep.reading.numbers import parse_number
from evoprep.reading.rows import read_rows
from evoprep.reading.scanning import read_numbers
from evoprep.reading.schema import Column, Schema
from evoprep.reading.spellings import find_class
from evoprep.reading.tables import read_entry
from tests.reading.test_formats import workbook

STEPS = np.arange(1, 31)
CLOCKS = [f"{step // 4}:{step:02}:05" for step in STEPS]
WEIGHTS = [f"{step + 0.5} kg" for step in STEPS]


def text(**columns):
    rows = max(map(len, columns.values()))
    frame = pd.DataFrame({name: np.resize(cells, rows) for name, cells in columns.items()})
    return frame.assign(y=np.resize(["a", "b"], rows)).to_csv(index=False, sep="\t")


@pytest.fixture
def learn(save):
    return lambda cells, **options: read_entry(
        save(text(x=cells)), {"target": "y", "header": True} | options
    )


@pytest.mark.parametrize(
    ("cells", "options", "expected"),
    [
        (["044", "101", "044", "007"], {}, ["044", "101"]),
        (["04", "11", "04"], {"keep": "x"}, ["04", "11"]),
        (["04", "11", "04"], {}, [4, 11]),
        (["035", "7", "61"], {}, [35, 7]),
        ([f"{37 * step:05}" for step in STEPS], {}, [37, 74]),
        (CLOCKS, {}, [65, 125]),
        ([f"{step}:30" for step in STEPS], {}, [5400, 9000]),
        (["2h 5min", *(f"{step} min" for step in STEPS)], {}, [7500, 60]),
        (WEIGHTS, {}, [1.5, 2.5]),
        (["-9", *(f"{step},25°C" for step in STEPS)], {"na": "-9"}, [np.nan, 1.25]),
        (["36 months", "60 months"] * 9, {}, ["36 months", "60 months"]),
        (["Y", "no", "TRUE", "Y", "0", "no", "maybe"], {}, ["Y", "no", "Y", "Y", "no"]),
        (["1", "0", "yes", "1", "0"], {}, ["1", "0", "1"]),
        (["Y", "T", "N", "F", "A"] * 2, {}, ["Y", "T", "N", "F"]),
        (["30AUG2022:03:15:00"], {}, [pd.Timestamp("2022-08-30 03:15")]),
    ],
)
def test_a_training_column_is_read_as_it_is_meant(learn, cells, options, expected):
    found = learn(cells, **options).features["x"].tolist()[: len(expected)]
    pd.testing.assert_series_equal(pd.Series(found), pd.Series(expected), check_dtype=False)


def test_measurements_that_could_be_on_two_scales_are_refused(learn):
    with pytest.raises(InputError, match="'x' has numbers in several units, 'kg' and 'g'"):
        learn([*WEIGHTS, "300 g"])
    with pytest.raises(InputError, match=r"'x' should hold durations.*line 32 has '48:24'"):
        learn([*CLOCKS, "48:24"])
    with pytest.raises(InputError, match="line 32, '45' has no unit"):
        learn([*CLOCKS, "45"])


def test_labels_of_yes_and_no_are_two_classes(read):
    labels = ["Y", "N", "yes", "Y", "FALSE", "N", "1"]
    y = read("x,y\n" + "".join(f"0.5,{label}\n" for label in labels))[1]
    assert y.tolist() == ["Y", "N", "Y", "Y", "N", "N", "Y"]
    assert [find_class(label, ["N", "Y"]) for label in ("true", "0", "n", "x")] == [1, 0, 0, None]


THOUSANDS, COMMAS = (["1.250", "900"], {"decimal": ","}), (["1,250", "0,5"], {})
DAY_FIRST = ["31/01/2024", "01/02/2024"], {}


@pytest.mark.parametrize(
    ("training", "cells", "expected"),
    [
        (THOUSANDS, ["1.300"], [1300]),
        (THOUSANDS, ["1300", "12.5"], [1300, 12.5]),
        (THOUSANDS, ["1.300", "12.5"], "'1.300' could be a fraction"),
        (COMMAS, ["1,300"], [1.3]),
        (COMMAS, ["1.300", "0.567"], [1.3, 0.567]),
        (COMMAS, ["1.300"], "'1.300' could be a fraction"),
        ((["1.5"], {}), ["1,300"], "'1,300' could be a fraction"),
        ((["1.5"], {}), ["1,300", "2,5"], [1.3, 2.5]),
        ((["1.5"], {}), ["yes"], "should hold numbers"),
        ((["1", "0"], {}), ["yes", "F", "TRUE"], [1, 0, 1]),
        ((["1,5", "-99,5"], {"na": "-99.5"}), ["-99.50", "NA", "2"], [np.nan, np.nan, 2]),
        ((["12%", "40%"], {}), ["0.25", "30%"], [0.25, 0.3]),
        ((["12%", "40%"], {}), ["25"], "'25' could be a percentage"),
        ((WEIGHTS, {}), ["2.5 kg", "3"], [2.5, 3]),
        ((WEIGHTS, {}), ["300 g"], "has '300 g'"),
        ((CLOCKS, {}), ["0:01:30", "90", "PT1M30S"], [90, 90, 90]),
        (DAY_FIRST, ["03/04/2024", "2024-05-06"], pd.to_datetime(["2024-04-03", "2024-05-06"])),
        (DAY_FIRST, ["03/04/2024", "12/31/2024"], pd.to_datetime(["2024-03-04", "2024-12-31"])),
        ((["2024-01-31"], {}), ["03/04/2024"], "could have the day or the month first"),
        ((["044", "101", "A17"], {}), ["044", "101", "44.0"], ["044", "101", "044"]),
        ((["None", "Mild"], {}), ["None", "mild.", "NA"], ["None", "Mild", np.nan]),
        ((["yes", "no"], {}), ["Y", "TRUE", "1", "f", "2"], ["yes", "yes", "yes", "no", "2"]),
    ],
)
def test_new_cells_mean_the_same_in_a_file_and_in_a_frame(learn, save, training, cells, expected):
    schema = learn(training[0], **training[1]).schema
    for read in (
        lambda: read_rows(save(text(x=cells)), schema, {}).features["x"],
        lambda: schema.apply(pd.DataFrame({"x": cells}))["x"],
    ):
        if isinstance(expected, str):
            with pytest.raises(InputError, match=expected):
                read()
        else:
            found, wanted = (pd.Series(list(each)) for each in (read(), expected))
            pd.testing.assert_series_equal(found, wanted, check_dtype=False)


def test_a_stored_number_has_no_decimal_mark(learn, save):
    schema = learn(THOUSANDS[0], decimal=",", na="-9").schema
    book = save(workbook([["x", "z"], [1.251, 1], ["1.251", 7], [-9, 2]]))
    frame = pd.DataFrame({"x": [1.251, "1.251", -9]})
    for found in read_rows(book, schema, {}).features["x"], schema.apply(frame)["x"]:
        np.testing.assert_array_equal(found, [1.251, 1251, np.nan])


@pytest.mark.parametrize("least", ["200", "0"])
def test_thousands_that_a_program_took_for_a_fraction_are_refused(learn, save, least):
    schema = learn(["1.250", "900", least], decimal=",", na="1,5").schema
    misread = pd.read_csv(save("x\n900\n1.250\n"))
    with pytest.raises(InputError, match=r"row 1, '1\.25' could be thousands"):
        schema.apply(misread)
    with pytest.raises(InputError, match=r"line 2, '1\.25' could be thousands"):
        read_rows(save(misread.to_parquet()), schema, {})
    clean = pd.DataFrame({"x": [2, 950.5, 1250.5, 0.25, 1.5]})
    np.testing.assert_array_equal(schema.apply(clean)["x"], [2, 950.5, 1250.5, 0.25, np.nan])
    # The commands apply the schema to the text, and the model applies it again to the numbers.
    parsed = read_rows(save(text(x=["1,25", "1.250"])), schema, {}).features
    assert schema.apply(schema.found_in(parsed))["x"].tolist() == [1.25, 1250]


def test_a_fraction_like_those_of_training_is_no_misreading(learn):
    schema = learn(["2.250", "1,2"], decimal=",").schema
    assert schema.apply(pd.DataFrame({"x": [1.25]}))["x"].tolist() == [1.25]


def test_what_pandas_made_of_a_category_is_restored_or_named():
    def applied(cells, *known):
        schema = Schema({"x": Column("category", categories=known)})
        return schema.apply(pd.DataFrame({"x": cells}))["x"].tolist()

    assert applied([44, 101], "044", "101") == ["044", "101"]
    with pytest.raises(InputError, match="row 1, '44' could be any of the codes '044' and '44'"):
        applied([101, 44], "044", "44", "101")
    with pytest.warns(UserWarning, match="'None', which pandas reads as a gap"):
        applied(["Mild", np.nan], "Mild", "None")


def test_forgetting_categories_changes_no_cell_that_is_read():
    known = ("044", "44", "Ann", "ann", "NA", "Bob", *(f"name {at}" for at in range(20)))
    whole = Schema({"x": Column("category", categories=known)})
    kept = whole.keeping({"x": {"044", "ann"}})
    assert kept.columns["x"].categories == ("044", "44", "Ann", "ann", "NA")
    cells = pd.DataFrame({"x": [*known, "ANN", "0044"]})
    assert kept.apply(cells)["x"].tolist() == whole.apply(cells)["x"].tolist()


@given(st.timedeltas(timedelta(-30), timedelta(30)))
def test_durations_agree_with_python_and_pandas(duration):
    texts = [str(duration), str(pd.Timedelta(duration)), pd.Timedelta(abs(duration)).isoformat()]
    seconds = duration.total_seconds()
    expected = [seconds, seconds, abs(seconds)]
    assert list(map(parse_duration, texts)) == pytest.approx(expected, abs=1e-6)


CELLS = st.lists(st.sampled_from([*"-.,%$( )<e0", "1", "250"]), max_size=7).map("".join).map(tidy)


@pytest.mark.slow
@given(st.lists(CELLS | st.from_regex(r"-?[0-9]{1,4}([.,][0-9]{1,4})?(e-?[0-9])?", fullmatch=True)))
def test_many_numbers_are_read_as_one_is(cells):
    expected = [[parse_number(cell, mark) for cell in cells] for mark in ".,"]
    np.testing.assert_array_equal(read_numbers(cells), expected)


ROWS = "grade,dose,age\ngood,900,31\npoor,400,52\ngood,200,43\n"
GRADE = {"grade": Column("category", categories=("good", "poor", "average", "very good"))}
DOSE = {"dose": Column(), "age": Column()}


@pytest.mark.parametrize("columns", [GRADE | DOSE, DOSE], ids=["read", "unread"])
@pytest.mark.parametrize(
    ("last", "rows"),
    [
        ("average,1200,20\n", 4),
        ("mean,1200,\n", 4),
        ("Total,1500,126\n", 3),
        ("Altogether,1500,126\nSource: our records\n", 3),
        ("Mean,500,42.0\n", 3),
        ("poor,1500,7\n", 4),
    ],
)
def test_a_footer_is_told_from_a_row_by_what_it_holds(save, columns, last, rows):
    found = read_rows(save("Trial of 2024\n" + ROWS + last), Schema(columns), {})
    assert len(found.features) == rows
    assert found.features["dose"].tolist()[:3] == [900, 400, 200]


def test_a_known_category_makes_a_row_and_units_do_not(save):
    content = ROWS.replace("age\n", "age\n,mg,years\n") + "very good,,\naverage,500,42\n"
    found = read_rows(save(content), Schema(GRADE | DOSE), {})
    assert found.features["grade"].tolist() == ["good", "poor", "good", "very good", "average"]
    assert "Skipped line 2, 'mg years', which is not a row of data." in found.notes
