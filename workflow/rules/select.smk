# The select study (Cherpitel et al. 2026): multiobjective feature selection.


include: "select_inputs.smk"


rule select:
    input:
        expand("results/select/{name}.csv", name=[*SELECT_JOINED, "claims"]),
        "results/select/section.json",


rule select_compile:
    output:
        touch("results/.compiled/select"),
    log:
        "logs/select_compile.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(400),
        runtime=minutes(3),
    params:
        code=code_fingerprint("evoprep.studies.select.runs"),
    script:
        "../../scripts/select_compile.py"


# One job holds a whole repeat, so that its runs and yardsticks share their scores.
rule select_synthetic:
    input:
        compiled=rules.select_compile.output,
    output:
        **select_repeat_files("synthetic"),
    log:
        "logs/select_synthetic/{repeat}.log",
    wildcard_constraints:
        repeat=r"\d+",
    cache: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(500),
        runtime=minutes(select_plan.expected_minutes(SELECT_SYNTHETIC)),
    params:
        seed=config["seed"],
        repeat=lambda wildcards: int(wildcards.repeat),
        settings=SELECT_SYNTHETIC,
        code=code_fingerprint("evoprep.studies.select.runs", "evoprep.studies.select.generators"),
    script:
        "../../scripts/select_synthetic.py"


rule select_real:
    input:
        table=clean_table("{dataset}"),
        splits="results/select/splits/{dataset}.npy",
        compiled=rules.select_compile.output,
    output:
        **select_repeat_files("{dataset}"),
    log:
        "logs/select_real/{dataset}/{repeat}.log",
    wildcard_constraints:
        dataset="|".join(CATALOGUE),
        repeat=r"\d+",
    cache: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(500),
        runtime=minutes(select_plan.expected_minutes(SELECT_REAL)),
    params:
        seed=config["seed"],
        dataset="{dataset}",
        repeat=lambda wildcards: int(wildcards.repeat),
        settings=SELECT_REAL,
        code=code_fingerprint("evoprep.studies.select.runs"),
    script:
        "../../scripts/select_real.py"


rule select_sweep:
    input:
        compiled=rules.select_compile.output,
    output:
        outcomes="results/select/sweeps/{point}.csv",
    log:
        "logs/select_sweep/{point}.log",
    cache: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(500),
        runtime=minutes(lambda w: select_plan.expected_minutes(SELECT_POINTS[w.point])),
    params:
        seed=config["seed"],
        settings=lambda wildcards: SELECT_POINTS[wildcards.point],
        code=code_fingerprint("evoprep.studies.select.sweeps"),
    script:
        "../../scripts/select_sweep.py"


rule select_collect:
    input:
        unpack(select_pieces),
    output:
        **{name: f"results/select/{name}.csv" for name in SELECT_JOINED},
    log:
        "logs/select_collect.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(300),
        runtime=minutes(2),
    params:
        # Snakemake notices a changed set of inputs, but not a changed order.
        order=[SELECT["datasets"], list(SELECT_POINTS)],
    script:
        "../../scripts/join_tables.py"


rule select_section:
    input:
        unpack(select_example),
        **{name: f"results/select/{name}.csv" for name in SELECT_JOINED},
    output:
        claims="results/select/claims.csv",
        robustness="results/select/robustness.csv",
        section="results/select/section.json",
        figures=report(
            directory("results/select/figures"), patterns=["{name}.png"], category="Select"
        ),
        tables=directory("results/select/tables"),
    log:
        "logs/select_section.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(500),
        runtime=minutes(5),
    params:
        config=SELECT,
        code=code_fingerprint(
            "evoprep.studies.select.robustness",
            "evoprep.studies.select.section",
            "evoprep.report.sections",
        ),
    script:
        "../../scripts/select_section.py"
