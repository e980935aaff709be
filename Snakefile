# evoprep: how should a table's features be prepared before classifying?


include: "workflow/rules/common.smk"
include: "workflow/rules/data.smk"
include: "workflow/rules/provenance.smk"


# SCAFFOLD: becomes plain includes once every part exists.
for part in ["scale", "select", "project", "advise", "report"]:
    if (ROOT / f"workflow/rules/{part}.smk").exists():

        include: f"workflow/rules/{part}.smk"


PAPERS = ["results/datasets.csv", "results/claims.csv", "results/report.html"]


rule all:
    default_target: True
    input:
        PAPERS if config["studies"] else [],
        rules.advise.input if config.get("tables") else [],
