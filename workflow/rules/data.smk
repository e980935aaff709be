# From a source to a clean table and its splits.


rule clean:
    input:
        SOURCE_RECORD,
    output:
        clean_table("{dataset}"),
    log:
        "logs/clean/{dataset}.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(200),
        runtime=minutes(2),
    params:
        # The rule needs no code fingerprint, because its script checks the table's own.
        dataset="{dataset}",
    script:
        "../../scripts/data_clean.py"


rule split:
    input:
        clean_table("{dataset}"),
    output:
        "results/{study}/splits/{dataset}.npy",
    log:
        "logs/split/{study}/{dataset}.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(200),
        runtime=minutes(2),
    params:
        seed=config["seed"],
        dataset="{dataset}",
        repeats=lambda wildcards: config[wildcards.study]["repeats"],
        train_fraction=lambda wildcards: config[wildcards.study]["train_fraction"],
        code=code_fingerprint("evoprep.datasets.dataset"),
    script:
        "../../scripts/data_split.py"


rule datasets:
    input:
        source_records(DATASETS),
    output:
        "results/datasets.csv",
    log:
        "logs/datasets.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(200),
        runtime=minutes(2),
    params:
        # This repeats the job when the record of a missing data set was deleted for a new attempt.
        available=lambda _: available(DATASETS),
        entries=[entry.description() for entry in DATASETS.values()],
        code=code_fingerprint("evoprep.datasets.records"),
    script:
        "../../scripts/data_summary.py"
