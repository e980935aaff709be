# The studies' claims and sections, joined into one table and one page.

from evoprep.report.layout import template_fingerprint


rule report:
    input:
        claims=expand("results/{study}/claims.csv", study=config["studies"]),
        robustness=expand("results/{study}/robustness.csv", study=config["studies"]),
        sections=expand("results/{study}/section.json", study=config["studies"]),
        datasets="results/datasets.csv",
        references=RESOURCES / "references.yaml",
    output:
        page=report("results/report.html", category="Verdicts"),
        claims=report("results/claims.csv", category="Verdicts"),
        robustness=report("results/robustness.csv", category="Verdicts"),
        references="results/references.bib",
    log:
        "logs/report.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(300),
        runtime=minutes(2),
    params:
        # The data_* keys change no result, and would put a machine's paths on the page.
        config={key: config[key] for key in ["seed", "studies", *config["studies"]]},
        code=lambda _: code_fingerprint("evoprep.report.papers"),
        templates=template_fingerprint(),
    script:
        "../../scripts/report_page.py"
