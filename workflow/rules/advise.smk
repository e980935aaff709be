# Advice on the users' own tables, each with its own report.


include: "advise_inputs.smk"


wildcard_constraints:
    table=r"[A-Za-z0-9][\w-]*",
    part=r"(?!saved)\w+",


rule advise:
    input:
        expand(f"{ADVICE}/report.html", table=TABLES),
        [f"results/tables/{name}/model.json" for name in TABLES if "target" in TABLES[name]],


ruleorder: advise_table > advise_read > advise_run > advise_model > advise_report


# For a small table, one job does the work of the four rules below.
rule advise_table:
    input:
        table=table_file,
        test=lambda wildcards: TEST_PATHS.get(wildcards.table, []),
    output:
        **SAMPLE,
        **SAVED,
        **REPORT,
        part_scores=[f"{ADVICE}/runs/{part}.csv" for part in SUPERVISED_PARTS],
        finals=[f"{ADVICE}/runs/{part}.json" for part in SUPERVISED_PARTS],
    log:
        "logs/advise_table/{table}.log",
    wildcard_constraints:
        table="|".join(AT_ONCE) or "(?!)",
    conda:
        ENVIRONMENT
    threads: splits_side_by_side
    resources:
        mem_mb=memory(600 + config["advise"]["max_rows"] / 50),
        runtime=minutes(10 + config["advise"]["repeats"] * config["advise"]["max_rows"] / 500),
    params:
        **ADVICE_PARAMS,
        **REPORT_PARAMS,
        content=lambda wildcards: table_digest(TABLES[wildcards.table]),
        code=code_fingerprint(
            "evoprep.advise.at_once",
            *(f"evoprep.advise.parts.{part}" for part in SUPERVISED_PARTS),
        ),
    script:
        "../../scripts/advise_table.py"


rule advise_read:
    input:
        table_file,
    output:
        **SAMPLE,
    log:
        "logs/advise_read/{table}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(lambda wildcards: 400 + 8 * table_megabytes(wildcards)),
        runtime=minutes(10),
    params:
        entry=ADVICE_PARAMS["entry"],
        content=lambda wildcards: table_digest(TABLES[wildcards.table]),
        max_rows=config["advise"]["max_rows"],
        folds=config["advise"]["folds"],
        seed=config["seed"],
        code=code_fingerprint("evoprep.advise.sample"),
    script:
        "../../scripts/advise_read.py"


rule advise_run:
    input:
        **SAMPLE,
        earlier=lambda w: [f"results/tables/{w.table}/runs/formula.json"] * (w.part == "subset"),
    output:
        scores=f"{ADVICE}/runs/{{part}}.csv",
        final=f"{ADVICE}/runs/{{part}}.json",
    log:
        "logs/advise_run/{table}/{part}.log",
    cache: True
    priority: lambda wildcards: priority(wildcards.part)
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(500 + config["advise"]["max_rows"] / 50),
        runtime=minutes(5 + config["advise"]["repeats"] * config["advise"]["max_rows"] / 1000),
    params:
        part="{part}",
        settings=lambda w: part_settings(config["advise"], TABLES[w.table], w.part),
        seed=config["seed"],
        code=lambda wildcards: code_fingerprint(f"evoprep.advise.parts.{wildcards.part}"),
    script:
        "../../scripts/advise_run.py"


rule advise_model:
    input:
        **SAMPLE,
        **ADVICE_RUNS,
        table=table_file,
    output:
        **SAVED,
    log:
        "logs/advise_model/{table}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(lambda wildcards: 500 + 16 * table_megabytes(wildcards)),
        runtime=minutes(lambda wildcards: 5 + table_megabytes(wildcards) / 10),
    params:
        **ADVICE_PARAMS,
        content=lambda wildcards: table_digest(TABLES[wildcards.table]),
        code=code_fingerprint("evoprep.advise.final"),
    script:
        "../../scripts/advise_model.py"


rule advise_report:
    input:
        **SAMPLE,
        **ADVICE_RUNS,
        model=saved_and_test_files,
    output:
        **REPORT,
    log:
        "logs/advise_report/{table}.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(500),
        runtime=minutes(5),
    params:
        **ADVICE_PARAMS,
        **REPORT_PARAMS,
        code=code_fingerprint("evoprep.advise.report"),
    script:
        "../../scripts/advise_report.py"
