import json
from dataclasses import replace

import pandas as pd
import pytest

from evoprep.core.files import write_json
from evoprep.core.lock import LOCKS, Run
from tests.datasets.servers import serve
from tests.workflow.conftest import TOY, add_toy
from tests.workflow.harness import RUNS, copy_installation, scenarios

REPORT = {"report", "all"}
AFTER_THE_RUNS = {"scale_score", "judge", "section", *REPORT}


def rows(folder):
    return set(folder.read(RUNS).splitlines())


def edited_library(folder, tmp_path, module=None):
    """Make the folder run on a copy of the library, with a line added to one module."""
    copy = copy_installation(folder.installation, tmp_path / "edited")
    folder.environment["PYTHONPATH"] = str(copy / "src")
    if module:
        with (copy / f"src/evoprep/{module}.py").open("a") as source:
            source.write("EDITED = True\n")
    return copy


@pytest.mark.slow
def test_a_second_run_does_nothing_even_with_another_source_of_data(finished, tmp_path):
    finished.configure(data_dir=str(tmp_path), data_timeout=1)
    second = finished.run()
    assert "Nothing to be done" in second.output
    assert second.jobs == set()


@pytest.mark.slow
def test_a_new_scenario_and_a_late_data_set_compute_only_what_is_new(finished, reference, tmp_path):
    more = {"datasets": ["toy", "monks"], "scenarios": scenarios("I", "new", "II")}
    finished.configure(data_dir=str(tmp_path), scale=more)

    without_toy = finished.run(RUNS)
    assert without_toy.evolved == {"monks/new"}
    assert "The results lack the data set 'toy'. Put the file 'toy.data'" in without_toy.output

    still_without = finished.run(RUNS)
    assert "Nothing to be done" in still_without.output
    assert "'toy' is missing" in still_without.output

    # Looking at the workflow neither downloads nor deletes, though the file is to be had.
    before, config = finished.results(), finished.config
    with serve({"toy.data": TOY.encode()}) as server:
        finished.configure(data_sources=["upstream"], data_mirror=server.url)
        finished.run(RUNS, "--summary")
        (tmp_path / "toy.data").write_text(TOY)
        assert "download" in finished.planned(RUNS)
        assert (server.requests, finished.results()) == ([], before)
        (tmp_path / "toy.data").unlink()
        assert finished.run("results/data/sources/toy.json").jobs == {"download/toy"}
    finished.config = config

    assert finished.run(RUNS).evolved == {"toy/I", "toy/new", "toy/II"}
    assert rows(reference) < rows(finished)

    # New data under the same name: only that data set's jobs are repeated.
    add_toy(edited_library(finished, tmp_path), TOY + "1,1,1\n")
    (tmp_path / "toy.data").write_text(TOY + "1,1,1\n")
    finished.run("results/datasets.csv")
    assert b"toy,data_dir,40,2" in finished.read("results/datasets.csv")
    plan = finished.dry_run(RUNS)
    assert plan.count("wildcards: study=scale, job=toy/") == 3
    assert "job=monks" not in plan


@pytest.mark.slow
def test_more_methods_and_repeats_leave_the_other_runs_as_they_were(finished, reference):
    finished.configure(scale={"methods": ["zscore", "vector", "minmax", "original"], "repeats": 4})
    finished.run(RUNS)
    assert len(pd.read_csv(finished.path / RUNS)) == 2 * 4 * 4
    assert rows(reference) < rows(finished)


@pytest.mark.slow
def test_another_seed_would_repeat_all_from_the_splits_on_and_only_unlock_clears_a_lock(finished):
    lock = finished.path / LOCKS / "evoprep-0.json"
    write_json(Run.current("cluster")._replace(host="login2")._asdict(), lock)
    (partial := finished.path / "results/.partial-1-runs.csv").touch()
    finished.configure(seed=1)
    assert finished.planned() == {"split", "scale_evolve", *AFTER_THE_RUNS}
    finished.run("--unlock")
    assert (lock.exists(), partial.exists()) == (False, True)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("module", "expected"),
    [
        ("gp/interpreter", {"compile", "scale_evolve", *AFTER_THE_RUNS}),
        ("studies/scale/figures", {"section", *REPORT}),
    ],
)
def test_an_edit_repeats_exactly_what_depends_on_it(finished, tmp_path, module, expected):
    edited_library(finished, tmp_path, module)
    assert finished.planned() == expected


@pytest.mark.slow
def test_a_second_folder_takes_its_runs_from_the_cache(finished, reference, tmp_path):
    (cache := tmp_path / "my cache").mkdir()
    finished.environment["SNAKEMAKE_OUTPUT_CACHE"] = str(cache)
    first = finished.run(RUNS, "--cache", "--forcerun", "scale_evolve")
    assert first.evolved == {"monks/I", "monks/II"}
    assert len({entry.name[:64] for entry in cache.iterdir()}) == 2

    # A folder that lists another data set, and looks for data in another place.
    second = replace(finished, path=tmp_path / "second")
    second.configure(data_dir=str(tmp_path), scale={"datasets": ["toy", "monks"]})
    assert second.run(RUNS, "--cache").evolved == set()
    assert finished.read(RUNS) == second.read(RUNS) == reference.read(RUNS)
    costs = json.loads(second.read("results/provenance.json"))["rules"]["scale_evolve"]
    assert (costs["jobs"], costs["jobs_measured"]) == (2, 0)

    def would_use_cache():
        plan = second.dry_run(RUNS, "--cache", "--forcerun", "scale_evolve")
        return "will be obtained from global between-workflow cache" in plan

    assert would_use_cache()
    second.configure(seed=1)
    assert not would_use_cache()
    second.configure(seed=0)
    edited_library(second, tmp_path, "studies/scale/design")
    assert not would_use_cache()
