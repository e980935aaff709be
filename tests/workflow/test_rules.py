"""The workflow stays plain Snakemake, as far as its text shows."""

import re

from tests.workflow.harness import CHECKOUT

INTERNALS = CHECKOUT / "workflow/rules/internals.smk"
FILES = [
    CHECKOUT / "Snakefile",
    CHECKOUT / "workflow/Snakefile",
    *CHECKOUT.glob("workflow/rules/*.smk"),
    *CHECKOUT.glob("scripts/*.py"),
    *CHECKOUT.glob("src/evoprep/cli/*.py"),
]


def attributes_of_workflow(path):
    return set(re.findall(r"\bworkflow\.(\w+)", path.read_text(encoding="utf-8")))


def test_one_file_uses_at_most_five_attributes_of_snakemakes_workflow():
    assert [path for path in FILES if attributes_of_workflow(path)] == [INTERNALS]
    assert len(attributes_of_workflow(INTERNALS)) <= 5
