# What the suite study reads. Its fits are made by the rules of compare.smk.

SUITE_TABLES = f"{suite_plan.PREFIX}tables"


def suite_downloads(wildcards):
    return compare_downloads_of(SUITE_TABLES)


def suite_compared(wildcards):
    """Leave out a question that no supplied table is wide enough for."""
    names = [name for name in SUITE_COMPARISONS if name == SUITE_TABLES or compare_supplied(name)]
    return expand(list(COMPARE_RESULTS.values()), comparison=names)


def papers_claims(wildcards):
    """Read the verdicts that other studies have left. As inputs they would be brought up to date."""
    paths = [Path(located(f"results/{name}/claims.csv")) for name in ("scale", "select", "project")]
    return [path.read_text(encoding="utf-8") for path in paths if path.exists()]
