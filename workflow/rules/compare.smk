# Comparisons of any methods on any tables. Nothing is imported or checked until a target needs one.

from evoprep.compare.plan import plan_comparison
from evoprep.compare.sources import credits_of
from evoprep.core.errors import inside
from evoprep.core.files import file_digest
from evoprep.report.layout import template_fingerprint

COMPARISONS = {entry["name"]: entry for entry in config["compare"]}
COMPARE_BASE = Path(config["base_dir"] or "")
COMPARED = "results/compare/{comparison}"
COMPARE_JOB = f"{COMPARED}/fits/jobs/{{job}}"


@once
def comparison_plan(name):
    with plain_errors(), inside(f"the comparison {name!r}"):
        return plan_comparison(COMPARISONS[name], config["tables"], COMPARE_BASE)


def table_file_of(source):
    if source.identity["kind"] == "catalogue":
        return clean_table(source.name)
    return source.path or SOURCE_RECORD.format(dataset=source.download)


def job_of_plan(plan, number):
    """The job's settings identify the contents of the user's files, so their dates must not repeat it."""
    tables = plan.tables(supplied, number)
    job = plan.job(number, tables, [table_file_of(source) for source in tables.values()])
    records = source_records(plan.downloads(number))
    # A file that a job makes must not be ancient, or Snakemake could overlook changed params.
    inputs = [
        path if str(path).startswith("results/data/") else ancient(path) for path in job.inputs
    ]
    return job._replace(inputs=[*inputs, *records])


JOB_OF["compare"] = lambda w: job_of_plan(comparison_plan(w.comparison), int(w.job))


def scores_from_elsewhere(wildcards):
    return [str(COMPARE_BASE / name) for name in COMPARISONS[wildcards.comparison]["scores"]]


def comparison_fits(wildcards):
    plan = comparison_plan(wildcards.comparison)
    jobs = expand(COMPARE_JOB, comparison=wildcards.comparison, job=plan.jobs(supplied))
    return {
        "fits": [f"{job}.parquet" for job in jobs],
        "datasets": [f"{job}.datasets.csv" for job in jobs],
    }


rule compare:
    input:
        expand(f"{COMPARED}/report.html", comparison=COMPARISONS),


use rule fit as compare_fit with:
    output:
        fits="results/{study}/{comparison}/fits/jobs/{job}.parquet",
        times="results/{study}/{comparison}/fits/jobs/{job}.times.json",
        datasets="results/{study}/{comparison}/fits/jobs/{job}.datasets.csv",
    log:
        "logs/{study}_fit/{comparison}/{job}.log",
    wildcard_constraints:
        study="compare",
        comparison=r"[\w-]+",
        job=r"\d+",
    cache: True
    params:
        design="evoprep.compare.design",
        store=lambda _, output: str(Path(output.fits).parents[1]),
        code=lambda _: code_fingerprint("evoprep.compare.design"),


use rule score as compare_score with:
    input:
        unpack(comparison_fits),
        records=lambda w: source_records(comparison_plan(w.comparison).downloads()),
        elsewhere=scores_from_elsewhere,
    output:
        **{
            name: f"{COMPARED}/{name}.csv"
            for name in ("scores", "failures", "times", "tuned", "datasets")
        },
    log:
        "logs/compare_score/{comparison}.log",
    wildcard_constraints:
        comparison=r"[\w-]+",
    localrule: True
    params:
        design="evoprep.compare.scores",
        config=lambda wildcards: {
            "order": comparison_plan(wildcards.comparison).order,
            "metrics": COMPARISONS[wildcards.comparison]["metrics"],
            "elsewhere": list(map(file_digest, scores_from_elsewhere(wildcards))),
        },
        # Without this, a change to the fits would go unnoticed once their folder is deleted.
        fits=lambda wildcards: comparison_plan(wildcards.comparison).digest,
        code=lambda _: code_fingerprint("evoprep.compare.design", "evoprep.compare.scores"),


rule compare_report:
    input:
        **rules.compare_score.output,
        records=lambda w: source_records(comparison_plan(w.comparison).downloads()),
    output:
        page=report(f"{COMPARED}/report.html", category="Comparison {comparison}"),
        ranks=f"{COMPARED}/ranks.csv",
        verdicts=f"{COMPARED}/verdicts.csv",
        pairs=f"{COMPARED}/pairs.csv",
        summary=f"{COMPARED}/summary.txt",
        methods=f"{COMPARED}/methods.tex",
        references=f"{COMPARED}/references.bib",
        figures=directory(f"{COMPARED}/figures"),
        latex=directory(f"{COMPARED}/tables"),
    log:
        "logs/compare_report/{comparison}.log",
    wildcard_constraints:
        comparison=r"[\w-]+",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(800),
        runtime=minutes(10),
    params:
        comparison=lambda wildcards: COMPARISONS[wildcards.comparison],
        credits=lambda wildcards: credits_of(comparison_plan(wildcards.comparison).sources),
        seed=config["seed"],
        code=lambda _: code_fingerprint("evoprep.compare.page"),
        templates=template_fingerprint("evoprep.compare"),
    script:
        "../../scripts/compare_report.py"
