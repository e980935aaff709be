# Advice on the users' own tables, each with its own report.

from evoprep.advise.plan import table_digest, table_options, table_path
from evoprep.report.layout import template_fingerprint

TABLES = {entry["name"]: entry for entry in config["tables"]}
ADVICE = "results/tables/{table}"
LABELLED = [name for name, entry in TABLES.items() if "target" in entry]
UNLABELLED = [name for name in TABLES if name not in LABELLED]
ADVICE_SPLITS = config["advise"]["folds"] * config["advise"]["repeats"]

with plain_errors():
    TABLE_PATHS = {name: table_path(entry) for name, entry in TABLES.items()}
    TEST_PATHS = {name: [table_path(e, "test")] for name, e in TABLES.items() if "test" in e}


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
            name=lambda wildcards: TABLE_PATHS[wildcards.table].name,
            options=lambda wildcards: table_options(TABLES[wildcards.table]),
            contents=lambda w: [table_digest(TABLES[w.table], key) for key in ("path", "test")],
            settings=config["advise"],
            seed=config["seed"],
            retries=retries,
            # Stored fits depend on the first code alone, so a change of the page refits nothing.
            store=".snakemake/fits/advise",
            fitting_code=lambda _: code_fingerprint("evoprep.advise.design"),
            code=lambda _: code_fingerprint("evoprep.advise.report"),
            templates=lambda _: template_fingerprint("evoprep.advise"),
        script:
            "../../scripts/advise_run.py"
