# The project study (Estébanez et al. 2005): projections evolved by genetic programming.

from evoprep.studies.project import plan as project_plan

PROJECT = config["project"]
PROJECT_TABLES = {
    name: f"results/project/{name}.csv"
    for name in ("runs", "models", "variants", "history", "baselines", "bayes")
}
RIPLEY_FILES = ["ripley_train", "ripley_test"]
PROJECT_SOURCES = {
    "pima": [clean_table("pima"), "results/project/splits/pima.npy"],
    "ripley": [clean_table(name) for name in RIPLEY_FILES],
}


JOB_OF["project"] = lambda w: project_jobs(w.job.partition("/")[0])[w.job]
TIDY_FILES["project"] = lambda: PROJECT_TABLES | {
    f"problems/{name}": project_plan.PROBLEM.format(dataset=name) for name in project_datasets()
}


rule project:
    input:
        *PROJECT_TABLES.values(),
        "results/project/claims.csv",
        "results/project/section.json",


rule project_problem:
    input:
        lambda wildcards: PROJECT_SOURCES.get(wildcards.dataset, []),
    output:
        project_plan.PROBLEM,
    log:
        "logs/project_problem/{dataset}.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(200),
        runtime=minutes(2),
    params:
        seed=config["seed"],
        dataset="{dataset}",
        drawing=lambda wildcards: project_plan.drawing(PROJECT, wildcards.dataset),
        code=code_fingerprint("evoprep.studies.project.problems"),
    script:
        "../../scripts/project_problem.py"


use rule fit as project_evolve with:
    log:
        "logs/{study}_evolve/{job}.log",
    wildcard_constraints:
        study="project",
    cache: True


use rule score as project_score with:
    input:
        unpack(project_fits),
        problems=lambda _: expand(project_plan.PROBLEM, dataset=project_datasets()),
        records=source_records(PROJECT["datasets"]),
    output:
        **PROJECT_TABLES,
        record="results/project/run.json",
    log:
        "logs/project_score.log",
    localrule: True
    params:
        design="evoprep.studies.project.collect",
        config=PROJECT,
        code=lambda _: code_fingerprint("evoprep.studies.project.collect"),
