# The project study (Estébanez et al. 2005): projections evolved by genetic programming.


include: "project_inputs.smk"


rule project:
    input:
        expand("results/project/{name}.csv", name=[*PROJECT_TABLES, "claims"]),
        "results/project/section.json",


rule project_compile:
    output:
        touch("results/.compiled/project"),
    log:
        "logs/project_compile.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(500),
        runtime=minutes(5),
    params:
        code=code_fingerprint("evoprep.studies.project.runs"),
    script:
        "../../scripts/project_compile.py"


rule project_problem:
    input:
        project_sources,
    output:
        PROJECT_PROBLEM,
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
        code=code_fingerprint("evoprep.studies.project.datasets"),
    script:
        "../../scripts/project_problem.py"


rule project_evolve:
    input:
        problem=PROJECT_PROBLEM,
        compiled=rules.project_compile.output,
    output:
        runs=f"{PROJECT_JOB}/runs.csv",
        history=f"{PROJECT_JOB}/history.csv",
    log:
        "logs/project_evolve/{dataset}/{variant}/{batch}.log",
    cache: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(project_megabytes),
        runtime=minutes(project_minutes),
    params:
        seed=config["seed"],
        dataset="{dataset}",  # the seeds derive from it, so the cache's key must hold it
        variant="{variant}",
        runs=project_batch,
        settings=lambda w: project_plan.search_settings(PROJECT, w.dataset, w.variant),
        code=code_fingerprint("evoprep.studies.project.runs"),
    script:
        "../../scripts/project_evolve.py"


rule project_downstream:
    input:
        problem=PROJECT_PROBLEM,
        runs=lambda wildcards: project_job_files(wildcards.dataset, project_plan.MAIN, "runs"),
        compiled=rules.project_compile.output,
    output:
        runs="results/project/jobs/{dataset}/afterwards.csv",
    log:
        "logs/project_downstream/{dataset}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(400),
        runtime=minutes(3 + PROJECT["repeats"] / 30),
    params:
        seed=config["seed"],
        runs=lambda wildcards: project_plan.option_runs(PROJECT, wildcards.dataset),
        classifiers=lambda wildcards: project_plan.classifiers(PROJECT, wildcards.dataset),
        code=code_fingerprint("evoprep.studies.project.baselines"),
    script:
        "../../scripts/project_downstream.py"


rule project_baselines:
    input:
        problem=PROJECT_PROBLEM,
    output:
        scores="results/project/jobs/{dataset}/baselines.csv",
    log:
        "logs/project_baselines/{dataset}.log",
    cache: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(400),
        runtime=minutes(3 + PROJECT["repeats"] / 10),
    params:
        seed=config["seed"],
        dataset="{dataset}",  # as above
        methods=PROJECT["baselines"],
        n_components=lambda w: project_plan.budget(PROJECT, w.dataset)["n_components"],
        code=code_fingerprint("evoprep.studies.project.baselines"),
    script:
        "../../scripts/project_baselines.py"


rule project_collect:
    input:
        unpack(project_pieces),
    output:
        **{name: f"results/project/{name}.csv" for name in PROJECT_TABLES},
    log:
        "logs/project_collect.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(300),
        runtime=minutes(2),
    params:
        # Snakemake notices a changed set of inputs, but not a changed order.
        order=[PROJECT["datasets"], PROJECT["variants"]["options"]],
        code=code_fingerprint("evoprep.studies.project.collect"),
    script:
        "../../scripts/project_collect.py"


rule project_section:
    input:
        frames=rules.project_collect.output,
        problems=lambda _: expand(PROJECT_PROBLEM, dataset=project_datasets()),
    output:
        claims="results/project/claims.csv",
        robustness="results/project/robustness.csv",
        section="results/project/section.json",
        figures=report(
            directory("results/project/figures"), patterns=["{name}.png"], category="Project"
        ),
        tables=directory("results/project/tables"),
    log:
        "logs/project_section.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(500),
        runtime=minutes(5),
    params:
        seed=config["seed"],
        project=PROJECT,
        code=code_fingerprint(
            "evoprep.studies.project.robustness",
            "evoprep.studies.project.section",
            "evoprep.report.sections",
        ),
    script:
        "../../scripts/project_section.py"
