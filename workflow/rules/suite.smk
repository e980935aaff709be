# The suite study: the papers' claims on many tables, beside today's methods.


include: "suite_inputs.smk"


rule suite:
    input:
        "results/suite/claims.csv",
        "results/suite/report.html",


rule suite_collect:
    input:
        downloads=suite_downloads,
        compared=suite_compared,
    output:
        scores="results/suite/scores.csv",
        failures="results/suite/failures.csv",
        datasets="results/suite/datasets.csv",
    log:
        "logs/suite_collect.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(400),
        runtime=minutes(5),
    params:
        credits=lambda _: compare_credits(SUITE_TABLES),
        code=lambda _: code_fingerprint("evoprep.studies.suite.collect"),
    script:
        "../../scripts/suite_collect.py"


rule suite_section:
    input:
        **rules.suite_collect.output,
    output:
        claims="results/suite/claims.csv",
        robustness="results/suite/robustness.csv",
        summary="results/suite/summary.txt",
        section="results/suite/section.json",
        figures=report(
            directory("results/suite/figures"), patterns=["{name}.png"], category="Suite"
        ),
        tables=directory("results/suite/tables"),
    log:
        "logs/suite_section.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(600),
        runtime=minutes(10),
    params:
        suite=config["suite"],
        credits=lambda _: compare_credits(SUITE_TABLES),
        code=lambda _: code_fingerprint(
            "evoprep.studies.suite.robustness",
            "evoprep.studies.suite.section",
            "evoprep.report.sections",
        ),
    script:
        "../../scripts/suite_section.py"


rule suite_page:
    input:
        claims="results/suite/claims.csv",
        datasets="results/suite/datasets.csv",
        section="results/suite/section.json",
        references=RESOURCES / "references.yaml",
    output:
        page=report("results/suite/report.html", category="Suite"),
        references="results/suite/references.bib",
    log:
        "logs/suite_page.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(300),
        runtime=minutes(2),
    params:
        papers=papers_claims,
        config={key: config[key] for key in ("seed", "suite")},
        code=lambda _: code_fingerprint("evoprep.studies.suite.page"),
        templates=template_fingerprint(),
    script:
        "../../scripts/suite_page.py"
