# The select study (Cherpitel et al. 2026): multiobjective feature selection.

from evoprep.studies.select import plan as select_plan

SELECT = config["select"]
SELECT_JOBS = select_plan.jobs(SELECT)
SELECT_SWEEPS = list(select_plan.sweep_points(SELECT))
SELECT_FILES = {
    **{name: f"results/select/{name}.csv" for name in select_plan.JOINED_FILES},
    **{name: f"results/select/first_repeat/{name}.csv" for name in select_plan.EXAMPLE_FILES},
    **({"sensitivity": "results/select/sensitivity.csv"} if SELECT_SWEEPS else {}),
}

JOB_OF["select"] = lambda wildcards: SELECT_JOBS[wildcards.job]
TIDY_FILES["select"] = lambda: SELECT_FILES


rule select:
    input:
        list(SELECT_FILES.values()),
        "results/select/claims.csv",
        "results/select/section.json",


# A job of this rule is one repeat of one data set. The sweeps' jobs are those of the rule `fit`.
use rule fit as select_search with:
    output:
        **{
            name: f"results/{{study}}/jobs/{{job}}/{name}.csv"
            for name in ("columns", "training", *select_plan.EXAMPLE_FILES)
        },
        fits="results/{study}/jobs/{job}/searches.parquet",
    log:
        "logs/{study}_search/{job}.log",
    wildcard_constraints:
        study="select",
        job=r"\w+/\d+",
    cache: True


use rule score as select_score with:
    input:
        unpack(select_repeats),
        sweeps=expand("results/select/jobs/{job}/fits.parquet", job=SELECT_SWEEPS),
        records=source_records(SELECT["datasets"]),
    output:
        **SELECT_FILES,
        record="results/select/run.json",
    log:
        "logs/select_score.log",
    localrule: True
    params:
        design="evoprep.studies.select.collect",
        config=SELECT,
        code=lambda _: code_fingerprint("evoprep.studies.select.collect"),
