"""A researcher's folder, made from the code and the configs in docs/extending.md."""

import re

import pandas as pd
import yaml

from evoprep.config.loading import merged
from tests.report.reading import assert_legible, text_of
from tests.workflow.harness import CHECKOUT, Folder, tiny

# The study that each of the guide's methods joins, and a table that must show it.
REACHED = {
    "signed_log": ("scale", "table4_accuracy"),
    "lexicase": ("scale", "methods"),
    "coverage": ("select", "formulations_synthetic"),
    "medians": ("project", "ripley_drawn_baselines"),
}


def blocks(language):
    guide = (CHECKOUT / "docs/extending.md").read_text(encoding="utf-8")
    return re.findall(rf"```{language}\n(.*?)```", guide, re.DOTALL)


def write_methods(path):
    path.mkdir(exist_ok=True)
    (path / "my_methods.py").write_text("\n".join(blocks("python")), encoding="utf-8")


def own_folder(path, **options):
    """Return a folder with the guide's methods in the three studies, each as small as can be."""
    write_methods(path)
    first, second, _ = map(yaml.safe_load, blocks("yaml"))
    config = tiny("scale") | tiny("select") | tiny("project")
    lexicase = merged(
        first["scale"]["scenarios"][1], {"classifier": {"params": {"generations": 2}}}
    )
    folder = Folder(path, merged(config, second), **options)
    folder.configure(
        scale={
            "methods": [*config["scale"]["methods"], second["scale"]["methods"][-1]],
            "scenarios": [*config["scale"]["scenarios"], lexicase],
        },
        select={"datasets": ["synthetic"], "inits": ["fixed"], "sensitivity": []},
        project={"datasets": ["ripley"]},
    )
    return folder


def assert_each_reached_its_study(folder):
    results = folder.path / "results"
    claims, page = pd.read_csv(results / "claims.csv"), text_of(results / "report.html")
    for name, (study, table) in REACHED.items():
        judged = claims[(claims["study"] == study) & claims["id"].str.startswith(f"added/{name}")]
        assert len(judged) and judged["effect"].notna().any(), name
        assert name in (results / study / f"tables/{table}.csv").read_text(encoding="utf-8")
        assert f"{name} beats the paper" in page
    for study in folder.config["studies"]:
        assert_legible(results / study)
