# The suite study: the papers' claims on many tables, beside today's methods.

from evoprep.studies.suite import plan as suite_plan

JOB_OF["suite"] = suite_job
TIDY_FILES["suite"] = lambda: SUITE_TIDY


rule suite:
    input:
        scores="results/suite/scores.csv",
        datasets="results/suite/datasets.csv",
        claims="results/suite/claims.csv",
        section="results/suite/section.json",
        references=RESOURCES / "references.yaml",
    output:
        page=report("results/suite/report.html", category="suite"),
        references="results/suite/references.bib",
        summary="results/suite/summary.txt",
    log:
        "logs/suite.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(400),
        runtime=minutes(5),
    params:
        papers=papers_claims,
        config={key: config[key] for key in ("seed", "suite")},
        code=lambda _: code_fingerprint("evoprep.studies.suite.section"),
        templates=lambda _: template_fingerprint("evoprep.studies.suite"),
    script:
        "../../scripts/suite_page.py"
