# The studies' claims and sections, joined into one table and one page.

from evoprep.report.layout import template_fingerprint


rule report:
    input:
        unpack(report_inputs),
        references=RESOURCES / "references.yaml",
    output:
        page=report("results/{run}report.html", category="Verdicts"),
        claims=report("results/{run}claims.csv", category="Verdicts"),
        robustness=report("results/{run}robustness.csv", category="Verdicts"),
        references="results/{run}references.bib",
    log:
        "logs/{run}report.log",
    wildcard_constraints:
        run=ANY_RUN,
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(300),
        runtime=minutes(2),
    params:
        records=lambda w: {study: study_record(w.run, study) for study in studies_of(w.run)},
        stored=lambda wildcards: STORED_RUNS.get(wildcards.run),
        code=lambda _: code_fingerprint("evoprep.report.papers"),
        templates=template_fingerprint(),
    script:
        "../../scripts/report_page.py"
