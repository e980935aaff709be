# Fetching data sets, and leaving out those that no source supplies.

from evoprep.datasets.records import is_missing

SOURCE_RECORD = "results/data/sources/{dataset}.json"


def late_file(wildcards):
    """Return a missing data set's file if data_dir has it by now, so that a dry run shows the job.

    A real run needs no such input, because it starts by deleting the outdated record.
    """
    if SUPPLIER and not supplied(wildcards.dataset):
        return SUPPLIER.local_file(DOWNLOADS[wildcards.dataset]) or []
    return []


# The script reads the data_* settings from the config and not from params. All sources give the
# same table, so a change of source must neither repeat a job nor change a cache key.
checkpoint download:
    input:
        late_file,
    output:
        SOURCE_RECORD,
    log:
        "logs/download/{dataset}.log",
    priority: 100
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


# These are the folders as they lie on disk, that is, under the prefix of a module.
RECORDS = Path(rules.download.output[0]).parent
RESULTS = RECORDS.parents[1]


def source_records(datasets):
    """Return the records that a rule must have as inputs if it calls `supplied` or `available`.

    Snakemake evaluates a rule's functions again after a checkpoint among its inputs has run.
    """
    parts = [name for name, entry in CATALOGUE.items() if entry.part_of in datasets]
    names = [name for name in [*datasets, *parts] if name in DOWNLOADS]
    return [SOURCE_RECORD.format(dataset=name) for name in dict.fromkeys(names)]


def supplied(dataset):
    """Count on a data set until its download has failed.

    Waiting for the checkpoint instead would miss a new data set: Snakemake does not run a
    checkpoint whose later files all exist.
    """
    return not is_missing(RECORDS / f"{dataset}.json")


def available(datasets):
    return [name for name in datasets if supplied(name)]


def clean_table(dataset):
    return f"results/data/clean/{dataset}.csv"
