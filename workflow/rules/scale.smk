# The scale study (Al Shorman et al. 2018): seven standardizations under a GP classifier.


include: "scale_inputs.smk"


rule scale:
    input:
        expand("results/scale/{name}.csv", name=["runs", "accuracy", "ranks", "claims"]),
        "results/scale/section.json",


rule scale_compile:
    output:
        touch("results/.compiled/scale"),
    log:
        "logs/scale_compile.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(500),
        runtime=minutes(5),
    params:
        code=code_fingerprint("evoprep.estimators.classifier.paper"),
    script:
        "../../scripts/scale_compile.py"


rule scale_evolve:
    input:
        table=clean_table("{dataset}"),
        splits="results/scale/splits/{dataset}.npy",
        compiled=rules.scale_compile.output,
    output:
        runs="results/scale/jobs/{dataset}/{scenario}/runs.csv",
        convergence="results/scale/jobs/{dataset}/{scenario}/convergence.csv",
    log:
        "logs/scale_evolve/{dataset}/{scenario}.log",
    cache: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(500),
        runtime=minutes(
            lambda w: scale_minutes(w.dataset, SCALE_SCENARIOS[w.scenario], SCALE["repeats"])
        ),
    params:
        seed=config["seed"],
        dataset="{dataset}",
        scenario=lambda wildcards: SCALE_SCENARIOS[wildcards.scenario],
        methods=SCALE["methods"],
        code=code_fingerprint("evoprep.studies.scale.runs"),
    script:
        "../../scripts/scale_evolve.py"


rule scale_variants:
    input:
        table=clean_table("{dataset}"),
        splits="results/scale/splits/{dataset}.npy",
        compiled=rules.scale_compile.output,
    output:
        runs="results/scale/jobs/{dataset}/variants.csv",
    log:
        "logs/scale_variants/{dataset}.log",
    cache: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(500),
        runtime=minutes(
            lambda w: scale_minutes(
                w.dataset, SCALE["scenarios"][0], SCALE["repeats"] * (SCALE_FIXED_SPLITS + 1)
            )
        ),
    params:
        seed=config["seed"],
        dataset="{dataset}",
        scenario=SCALE["scenarios"][0],
        methods=SCALE["methods"],
        fixed_splits=SCALE_FIXED_SPLITS,
        scale_first=SCALE["scale_first"],
        code=code_fingerprint("evoprep.studies.scale.variants"),
    script:
        "../../scripts/scale_variants.py"


rule scale_modern_compile:
    input:
        # It shares compiled code with the paper's GP, which two jobs should not compile at once.
        rules.scale_compile.output,
    output:
        touch("results/.compiled/scale_modern"),
    log:
        "logs/scale_modern_compile.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(500),
        runtime=minutes(5),
    params:
        code=code_fingerprint("evoprep.studies.scale.second_arm"),
    script:
        "../../scripts/scale_modern_compile.py"


rule scale_modern:
    input:
        table=clean_table("{dataset}"),
        splits="results/scale/splits/{dataset}.npy",
        compiled=rules.scale_modern_compile.output,
    output:
        runs="results/scale/jobs/{dataset}/modern.csv",
    log:
        "logs/scale_modern/{dataset}.log",
    cache: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(500),
        runtime=minutes(
            lambda w: scale_minutes(
                w.dataset, SCALE["scenarios"][0], SCALE_MODERN_REPEATS, slowness=30
            )
        ),
    params:
        seed=config["seed"],
        dataset="{dataset}",
        budget={key: SCALE["scenarios"][0][key] for key in ("population", "generations")},
        methods=SCALE["methods"],
        repeats=SCALE_MODERN_REPEATS,
        code=code_fingerprint("evoprep.studies.scale.second_arm"),
    script:
        "../../scripts/scale_modern.py"


rule scale_yardsticks:
    input:
        table=clean_table("{dataset}"),
        splits="results/scale/splits/{dataset}.npy",
    output:
        runs="results/scale/jobs/{dataset}/yardsticks.csv",
    log:
        "logs/scale_yardsticks/{dataset}.log",
    cache: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(400),
        runtime=minutes(3 + SCALE["repeats"] / 30),
    params:
        seed=config["seed"],
        dataset="{dataset}",
        models=SCALE["yardsticks"],
        code=code_fingerprint("evoprep.studies.scale.baselines"),
    script:
        "../../scripts/scale_yardsticks.py"


rule scale_collect:
    input:
        scale_pieces,
    output:
        "results/scale/{table}.csv",
    log:
        "logs/scale_collect/{table}.log",
    wildcard_constraints:
        table="|".join(["runs", "convergence", *SCALE_ADDITIONS]),
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(300),
        runtime=minutes(2),
    params:
        # Snakemake notices a changed set of inputs, but not a changed order.
        order=scale_pieces,
    script:
        "../../scripts/scale_collect.py"


rule scale_tables:
    input:
        runs="results/scale/runs.csv",
        variants=["results/scale/variants.csv"] if SCALE["scale_first"] else [],
        published=SCALE_PUBLISHED,
    output:
        accuracy="results/scale/accuracy.csv",
        ranks="results/scale/ranks.csv",
        claims="results/scale/claims.csv",
        robustness="results/scale/robustness.csv",
    log:
        "logs/scale_tables.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(400),
        runtime=minutes(5),
    params:
        seed=config["seed"],
        train_fraction=SCALE["train_fraction"],
        code=code_fingerprint("evoprep.studies.scale.tables", "evoprep.studies.scale.claims"),
    script:
        "../../scripts/scale_tables.py"


rule scale_section:
    input:
        frames=expand(
            "results/scale/{name}.csv",
            name=["runs", "accuracy", "ranks", "convergence", "claims", "robustness"]
            + [name for name, wanted in SCALE_ADDITIONS.items() if wanted],
        ),
        data=lambda _: [clean_table(name) for name in available(SCALE["datasets"])],
        published=SCALE_PUBLISHED,
    output:
        section="results/scale/section.json",
        figures=report(
            directory("results/scale/figures"), patterns=["{name}.png"], category="Scale"
        ),
        tables=directory("results/scale/tables"),
    log:
        "logs/scale_section.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(500),
        runtime=minutes(5),
    params:
        seed=config["seed"],
        scale=SCALE,
        code=code_fingerprint("evoprep.studies.scale.section", "evoprep.report.sections"),
    script:
        "../../scripts/scale_section.py"
