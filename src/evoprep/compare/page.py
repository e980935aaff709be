"""A comparison's report: its ranking, its page, and the files that go with them."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from evoprep.compare import figures, paragraph, tables
from evoprep.compare.credits import Credits, credited, missing_tables
from evoprep.compare.panels import Panel
from evoprep.compare.ranking import rank
from evoprep.compare.results import Scores
from evoprep.core.files import PathLike, write_csv, write_text
from evoprep.report.pages import write_page
from evoprep.report.prose import as_latex, plain_text
from evoprep.report.references import write_references
from evoprep.stats.significance import wilcoxon_can_reject


def write_report(
    results: Scores,
    comparison: Mapping[str, Any],
    credits: Credits,
    seed: int,
    paths: Mapping[str, PathLike],
    doubts: Sequence[str] = (),
) -> None:
    ranking, datasets = rank(results, comparison), credited(results.datasets, credits)
    for name in ("ranks", "verdicts", "pairs"):
        write_csv(getattr(ranking, name), paths[name])
    parts = write_page(
        paths["page"],
        Path(__file__).with_name("template.html"),
        comparison=comparison,
        seed=seed,
        results=results,
        ranking=ranking,
        datasets=datasets,
        missing=missing_tables(datasets["dataset"], credits),
        left_out=_left_out(ranking.panels),
        doubts=doubts,
        warned=tables.warned(results),
        figures=figures,
        tables=tables,
        paragraph=paragraph,
        wilcoxon_can_reject=wilcoxon_can_reject,
    )
    write_text(plain_text(parts["summary"], bullet=""), paths["summary"])
    write_text(as_latex(parts["methods"]), paths["methods"])
    write_references(paths["references"], parts["works"], datasets)


def _left_out(panels: Sequence[Panel]) -> dict[tuple[str, tuple[str, ...]], list[str]]:
    """For each set of "methods" or "datasets" that is not ranked, name the panels that lack it."""
    places: dict[tuple[str, tuple[str, ...]], list[str]] = {}
    for panel in panels:
        if panel.methods_left_out:
            places.setdefault(("methods", tuple(panel.methods_left_out)), []).append(panel.title)
        if panel.datasets_left_out and panel.n_methods:
            places.setdefault(("datasets", tuple(panel.datasets_left_out)), []).append(panel.title)
    return places
