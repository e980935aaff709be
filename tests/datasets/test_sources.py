import errno
import fcntl
import os
import re
import shutil
import socket
import threading
from dataclasses import replace
from unittest.mock import Mock

import pytest

from evoprep.config.loading import load_config
from evoprep.core.errors import InputError
from evoprep.datasets.catalogue import Entry, Layout, Upstream, WheelCopy, read_catalogue
from evoprep.datasets.clean import clean_text, text_fingerprint
from evoprep.datasets.records import MISSING, SourceRecord, write_record
from evoprep.datasets.sources import Supplier, retry_missing
from tests.datasets.servers import (
    SLOW,
    build_wheel,
    refusing_url,
    self_signed_certificate,
    serve,
    sha256,
)

FILE = "toy table (1).data"
PUBLISHED = b"id,a,b,kind\r\n1,1.50,2,no\r\n2,?,4,no\r\n3,-0,6,yes\r\n" + b"\r\n" * 200
IN_WHEEL = "@relation toy\n@data\n0, 6, positive\n1.5, 2, negative\n"
METHODS = {"methods": {"none": None}, "classifiers": {"gp": "evoprep.GPClassifier"}}
CLEAN_ROWS = sorted(["1.5,2.0,0", "0.0,6.0,1"], key=text_fingerprint)
CLEAN = "\n".join(["x1,x2,class", *CLEAN_ROWS, ""])


@pytest.fixture
def entry(tmp_path, monkeypatch):
    """A data set with a copy in a wheel, on an index that is a folder."""
    monkeypatch.chdir(tmp_path)
    (index := tmp_path / "index").mkdir()
    for name in [name for name in os.environ if name.startswith("PIP_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(index))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    wheel_sha256 = build_wheel(index, {"toy/toy.dat": IN_WHEEL})
    return Entry(
        *("toy", "Toy", 2, 2, text_fingerprint(CLEAN), "the tests", "none"),
        upstream=Upstream(FILE, sha256(PUBLISHED), Layout(["no", "yes"], drop=[0], header=True)),
        wheel=WheelCopy("toy==1.0", wheel_sha256, "toy/toy.dat", Layout(["negative", "positive"])),
    )


def supplier(*sources, mirror=None, **settings):
    defaults = {"data_dir": None, "data_timeout": 5, "missing_data": "skip"}
    return Supplier.from_config(
        defaults | settings | {"data_sources": sources, "data_mirror": mirror}
    )


def test_sources_are_tried_in_order_and_give_the_same_table(entry, tmp_path):
    (tmp_path / FILE).write_bytes(PUBLISHED)
    with serve({FILE: PUBLISHED}) as server:
        everywhere = supplier("wheel", "upstream", mirror=server.url, data_dir=str(tmp_path))
        records = [everywhere.supply(entry)]
        assert server.requests == []
        (tmp_path / FILE).unlink()
        records.append(everywhere.supply(entry))
        server.files.clear()
        records.append(everywhere.supply(entry))
    assert [record.source for record in records] == ["data_dir", "upstream", "wheel"]
    assert [clean_text(entry, record) for record in records] == [CLEAN] * 3


def test_the_catalogues_url_is_used_without_a_mirror(entry):
    with serve({"old/path.data": PUBLISHED}) as server:
        entry = replace(entry, upstream=replace(entry.upstream, url=f"{server.url}/old/path.data"))
        assert supplier().supply(entry).source == "missing"
        assert supplier("upstream").supply(entry).source == "upstream"
        assert len(server.requests) == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("404", "answered 404"),
        ("502", "answered 502 Bad Gateway"),
        ("429 wait 3600", "answered 429, and asks to wait 3600 seconds"),
        ("reset", "broke off (Connection reset by peer)"),
        ("stall", "did not answer in time"),
        ("stall halfway", "did not answer in time"),
        ("trickle", "did not answer in time"),
        ("cut off", "broke off"),
        ("wrong checksum", "is not the published file"),
    ],
)
def test_a_bad_download_is_named_and_never_used(entry, caplog, fault, cause):
    with serve({FILE: PUBLISHED}, fault) as server:
        timeout = 0.15 if "in time" in cause else 5
        record = supplier("upstream", mirror=server.url, data_timeout=timeout).supply(entry)
    assert (record.source, record.text) == ("missing", "")
    assert cause in caplog.text
    assert f"Put the file '{FILE}' in the folder that data_dir names" in caplog.text


