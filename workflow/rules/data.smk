# From a source to a clean table and its splits.


# A checkpoint, because the studies leave out a data set that no source supplies. Its script reads
# the data_* settings from the config and not from params: all sources give the same table, so a
# change of source must neither repeat a job nor change a cache key.
checkpoint download:
    input:
        lambda wildcards: look_again(wildcards.dataset),
    output:
        SOURCE_RECORD,
    log:
        "logs/download/{dataset}.log",
    priority: 100  # the jobs after a download are unknown until it has run
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(200),
        runtime=minutes(5),
    params:
        dataset="{dataset}",
        fingerprint=lambda wildcards: DOWNLOADS[wildcards.dataset].fingerprint,
    script:
        "../../scripts/data_download.py"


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
        # No code fingerprint: the result is checked against the one that download has as a param.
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
        expand(SOURCE_RECORD, dataset=list(DATASETS)),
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
        entries=[entry.description() for entry in DATASETS.values()],
        code=code_fingerprint("evoprep.datasets.records"),
    script:
        "../../scripts/data_summary.py"
