"""The two ways in for the rest of the library: a config's entry, and new rows for a model."""

import numpy as np
import pandas as pd
import pytest

from evoprep.core.errors import InputError
from evoprep.reading.rows import read_rows
from evoprep.reading.schema import Column, Schema
from evoprep.reading.tables import read_entry
from tests.reading.test_formats import workbook

VISITS = (
    "id,dose,fold,on,ward,y\n007,1.5,1,2024-01-31,A,a\n8,2,2,2024-02-01,B,?\n9,3,2,2023-05-06,A,b\n"
)
NEEDED = Schema(
    {
        "dose": Column(),
        "site": Column("category", categories=("north", "south")),
        "on": Column("date"),
    }
)


def numbers(*names):
    return Schema(dict.fromkeys(names, Column()))


def test_an_entry_gives_each_column_its_role(save):
    entry = {"name": "visits", "target": "y", "groups": "ward", "sheet": None}
    table = read_entry(save(VISITS), entry, aside=["Fold", "on"])
    assert table.features.to_dict("list") == {"dose": [1.5, 3]}
    assert table.identifiers.to_dict("list") == {"id": ["007", "9"]}
    assert (table.labels.tolist(), table.groups.tolist()) == (["a", "b"], ["A", "A"])
    expected = {"fold": [1, 2], "on": pd.to_datetime(["2024-01-31", "2023-05-06"]).as_unit("us")}
    pd.testing.assert_frame_equal(table.aside, pd.DataFrame(expected))
    with pytest.raises(InputError, match="Line 2 has no value in column 'fold'"):
        read_entry(save(VISITS.replace(",1,", ",,")), entry, aside=["fold"])
    with pytest.raises(InputError, match="Line 2 has no group in column 'ward'"):
        read_entry(save(VISITS.replace(",A,a", ",,a")), entry)


def test_new_rows_are_typed_as_the_model_needs(save):
    text = (
        "ON,id,Site,note,dose,y\n31/01/2024,007,NORTH,x,-9,1.0\n,8,west,,<2,.\n1/2/24,9,NA,z,3,2\n"
    )
    rows = read_rows(save(text), NEEDED, {"na": ["-9"]}, ["Note"], "y", [0, 1])
    np.testing.assert_array_equal(rows.features["dose"], [np.nan, 2, 3])
    assert rows.features["site"].tolist() == ["north", "west", np.nan]
    assert (
        rows.features["on"].tolist() == pd.to_datetime(["2024-01-31", None, "2024-02-01"]).tolist()
    )
    assert rows.copied.to_dict("list") == {"id": ["007", "8", "9"], "note": ["x", "", "z"]}
    assert rows.labels.tolist() == [1, np.nan, "2"]
    assert "In 'Site', the model has never seen 'west'." in rows.notes
    with pytest.raises(InputError, match="The model needs 'site' and 'on'"):
        read_rows(save("dose,y\n1,a\n"), NEEDED, {})
    with pytest.raises(InputError, match="line 3 has 'high'"):
        read_rows(save("dose,y\n1,a\nhigh,b\n"), numbers("dose"), {})


def test_known_categories_match_exactly_first(save):
    known = Schema({"c": Column("category", categories=("hid", "hId", "NA", "'old'"))})
    rows = read_rows(save("c,x\nhId,1\nhid,2\nNA,3\n'old',4\n"), known, {})
    assert rows.features["c"].tolist() == ["hId", "hid", "NA", "'old'"]


def test_a_model_may_know_a_column_by_half_of_its_name(save):
    text = "tree,May,,June,\n,x,z,x,z\n" + "oak,1,2,3,4\n" * 3
    rows = read_rows(save(text), numbers("June", "column_3"), {})
    assert rows.features.iloc[0].tolist() == [3, 2]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("Title\n,\nx,z\n,\n1,2\n\n,\n3,4\n,\n\n", [np.nan, 1, np.nan, 3, np.nan]),
        ("x,z\n1,2\n,\n3,4\n,\nTotal,6\n", [1, np.nan, 3]),
        ('x\n1\n\n3\n""\n\n', [1, np.nan, 3, np.nan]),
        ("x\tz\n1\t2\n\t\n3\t4\n", [1, np.nan, 3]),
        (workbook([["x", "z"], [1, 2], [], [3, 4]]), [1, np.nan, 3]),
        (pd.DataFrame({"x": [1, None, 3]}).to_parquet(), [1, np.nan, 3]),
    ],
    ids=range(6),
)
def test_an_empty_row_keeps_its_place(save, content, expected):
    rows = read_rows(save(content), numbers("x"), {})
    np.testing.assert_array_equal(rows.features["x"], expected)
    assert len(rows.copied) == len(expected)
