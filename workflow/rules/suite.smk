# The suite study: the papers' claims on many tables, beside today's methods.

from evoprep.studies.suite import plan as suite_plan


@once
def suite_plans():
    with plain_errors():
        return suite_plan.plans(config["suite"])


def suite_job(wildcards):
    question, number = wildcards.job.split("/")
    return job_of_plan(suite_plans()[question], int(number))


JOB_OF["suite"] = suite_job
TIDY_FILES["suite"] = lambda: dict(rules.score.output.items())


def suite_fits():
    """Return the files of each question's jobs, and the records of the tables' downloads."""
    fits = {
        question: [f"results/suite/jobs/{question}/{n}/fits.parquet" for n in plan.jobs(supplied)]
        for question, plan in suite_plans().items()
    }
    downloads = suite_plans()[suite_plan.TABLES].downloads()
    return fits | {"records": source_records(downloads)}


def papers_claims(wildcards):
    """Read the verdicts that other studies have left. As inputs they would be brought up to date."""
    paths = [RESULTS / name / "claims.csv" for name in ("scale", "select", "project")]
    return [path.read_text(encoding="utf-8") for path in paths if path.exists()]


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
