# The studies' claims and sections, joined into one table and one page.

from evoprep.report.layout import template_fingerprint


rule claims:
    input:
        claims=expand("results/{study}/claims.csv", study=config["studies"]),
        robustness=expand("results/{study}/robustness.csv", study=config["studies"]),
    output:
        claims=report("results/claims.csv", category="Verdicts"),
        robustness=report("results/robustness.csv", category="Verdicts"),
    log:
        "logs/claims.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(200),
        runtime=minutes(2),
    params:
        # Snakemake notices a changed set of inputs, but not a changed order.
        order=config["studies"],
    script:
        "../../scripts/join_tables.py"


rule report_page:
    input:
        claims="results/claims.csv",
        robustness="results/robustness.csv",
        datasets="results/datasets.csv",
        references=RESOURCES / "references.yaml",
        sections=expand("results/{study}/section.json", study=config["studies"]),
    output:
        page=report("results/report.html", category="Verdicts"),
        references="results/references.bib",
    log:
        "logs/report_page.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(300),
        runtime=minutes(2),
    params:
        # The data_* keys change no result, and would put a machine's paths on the page.
        config={key: config[key] for key in ["seed", "studies", *config["studies"]]},
        code=lambda _: code_fingerprint("evoprep.report.papers", "evoprep.studies.suite.beside"),
        templates=template_fingerprint(),
    script:
        "../../scripts/report_page.py"