@pytest.mark.parametrize(
    "fault", ["slow", "reset", "502", "503 wait 0", "cut off", "stall halfway"]
)
def test_a_passing_fault_loses_no_data(entry, fault):
    with serve({FILE: PUBLISHED}, first_faults=[fault]) as server:
        sources = supplier("upstream", mirror=server.url, data_timeout=SLOW / 1.5)
        assert sources.supply(entry).text == PUBLISHED.decode()
    assert len(server.requests) == (1 if fault == "slow" else 2)


def test_retries_back_off_and_wait_as_long_as_the_server_asks(entry):
    with serve({FILE: PUBLISHED}, first_faults=["429 wait 1", "502"]) as server:
        assert supplier("upstream", mirror=server.url).supply(entry).source == "upstream"
    first, second, third = server.times
    assert second - first >= 1
    assert third - second >= 0.5


@pytest.mark.slow
@pytest.mark.parametrize("fault", ["reset", "502"])
def test_a_file_that_keeps_failing_does_not_condemn_its_host(entry, fault):
    with serve({FILE: PUBLISHED}, first_faults=[fault] * 4) as server:
        sources = supplier("upstream", mirror=server.url)
        assert [sources.supply(entry).source for _ in range(2)] == ["missing", "upstream"]


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl to make a certificate")
def test_a_refused_certificate_is_named_and_can_be_trusted(entry, tmp_path, monkeypatch, caplog):
    certificate = self_signed_certificate(tmp_path / "toy.pem")
    with serve({FILE: PUBLISHED}, certificate=certificate) as server:
        sources = supplier("upstream", mirror=server.url)
        assert sources.supply(entry).source == "missing"
        assert re.search(r"certificate was refused \(self.signed certificate\)", caplog.text)
        sources.downloads.forget_failures()
        monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(certificate))
        assert sources.supply(entry).source == "upstream"


@pytest.mark.parametrize(("pause", "cause"), [(0, "up (No such name)"), (60, "up in time")])
def test_a_name_server_that_fails_or_hangs_is_named(entry, monkeypatch, caplog, pause, cause):
    def look_up(*arguments):
        over.wait(pause)
        raise socket.gaierror(socket.EAI_NONAME, "No such name")

    over = threading.Event()
    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    with refusing_url() as url:
        assert supplier("upstream", mirror=url, data_timeout=0.5).supply(entry).source == "missing"
    over.set()
    assert f"could not be looked {cause}" in caplog.text


@pytest.mark.slow
def test_the_package_index_gets_the_same_patience(entry, tmp_path, monkeypatch, caplog):
    wheel = next((tmp_path / "index").iterdir())
    files = {"toy/": f'<a href="/{wheel.name}">toy</a>'.encode(), wheel.name: wheel.read_bytes()}
    monkeypatch.delenv("PIP_NO_INDEX")
    monkeypatch.delenv("PIP_FIND_LINKS")
    monkeypatch.setenv("PIP_NO_CACHE_DIR", "1")
    sources = supplier("wheel", data_timeout=SLOW / 1.5)
    with refusing_url() as url:
        monkeypatch.setenv("PIP_INDEX_URL", url)
        assert sources.supply(entry).source == "missing"
    assert "Connection refused" in caplog.text
    sources.downloads.forget_failures()
    with serve(files, "slow", first_faults=["reset", "502"]) as server:
        monkeypatch.setenv("PIP_INDEX_URL", server.url)
        assert sources.supply(entry).source == "wheel"


def test_a_wheel_is_fetched_on_a_file_system_without_locks(entry, monkeypatch):
    monkeypatch.setattr(fcntl, "lockf", Mock(side_effect=OSError(errno.ENOLCK, "No locks")))
    assert supplier("wheel").supply(entry).source == "wheel"


