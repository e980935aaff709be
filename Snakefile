# evoprep: how should a table's features be prepared before classifying?


include: "workflow/rules/internals.smk"
include: "workflow/rules/common.smk"
include: "workflow/rules/data.smk"
include: "workflow/rules/scale.smk"
include: "workflow/rules/select.smk"
include: "workflow/rules/project.smk"
include: "workflow/rules/advise.smk"
include: "workflow/rules/compare.smk"
include: "workflow/rules/report.smk"
include: "workflow/rules/start.smk"
include: "workflow/rules/provenance.smk"


# These take seconds, which is less than a cluster's queue does.
localrules:
    scale_tables,
    scale_section,
    select_section,
    project_section,


pass_cache_to_cluster()

PAPERS = ["results/datasets.csv", "results/claims.csv", "results/report.html"]


rule all:
    default_target: True
    input:
        PAPERS if config["studies"] else [],
        rules.advise.input,
        rules.compare.input,
