import os

import numpy as np
import pandas as pd
import pytest

from evoprep.core.files import atomic, read_csv, write_csv, write_text


def test_a_failed_write_keeps_the_old_file_and_leaves_no_other(tmp_path):
    (path := tmp_path / "result.txt").write_text("old")
    with pytest.raises(RuntimeError), atomic(path) as partial:
        partial.write_text("half")
        raise RuntimeError
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("mode", [0o600, 0o664, 0o444])
def test_a_replaced_file_keeps_its_permissions(tmp_path, mode):
    (path := tmp_path / "private.csv").touch()
    path.chmod(mode)
    with atomic(path) as partial:
        partial.write_text("new")
        assert partial.stat().st_mode & 0o077 == 0
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", mode)


def test_a_link_is_written_through(tmp_path):
    (link := tmp_path / "link").symlink_to("folder/file")
    for text in ("new", "newer"):
        write_text(text, link)
        assert link.is_symlink() and (tmp_path / "folder/file").read_text() == text


def test_a_pipe_and_an_open_file_are_written_to(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)) as reader:
        write_text("rows", pipe)
        assert pipe.is_fifo() and reader.read() == "rows"
    with (tmp_path / "log").open("a") as log:
        print("earlier", file=log, flush=True)
        write_text("rows", f"/dev/fd/{log.fileno()}")
    assert (tmp_path / "log").read_text() == "earlier\nrows"


def test_csv_keeps_every_bit_and_text_that_looks_like_a_gap(tmp_path):
    numbers = np.random.default_rng(0).normal(size=300) * ([1e-300, 1, 1e300] * 100)
    frame = pd.DataFrame({"number": numbers, "text": ["NA", "None", 'a,"b"'] * 100})
    write_csv(frame, tmp_path / "frame.csv")
    pd.testing.assert_frame_equal(read_csv(tmp_path / "frame.csv"), frame, check_exact=True)
