# The rules that fit and score. Every study and comparison runs them, or inherits from them.

# Each study's rule file adds itself to these two. One maps a job's wildcards to its `Job`.
JOB_OF = {}
# The other returns, by name, the tidy files that the study's claims and section are made from.
TIDY_FILES = {}
SUITE_TIDY = {
    name: f"results/suite/{name}.csv"
    for name in ("scores", "failures", "warnings", "datasets", "missing")
}


rule compile:
    output:
        touch("results/.compiled/{engine}"),
    log:
        "logs/compile/{engine}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(500),
        runtime=minutes(5),
    params:
        engine="{engine}",
        code=engine_fingerprint,
    script:
        "../../scripts/compile_engine.py"


# A job makes many fits, and looks up those that it has made before. A rule that inherits from
# this one or from `score` must repeat `cache` and `localrule`, which Snakemake resets.
rule fit:
    input:
        data=lambda wildcards: planned_job(wildcards).inputs,
        # This must not be `ancient`: Snakemake would then overlook a change to the job's params
        # whenever `compile` has to run too.
        compiled=lambda w: expand("results/.compiled/{engine}", engine=planned_job(w).engines),
    output:
        fits="results/{study}/jobs/{job}/fits.parquet",
    log:
        "logs/fit/{study}/{job}.log",
    wildcard_constraints:
        study="suite|select",
    cache: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(lambda wildcards: planned_job(wildcards).megabytes),
        # A cluster's cores may be slow, so the limit is ten times the expected time.
        runtime=minutes(lambda wildcards: 3 + planned_job(wildcards).seconds / 6),
    params:
        design=design_of,
        settings=lambda wildcards: planned_job(wildcards).settings,
        seed=config["seed"],
        store=".snakemake/fits/{study}",
        retries=retries,
        code=lambda wildcards: code_fingerprint(design_of(wildcards)),
    script:
        "../../scripts/fit.py"


# The other studies and the comparisons inherit this rule, with their own files.
rule score:
    input:
        unpack(lambda _: suite_fits()),
    output:
        **SUITE_TIDY,
        record="results/suite/run.json",
    log:
        "logs/score.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(1000),
        runtime=minutes(20),
    params:
        design="evoprep.studies.suite.collect",
        config=config["suite"],
        seed=config["seed"],
        code=lambda _: code_fingerprint("evoprep.studies.suite.collect"),
    script:
        "../../scripts/score.py"
