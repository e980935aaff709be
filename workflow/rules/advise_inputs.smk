# Which files and settings each table's jobs have.

from evoprep.advise.plan import SUPERVISED_PARTS, is_small
from evoprep.advise.plan import part_settings, parts, priority, reading_keys
from evoprep.advise.plan import table_digest, table_path

TABLES = {entry["name"]: entry for entry in config["tables"]}
ADVICE = "results/tables/{table}"
SAMPLE = {"rows": f"{ADVICE}/sample.parquet", "about": f"{ADVICE}/sample.json"}
ADVICE_RUNS = {
    key: lambda wildcards, suffix=suffix: [
        f"results/tables/{wildcards.table}/runs/{part}.{suffix}"
        for part in parts(TABLES[wildcards.table])
    ]
    for key, suffix in {"scores": "csv", "finals": "json"}.items()
}

with plain_errors():
    TABLE_PATHS = {name: table_path(entry) for name, entry in TABLES.items()}
    TEST_PATHS = {name: [table_path(e, "test")] for name, e in TABLES.items() if "test" in e}

SAVED = {"model": f"{ADVICE}/model.json", "formulas": f"{ADVICE}/runs/saved.json"}
ADVICE_PARAMS = {
    "entry": lambda wildcards: reading_keys(TABLES[wildcards.table]),
    "terms": lambda wildcards: TABLES[wildcards.table].get("terms"),
    "settings": config["advise"],
    "seed": config["seed"],
}
REPORT = {
    "page": f"{ADVICE}/report.html",
    "text": f"{ADVICE}/recommendation.txt",
    "claims": f"{ADVICE}/claims.csv",
    "scores": f"{ADVICE}/runs.csv",
    "section": f"{ADVICE}/section.json",
    "figures": report(
        directory(f"{ADVICE}/figures"), patterns=["{name}.png"], category="Table {table}"
    ),
    "tables": directory(f"{ADVICE}/tables"),
}
REPORT_PARAMS = {
    "name": lambda wildcards: TABLE_PATHS[wildcards.table].name,
    "test": lambda wildcards: table_digest(TABLES[wildcards.table], "test"),
}
# With --cache, separate jobs can each reuse what another folder has computed.
AT_ONCE = [
    name
    for name, entry in TABLES.items()
    if "target" in entry and is_small(entry) and not uses_cache()
]


def table_file(wildcards):
    return str(TABLE_PATHS[wildcards.table])


def splits_side_by_side(wildcards):
    """On a cluster, a job of one core is the first to start."""
    return 1 if may_use_cluster() else config["advise"]["folds"] * config["advise"]["repeats"]


def table_megabytes(wildcards):
    return TABLE_PATHS[wildcards.table].stat().st_size / 1e6


def saved_and_test_files(wildcards):
    name = wildcards.table
    files = [*expand(SAVED.values(), table=name), *TEST_PATHS.get(name, [])]
    return files if "target" in TABLES[name] else []
