"""A command replaces only what evoprep wrote. A stand-in for the workflow keeps these quick."""

import re
import sys
import tarfile
from contextvars import copy_context
from pathlib import Path

import pytest

from evoprep.cli import launch, main
from evoprep.cli.ending import Outcome
from evoprep.cli.launch import Launch
from evoprep.cli.ownership import OWN_NAMES
from evoprep.core.files import write_text
from tests.advise.examples import planted

CHECKOUT = Path(__file__).parents[2]
RUN = ["run", "t.csv", "--target", "outcome", "--out", "."]
UNLABELLED = ["run", "t.csv", "--out", "."]


@pytest.fixture(autouse=True)
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    planted(60).to_csv("t.csv", index=False)


@pytest.fixture
def runs(monkeypatch):
    """Each run writes its number into the report and the model."""
    runs = []

    def run(self, config):
        runs.append(config)
        for name in ("model.json", "report.html"):
            write_text(str(len(runs)), f"results/tables/t/{name}")
        return Outcome(Path.cwd(), [Path("results/tables/t/report.html").absolute()])

    monkeypatch.setattr(Launch, "run", run)
    return runs


def refusal(arguments):
    files = {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}
    with pytest.raises(SystemExit) as stop:
        main(arguments)
    assert files == {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}
    return stop.value.code


def succeed(arguments):
    with pytest.raises(SystemExit) as stop:
        main(arguments)
    assert not stop.value.code


@pytest.mark.parametrize(
    "name",
    [
        "report.html",
        "model.json",
        "logs/score.log",
        "results/provenance.json",
        "results/tables/t/runs.csv",
    ],
)
def test_a_users_file_is_refused_before_the_work(name):
    write_text("mine", name)
    assert f"did not write '{name.removesuffix('/t/runs.csv')}'" in refusal(RUN)


def test_our_copies_are_replaced_and_keep_their_permissions_until_they_are_edited(runs):
    succeed(RUN)
    Path("model.json").chmod(0o600)
    Path("results/tables/t/model.json").unlink()  # as a failed run leaves it
    succeed(RUN)
    assert Path("model.json").read_text() == Path("report.html").read_text() == "2"
    assert Path("model.json").stat().st_mode & 0o777 == 0o600
    Path("report.html").write_text("with my remarks")
    assert "has been changed since" in refusal(RUN)


def test_a_run_without_a_model_retires_ours_alone_and_replaces_no_earlier_one(runs):
    write_text("mine", "earlier/model.json")
    succeed(RUN)
    succeed(UNLABELLED)
    assert sorted(path.read_text() for path in Path("earlier").iterdir()) == ["1", "mine"]
    write_text("mine too", "model.json")
    succeed(UNLABELLED)
    assert Path("model.json").read_text() == "mine too"


def test_the_folder_of_an_earlier_release_is_ours(runs):
    with tarfile.open(CHECKOUT / "tests/golden/668f4b0/advice.tar.xz") as archive:
        archive.extractall(filter="data")
    succeed(RUN)
    assert Path("model.json").read_text() == "1"


def test_our_logs_are_no_obstacle_once_the_results_are_deleted(monkeypatch):
    write_text("2025-01-01 12:00:00,000 Started after 0.52 s of CPU time\n", "logs/score.log")
    monkeypatch.setattr(launch, "_snakemake", lambda arguments: sys.exit("It started."))
    with pytest.raises(SystemExit, match="It started"):
        copy_context().run(Launch(Path(), False, 1, ["--verbose"]).run)


def test_an_input_among_the_results_is_refused():
    write_text('{"format": 1}', "results/format.json")
    write_text(Path("t.csv").read_text(), "results/tables/runs/runs.csv")
    assert "writes anew" in refusal(["run", "results/tables/runs/runs.csv", "--out", "."])
    write_text("dataset,method,score\n", "results/compare/c/scores.csv")
    write_text("compare: [{name: c, scores: [results/compare/c/scores.csv]}]", "c.yaml")
    assert "writes anew" in refusal(["compare", "c.yaml"])


def test_every_name_that_the_rules_write_is_known():
    rules = "".join(path.read_text() for path in (CHECKOUT / "workflow").rglob("*.smk"))
    for part, pattern in (("results", r'"results/(\w[\w.]*)["/]'), ("logs", r'"logs/(\w+\.log)"')):
        assert set() < set(re.findall(pattern, rules)) <= set(OWN_NAMES[part].split())
