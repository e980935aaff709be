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


def test_an_inheriting_rule_repeats_what_snakemake_resets():
    text = "\n".join(path.read_text(encoding="utf-8") for path in FILES if path.suffix == ".smk")
    heirs = re.findall(r"^use rule (fit|score) as (\w+) with:\n((?:    .*\n)+)", text, re.M)
    needed = {"fit": "cache: True", "score": "localrule: True"}
    assert len(heirs) > 1
    assert [name for parent, name, body in heirs if needed[parent] not in body] == []