def test_a_dead_host_is_waited_for_once_in_a_run(entry, tmp_path):
    with serve({FILE: PUBLISHED}, "stall") as server:
        supplier("upstream", mirror=server.url, data_timeout=0.15).supply(entry)
        server.fault = None
        assert supplier("upstream", mirror=server.url).supply(entry).source == "missing"
        next_run = supplier("upstream", mirror=server.url)
        next_run.downloads.forget_failures()
        assert next_run.supply(entry).source == "upstream"


def test_a_refused_connection_falls_back_to_a_wheel_fetched_once(entry, tmp_path, caplog):
    caplog.set_level("INFO")
    with refusing_url() as url:
        assert supplier("upstream", "wheel", mirror=url).supply(entry).source == "wheel"
    assert "could not be reached (Connection refused)" in caplog.text
    next((tmp_path / "index").iterdir()).unlink()
    assert supplier("wheel").supply(entry).source == "wheel"


def test_a_wheel_that_is_absent_or_altered_is_refused(entry, tmp_path, caplog):
    absent = replace(entry, wheel=replace(entry.wheel, requirement="toy==2.0"))
    assert supplier("wheel").supply(absent).source == "missing"
    assert "pip could not download toy==2.0" in caplog.text
    build_wheel(tmp_path / "index", {"toy/toy.dat": IN_WHEEL + "7, 7, positive\n"})
    assert supplier("wheel").supply(entry).source == "missing"
    assert "toy==1.0 is not the published file" in caplog.text
    assert not list(tmp_path.glob(".snakemake/downloads/*.whl"))


def test_missing_data_can_be_an_error_that_names_the_cause(entry, tmp_path):
    (tmp_path / FILE).write_bytes(PUBLISHED.replace(b"\r\n", b"\n"))
    with pytest.raises(InputError, match=r"'toy'.*other line endings.*Put the file"):
        supplier(data_dir=str(tmp_path), missing_data="fail").supply(entry)


def test_data_dir_must_be_a_folder(tmp_path):
    with pytest.raises(InputError, match="data_dir must be a folder"):
        supplier(data_dir=str(tmp_path / "absent"))


def test_a_wrong_catalogue_entry_is_explained(entry, tmp_path):
    (tmp_path / FILE).write_bytes(PUBLISHED)
    record = supplier(data_dir=str(tmp_path)).supply(entry)
    with pytest.raises(InputError, match=f"has the fingerprint {entry.fingerprint}"):
        clean_text(replace(entry, fingerprint="unknown"), record)
    with pytest.raises(InputError, match="layout for 'toy' does not fit"):
        clean_text(replace(entry, upstream=replace(entry.upstream, layout=Layout(["a"]))), record)


@pytest.mark.parametrize(
    ("changes", "asked"),
    [
        ({}, {"sonar", "australian", "ripley_test"}),
        ({"suite": {"datasets": ["haberman"]}}, {"sonar", "ripley_test"}),
        (
            {"compare": [{"name": "mine", "datasets": ["pima"], **METHODS}]},
            {"sonar", "australian", "pima"},
        ),
    ],
)
def test_a_run_asks_again_only_for_the_missing_data_sets_that_its_config_names(
    tmp_path, monkeypatch, changes, asked
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    names = ["sonar", "australian", "ripley_test", "pima"]
    for name in names:
        write_record(SourceRecord(name, MISSING), tmp_path / f"{name}.json")
    write_record(SourceRecord("haberman", "wheel", "1,2"), tmp_path / "haberman.json")
    project = {"datasets": ["ellipse" if "compare" in changes else "ripley"]}
    with serve({}) as server:
        sources = {"data_sources": ["upstream"], "data_mirror": server.url}
        studies = {"scale": {"datasets": ["monks"]}, "project": project}
        retry_missing(tmp_path, load_config(sources | studies | changes))
    files = [f"/{read_catalogue()[name].upstream.file}" for name in asked]
    assert sorted(server.requests) == sorted(files)
    assert len(list(tmp_path.glob("*.json"))) == 5
