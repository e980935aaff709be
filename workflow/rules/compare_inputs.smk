# Which jobs a comparison still needs. Nothing is imported or checked until a target asks for one.

from evoprep.compare import store as compare_store
from evoprep.compare.checks import check_comparison
from evoprep.compare.plan import plan_fits
from evoprep.compare.sources import find_sources
from evoprep.core.errors import inside
from evoprep.core.files import file_digest, read_json, write_json
from evoprep.report.layout import template_fingerprint
from evoprep.studies.suite import plan as suite_plan

COMPARISONS = {entry["name"]: entry for entry in config["compare"]}
SUITE_COMPARISONS = suite_plan.comparisons(config["suite"])
FITTED = COMPARISONS | SUITE_COMPARISONS
COMPARE_BASE = Path(config["base_dir"] or "")
COMPARED = "results/compare/{comparison}"
COMPARE_STORE = f"{COMPARED}/fits"
COMPARE_RESULTS = {
    name: f"{COMPARED}/{name}.csv" for name in ("scores", "failures", "times", "tuned", "datasets")
}
# A cluster's job reads its batch from here, since by then other jobs have changed what is missing.
COMPARE_BATCH = located(".snakemake/batches/{comparison}/{batch}.json")
# A stored batch matches no output, so it is a source file, and stays whatever else changes.
COMPARE_NEW_BATCH = "[0-9a-f]+" + "".join(
    f"(?<!/{name}/fits/{batch})"
    for name in (FITTED if is_main_process() else [])
    for batch in compare_store.stored_batches(located(COMPARE_STORE).format(comparison=name))
)


@once
def compare_sources(name):
    if name in SUITE_COMPARISONS:
        with plain_errors(), inside("suite.datasets"):
            return suite_plan.sources(FITTED[name])
    with plain_errors(), inside(f"the comparison {name!r}"):
        check_comparison(COMPARISONS[name], COMPARE_BASE)
        return find_sources(COMPARISONS[name], config["tables"], COMPARE_BASE)


def compare_listed(name):
    """Return the catalogue's tables that a comparison may use, stand-ins too."""
    choices = [each for source in compare_sources(name) for each in (source, source.stand_in)]
    return [source for source in choices if source and source.download]


def compare_downloads_of(name):
    """Name every download at once, so that they run side by side."""
    downloads = {source.download for source in compare_listed(name)}
    return expand(SOURCE_RECORD, dataset=sorted(downloads))


def compare_downloads(wildcards):
    return compare_downloads_of(wildcards.comparison)


def compare_supplied(name):
    """Return the tables that can be had, by name."""
    found = {}
    for source in compare_sources(name):
        for choice in filter(None, [source, source.stand_in]):
            if choice.path or supplied(choice.download):
                found[choice.name] = choice
                break
    return found


def compare_file(source):
    if source.identity["kind"] == "catalogue":
        return clean_table(source.name)
    return source.path or SOURCE_RECORD.format(dataset=source.download)


@once
def compare_plan(name):
    sources, store = compare_supplied(name), located(COMPARE_STORE).format(comparison=name)
    with plain_errors(), inside(f"the comparison {name!r}"):
        plan = plan_fits(FITTED[name], [*sources.values()], config["seed"], COMPARE_BASE, store)
    for key, batch in plan.new.items():
        batch["inputs"] = [compare_file(sources[table]) for table in batch["work"]["tables"]]
        if is_real_run():
            write_json(batch, COMPARE_BATCH.format(comparison=name, batch=key))
    return plan


@once
def compare_written_batch(path):
    return read_json(path)


def compare_batch(wildcards):
    if is_main_process():
        return compare_plan(wildcards.comparison).new[wildcards.batch]
    return compare_written_batch(COMPARE_BATCH.format(**wildcards))


def compare_fit_files(wildcards):
    return expand(
        f"{COMPARE_STORE}/{{batch}}{{ending}}",
        comparison=wildcards.comparison,
        batch=compare_plan(wildcards.comparison).scoring["batches"],
        ending=[compare_store.PREDICTIONS, compare_store.INDEX],
    )


def compare_elsewhere(wildcards):
    return [str(COMPARE_BASE / name) for name in FITTED[wildcards.comparison]["scores"]]


def compare_credits(name):
    """Return what the catalogue says of each table, and how to supply one that is no stand-in."""
    wanted = [source.name for source in compare_sources(name)]
    credits = {}
    for source in compare_listed(name):
        remedy = DOWNLOADS[source.download].how_to_supply if source.name in wanted else ""
        if source.stand_in:
            remedy += f" Until then {source.stand_in.name} stands in, if it can be had."
        credits[source.name] = {**source.credits, "how_to_supply": remedy}
    return credits
