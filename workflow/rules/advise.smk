# Advice on the users' own tables, each with its own report.

from evoprep.advise.plan import is_current, job_request, receipt_of, table_path

TABLES = {entry["name"]: entry for entry in config["tables"]}
ADVICE = "results/tables/{table}"
LABELLED = [name for name, entry in TABLES.items() if "target" in entry]
UNLABELLED = [name for name in TABLES if name not in LABELLED]
ADVICE_SPLITS = config["advise"]["folds"] * config["advise"]["repeats"]

with plain_errors():
    TABLE_PATHS = {name: table_path(entry) for name, entry in TABLES.items()}
    TEST_PATHS = {name: [table_path(e, "test")] for name, e in TABLES.items() if "test" in e}


def command_receipt(wildcards):
    """Snakemake has no record of what `evoprep run` made without it, but the command leaves one.

    That file is newer than those results, so they are made again unless it is marked as ancient.
    """
    entry = TABLES[wildcards.table]
    if RESULTS != Path("results") or not (receipt := receipt_of(entry)).exists():
        return []
    return ancient(receipt) if is_current(entry, config) else receipt


rule advise:
    input:
        expand(f"{ADVICE}/report.html", table=TABLES),
        expand(f"{ADVICE}/model.json", table=LABELLED),


# Only a table with a target gets a model, and a rule's outputs cannot depend on its wildcards. So a
# config that has tables of both kinds gets this rule twice.
for rule_name, table_names in zip(
    ["advise_run", "advise_run_unlabelled"], [*filter(None, [LABELLED, UNLABELLED])] or [LABELLED]
):

    rule:
        name:
            rule_name
        input:
            table=lambda wildcards: str(TABLE_PATHS[wildcards.table]),
            test=lambda wildcards: TEST_PATHS.get(wildcards.table, []),
            receipt=command_receipt,
        output:
            **({"model": f"{ADVICE}/model.json"} if table_names is LABELLED else {}),
            page=f"{ADVICE}/report.html",
            text=f"{ADVICE}/recommendation.txt",
            claims=f"{ADVICE}/claims.csv",
            runs=f"{ADVICE}/runs.csv",
            figures=report(
                directory(f"{ADVICE}/figures"), patterns=["{name}.png"], category="Table {table}"
            ),
            tables=directory(f"{ADVICE}/tables"),
        log:
            "logs/advise_run/{table}.log",
        wildcard_constraints:
            table="|".join(table_names) or "(?!)",
        cache: True
        conda:
            ENVIRONMENT
        # The splits and the fit to all rows run side by side.
        threads: ADVICE_SPLITS + 1
        resources:
            mem_mb=memory(
                lambda w: 1000 + config["advise"]["max_rows"] / 25 + 24 * table_megabytes(w)
            ),
            runtime=minutes(advice_minutes),
        params:
            request=lambda wildcards: job_request(TABLES[wildcards.table], config),
            retries=retries,
        script:
            "../../scripts/advise_run.py"
