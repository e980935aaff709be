"""The claims again, on other tables and under other choices."""

from collections.abc import Iterable, Iterator

from evoprep.stats.verdicts import Claim
from evoprep.studies.suite.claims import (
    Row,
    about_all_tables,
    as_claim,
    at_sizes,
    findings,
    of_projection,
    under_papers_gp,
)
from evoprep.studies.suite.results import Results


def variations(results: Results) -> Iterator[tuple[str, list[Claim]]]:
    in_papers, from_rule = results.datasets["in_papers"], results.datasets["from_rule"]
    tables = {
        "without the papers' tables": ~in_papers,
        "only the papers' tables": in_papers,
        "without tables from a rule": ~from_rule,
        "only tables from a rule": from_rule,
    }
    varied: dict[str, Iterable[Row]] = {
        **{name: findings(results.only(kept)).items() for name, kept in tables.items()},
        **{f"only {name}": about_all_tables(group) for name, group in results.groups.items()},
        "HeuristicLab's thresholds": under_papers_gp(results, "_heuristiclab"),
        "under neighbours": [
            *at_sizes(results, "neighbours"),
            *of_projection(results, "neighbours"),
        ],
        "subsets not filled up": at_sizes(results, filled=False),
    }
    for name, rows in varied.items():
        yield name, [as_claim(*row) for row in rows]
