import json
from dataclasses import replace
from importlib.metadata import version

import pandas as pd
import pytest
import yaml

from evoprep.datasets.catalogue import read_catalogue
from tests.workflow.harness import CHECKOUT, RUNS, tiny

STUDIES = ["scale", "select", "project"]


@pytest.mark.slow
def test_all_studies_give_the_same_bytes_on_1_and_16_cores(finished, tmp_path):
    serial = finished  # which has run the scale study on one core already
    serial.configure(studies=STUDIES, **{study: tiny(study)[study] for study in STUDIES[1:]})
    serial.environment.pop("NUMBA_CACHE_DIR", None)
    parallel = replace(serial, path=tmp_path / "parallel")
    parallel.run(cores=16)
    output = serial.run(cores=1).output
    assert serial.differences(parallel) == []
    assert list(pd.read_csv(serial.path / "results/claims.csv")["study"].unique()) == STUDIES
    assert b"ripley_train,missing,," in serial.read("results/datasets.csv")
    assert b"synth.tr" in serial.read("results/report.html")
    assert "Claims of the select study: F" in output
    assert output.endswith("Report: results/report.html\n")

    again = serial.run().output
    assert "Nothing to be done" in again
    assert again.endswith("Report: results/report.html\n")


@pytest.mark.slow
def test_scale_gives_the_same_bytes_on_another_processor_and_in_another_order(fresh, reference):
    fresh.environment["NUMBA_CPU_NAME"] = "generic"
    fresh.configure(scale={"scenarios": reference.config["scale"]["scenarios"][::-1]})
    fresh.run(RUNS, cores=2)
    jobs = {name: content for name, content in fresh.results().items() if "/jobs/" in name}
    assert len(jobs) == 2
    assert jobs.items() <= reference.results().items()


def test_provenance_says_what_ran_on_what_and_at_what_cost(reference):
    record = json.loads(reference.read("results/provenance.json"))
    assert record["format"] == json.loads(reference.read("results/format.json"))["format"]
    assert record["seed"] == record["config"]["seed"] == 0
    assert record["config"]["scale"]["datasets"] == ["monks"]
    assert record["versions"]["numba"] == version("numba")
    fingerprint = read_catalogue()["monks"].fingerprint
    assert record["data"] == {"monks": {"source": "generated", "fingerprint": fingerprint}}
    assert record["rules"]["scale_evolve"]["jobs"] == 2
    for cost in record["rules"].values():
        assert cost["jobs_measured"] == cost["jobs"]
        assert cost["cpu_seconds"] > 0
        assert 0 < cost["peak_memory_mb"] < 500


def test_the_conda_environment_pins_the_versions_that_are_tested():
    environment = yaml.safe_load((CHECKOUT / "envs/evoprep.yaml").read_text())
    pins = dict(pin.split("==") for pin in environment["dependencies"][-1]["pip"])
    assert pins == {package: version(package) for package in pins}
