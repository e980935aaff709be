import numpy as np
import pandas as pd
import pytest

from evoprep.core.files import atomic, read_csv, write_csv


def test_a_failed_write_keeps_the_old_file_and_leaves_no_other(tmp_path):
    (path := tmp_path / "result.txt").write_text("old")
    with pytest.raises(RuntimeError), atomic(path) as partial:
        partial.write_text("half")
        raise RuntimeError
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_csv_keeps_every_bit_and_text_that_looks_like_a_gap(tmp_path):
    numbers = np.random.default_rng(0).normal(size=300) * ([1e-300, 1, 1e300] * 100)
    frame = pd.DataFrame({"number": numbers, "text": ["NA", "None", 'a,"b"'] * 100})
    write_csv(frame, tmp_path / "frame.csv")
    pd.testing.assert_frame_equal(read_csv(tmp_path / "frame.csv"), frame, check_exact=True)
