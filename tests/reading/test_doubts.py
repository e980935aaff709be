"""Doubt is settled by an option or a message, never by dropping data."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evoprep.core.errors import InputError
from evoprep.reading.tables import read_entry, read_table

RNG = np.random.default_rng(0)
AREAS = RNG.integers(30_000, 200_000, 60)


def labelled(*labels):
    return "x,y\n" + "".join(f"{row}.5,{label}\n" for row, label in enumerate(labels))


def column(values, name="x", header=True):
    frame = pd.DataFrame({name: values, "other": 0.5, "y": np.resize(["a", "b"], len(values))})
    return frame.to_csv(index=False, header=header)


@pytest.mark.parametrize("gap", [".", "-", ".a", "NA", "?", "#N/A"])
def test_a_mark_in_a_target_of_numbers_is_a_gap(read, gap):
    X, y = read(labelled(0, 1, gap, 1))
    assert (X["x"].tolist(), y.tolist()) == ([0.5, 1.5, 3.5], [0, 1, 1])


@pytest.mark.parametrize(
    "labels", [("EU", "US", "NA"), ("odd", "even", "null"), ("yes", "no", "."), ("1", "2", "none")]
)
def test_a_label_that_may_be_a_gap_needs_an_option(read, labels):
    with pytest.raises(InputError, match=f"line 4, '{labels[2]}' could be a class or a gap.*--na"):
        read(labelled(*labels))
    assert read(labelled(*labels), keep="y")[1].tolist() == list(labels)
    assert read(labelled(*labels), na=[])[1].tolist() == list(labels)
    assert read(labelled(*labels), na=labels[2])[1].astype(str).tolist() == list(labels[:2])


def test_a_dash_among_words_is_a_class_with_a_warning(save):
    entry = {"target": "y"}
    assert "line 4, '-'" in read_entry(save(labelled("yes", "no", "-")), entry).warnings[0]
    assert not read_entry(save(labelled("+", "-", "+")), entry).warnings


def test_na_sets_the_gaps(read):
    X, _ = read("n,c,y\n-99.0,NA,a\nND,EU,b\n?,ND,a\n4,EU,b\n5,EU,a\n", na=[-99, "ND"], header=True)
    np.testing.assert_array_equal(X["n"], [np.nan, np.nan, np.nan, 4, 5])
    assert X["c"].tolist() == ["NA", "EU", np.nan, "EU", "EU"]


def test_a_bound_is_its_limit_and_a_word_is_refused(read):
    values = ["<0.5", "> 100", "≤2", *np.arange(20) + 0.25]
    assert read(column(values))[0]["x"].tolist()[:4] == [0.5, 100, 2, 0.25]
    with pytest.raises(InputError, match=r"line 25 has 'ND'.*--na"):
        read(column([*values, "ND", "BDL", "trace"]))
    assert read(column([*values, "ND"]), keep="x")[0]["x"].dtype == "category"
    assert read(column(["<0.5"] * 20 + values[3:9]))[0]["x"].dtype == float
    for grades in (["1", "2", ">2"], ["<30", ">=30"]):
        assert read(column(grades * 6))[0]["x"].tolist() == grades * 6


@pytest.mark.filterwarnings("ignore:.*looks like an id")
@pytest.mark.parametrize(
    ("content", "is_id"),
    [
        (column(AREAS, header=False), False),
        (column(np.sort(AREAS), header=False), False),
        (column(np.arange(60) + 70_001, header=False), True),
        (column(AREAS, "order_id"), True),
        (column(AREAS % 3, "region_id"), False),
        (column(AREAS % 3, "patient_id"), True),
        (column(AREAS / 7, "ID"), False),
        (column(AREAS / 7, ""), False),
        (column([f"zone{row // 2}" for row in range(60)]), False),
        (column([f"{area:x}z" for area in AREAS]), True),
    ],
    ids=lambda value: str(value)[:20],
)
def test_an_id_needs_strong_evidence_and_keep_overrules_it(read, content, is_id):
    assert read(content)[0].shape[1] == 2 - is_id
    first = "1" if content[0].isdigit() else content.split(",")[0] or "row names"
    assert read(content, keep=first)[0].shape[1] == 2


def test_renamed_columns_are_noted(save):
    notes = read_entry(save("x,x,y\n1,2,a\n3,4,b\n"), {}).notes
    assert "Some columns share a name; called the later ones 'x (2)'." in notes


SPELLINGS = ["%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%d.%m.%y", "%d %b %Y"]
SPELLINGS += ["%d-%b-%y", "%B %d, %Y", "%a, %d %B %Y", "%d%b%Y", "%b. %d %Y"]
TIMES = ["", " %H:%M", "T%H:%M:%S.%fZ", " %I:%M:%S %p", " %H:%M:%S-05:30", " %H:%M +0100"]


@given(
    st.lists(st.datetimes(pd.Timestamp("1970"), pd.Timestamp("2068")), max_size=3),
    st.sampled_from(SPELLINGS),
    st.sampled_from(TIMES),
)
def test_dates_agree_with_pandas(tmp_path_factory, moments, day, time):
    texts = [moment.strftime(day + time) for moment in [pd.Timestamp("2024-12-31"), *moments]]
    (path := tmp_path_factory.getbasetemp() / "dates.csv").write_text(column([*texts, "?"]))
    form = day + time.replace("-05:30", "%z").replace("+0100", "%z")
    expected = pd.to_datetime([*texts, None], format=form, utc=True).tz_localize(None)
    found = read_table(path, dates="auto", header=True)[0]["x"]
    np.testing.assert_array_equal(found, expected.as_unit("us"))


def test_day_and_month_are_not_guessed(read, save):
    content = column(["01/01/2024", "01/02/2024", "05/03/2024"])
    with pytest.raises(InputError, match=r"line 3, '01/02/2024' could have.*--dates dmy"):
        read_entry(save(content), {})
    assert list(read(content)[0]) == ["other"]
    assert read(content, dates="dmy")[0]["x"].dt.month.tolist() == [1, 2, 3]
    assert read(content, dates="mdy")[0]["x"].dt.month.tolist() == [1, 1, 5]
    with pytest.raises(InputError, match="line 4, '12/31/2024' is not a date like the others"):
        read(column(["30/12/2024", "31/12/2024", "12/31/2024"]), dates="dmy")
