# The scale study (Al Shorman et al. 2018): seven standardizations under a GP classifier.

from evoprep.studies.scale import plan as scale_plan

SCALE = config["scale"]
# The kinds of runs that the config asks for. Each has a tidy file of its name.
SCALE_KINDS = list(scale_plan.job_names(SCALE, []))
SCALE_PUBLISHED = {
    f"published/{name}": RESOURCES / f"alshorman2018_{name}.csv"
    for name in ("datasets", "accuracy", "ranks")
}
SCALE_SUMMARIES = ["convergence", "accuracy", "ranks", "ranges", "datasets", "failures", "warnings"]
SCALE_TIDY = {name: f"results/scale/{name}.csv" for name in SCALE_KINDS + SCALE_SUMMARIES}


JOB_OF["scale"] = lambda wildcards: scale_jobs()[wildcards.job]
TIDY_FILES["scale"] = lambda: SCALE_TIDY | SCALE_PUBLISHED


rule scale:
    input:
        SCALE_TIDY.values(),
        "results/scale/claims.csv",
        "results/scale/section.json",


use rule fit as scale_evolve with:
    log:
        "logs/{study}_evolve/{job}.log",
    wildcard_constraints:
        study="scale",
    cache: True


use rule score as scale_score with:
    input:
        unpack(scale_fits),
        tables=lambda _: list(map(clean_table, available(SCALE["datasets"]))),
        published=list(SCALE_PUBLISHED.values()),
        records=source_records(SCALE["datasets"]),
    output:
        **SCALE_TIDY,
        record="results/scale/run.json",
    log:
        "logs/scale_score.log",
    localrule: True
    params:
        # Scoring has a module of its own, so that an edit to it repeats no fit.
        design="evoprep.studies.scale.collect",
        config=SCALE,
        code=lambda _: code_fingerprint("evoprep.studies.scale.collect"),
