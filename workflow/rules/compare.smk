# Comparisons of any methods on any tables. Nothing is imported or checked until a target needs one.

from evoprep.compare.sources import credits_of
from evoprep.core.files import file_digest
from evoprep.report.layout import template_fingerprint

COMPARISONS = {entry["name"]: entry for entry in config["compare"]}
COMPARE_BASE = Path(config["base_dir"] or "")
COMPARED = "results/compare/{comparison}"
COMPARE_JOB = f"{COMPARED}/fits/jobs/{{job}}"


JOB_OF["compare"] = lambda w: job_of_plan(comparison_plan(w.comparison), int(w.job))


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
            for name in ("scores", "failures", "times", "tuned", "warnings", "datasets")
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
        doubts=lambda wildcards: comparison_plan(wildcards.comparison).doubts,
        credits=lambda wildcards: credits_of(comparison_plan(wildcards.comparison).sources),
        seed=config["seed"],
        code=lambda _: code_fingerprint("evoprep.compare.page"),
        templates=template_fingerprint("evoprep.compare"),
    script:
        "../../scripts/compare_report.py"
