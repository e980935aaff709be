"""The workflow inside another one, as docs/running.md shows it and as the catalog deploys it."""

import json
import re
from dataclasses import replace

import pandas as pd
import pytest
import yaml

from tests.compare.examples import entry, table, write_tables
from tests.datasets.servers import serve
from tests.workflow.conftest import TOY
from tests.workflow.harness import CHECKOUT, RUNS

# What `snakedeploy deploy-workflow` writes, but for the address.
DEPLOYED = """
configfile: "config/config.yaml"

module evoprep:
    snakefile: "{url}/workflow/Snakefile"
    config: config

use rule * from evoprep
"""


def importer(folder, snakefile):
    (folder.path / "config").mkdir(parents=True)
    (folder.path / "Snakefile").write_text(snakefile)
    return replace(folder, snakefile=folder.path / "Snakefile")


@pytest.mark.slow
def test_the_documented_importer_gets_the_same_bytes_under_its_prefix(fresh, reference):
    example = re.search(r"```python\n(.*?)```", (CHECKOUT / "docs/running.md").read_text(), re.S)[1]
    folder = importer(fresh, example.replace("../evoprep", str(fresh.installation)))
    (folder.path / "config/config.yaml").write_text("samples: [a, b]\nseed: not ours\n")
    write_tables(folder.path, one=table())
    (folder.path / "toy.data").write_text(TOY)
    folder.configure(
        data_dir=".",
        tables=[{"name": "patients", "path": "data/one.csv", "target": "class"}],
        compare=[
            entry(datasets=["toy", "patients"], methods={"none": None, "mine": "mine.py:Mine"})
        ],
    )
    folder.config = {"evoprep": folder.config}

    planned = folder.planned()
    assert {"all", "evoprep_report", "evoprep_compare_report"} <= planned
    assert any(rule.startswith("evoprep_advise_") for rule in planned)
    assert "evoprep_all" not in planned

    scores = "features/results/compare/trial/scores.csv"
    folder.run(f"features/{RUNS}", scores)
    assert folder.read(f"features/{RUNS}") == reference.read(RUNS)
    assert set(pd.read_csv(folder.path / scores)["dataset"]) == {"toy", "patients"}
    assert json.loads(folder.read("features/results/provenance.json"))["seed"] == 0
    assert folder.read("features/results/format.json") == reference.read("results/format.json")
    assert not {"results", "logs"} & {path.name for path in folder.path.iterdir()}


@pytest.mark.slow
def test_a_deployment_reads_the_rules_from_a_web_address(fresh, reference):
    files = [path for name in ("workflow", "scripts") for path in (CHECKOUT / name).rglob("*")]
    pages = {str(path.relative_to(CHECKOUT)): path.read_bytes() for path in files if path.is_file()}
    splits = "results/scale/splits/monks.npy"
    with serve(pages) as server:
        folder = importer(fresh, DEPLOYED.format(url=server.url))
        (folder.path / "config/config.yaml").write_text(
            (CHECKOUT / "config/config.yaml").read_text()
        )
        folder.run(splits)
    assert folder.read(splits) == reference.read(splits)


def test_the_catalog_finds_what_it_asks_for():
    usage = yaml.safe_load((CHECKOUT / ".snakemake-workflow-catalog.yml").read_text())["usage"]
    assert usage["software-stack-deployment"]["conda"] is True
    explained = re.findall(r"`(\w+)`", (CHECKOUT / "config/README.md").read_text())
    assert yaml.safe_load((CHECKOUT / "config/config.yaml").read_text()).keys() <= set(explained)
