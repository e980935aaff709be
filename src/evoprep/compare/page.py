"""A comparison's report: its summary, its section, and the files that go with them."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from evoprep.compare import figures, paragraph, tables
from evoprep.compare.credits import Credits, credited, missing_notices
from evoprep.compare.panels import Panel
from evoprep.compare.ranking import Ranking
from evoprep.compare.results import Scores
from evoprep.core.files import PathLike, write_text
from evoprep.core.names import count, in_a_row, listing
from evoprep.report.blocks import Block, Bullets, Figure, Heading, Paragraph, Section
from evoprep.report.page import write_page
from evoprep.report.papers import settings_blocks
from evoprep.report.references import citation, write_references
from evoprep.report.sections import write_section
from evoprep.stats.significance import wilcoxon_can_reject

_MOST_LINES = 12


def write_report(
    results: Scores,
    ranking: Ranking,
    comparison: Mapping[str, Any],
    credits: Credits,
    seed: int,
    paths: Mapping[str, PathLike],
) -> None:
    datasets = credited(results.datasets, credits)
    text = paragraph.methods_paragraph(comparison, results, ranking)
    works = list(dict.fromkeys([*paragraph.cited(text), "nadeau2003"]))
    write_text(paragraph.as_latex(text), paths["methods"])
    write_references(paths["references"], works, datasets)

    blocks = [*_results(results, ranking)]
    if len(results.failures):
        blocks += [Heading("Failures"), tables.failures_table(results.failures)]
    if len(datasets):
        blocks += [Heading("Data sets"), tables.datasets_table(datasets)]
    blocks += [
        Heading("For your paper"),
        Paragraph(paragraph.as_text(text)),
        Paragraph(
            "methods.tex has this as LaTeX. references.bib has the works below, the "
            "catalogue's data sets and the software."
        ),
        Bullets([citation(key) for key in works]),
    ]
    write_section(Section(comparison["name"], "Scores", blocks), paths["section"])

    notices = [
        *missing_notices(datasets["dataset"], credits),
        *_notices(results, ranking, comparison),
    ]
    findings = [_finding(ranking, panel) for panel in ranking.panels]
    write_page(
        paths["page"],
        title=f"Comparison: {comparison['name']}",
        sections=[paths["section"]],
        notices=_first(notices),
        opening=[Bullets(findings), Paragraph(_key(ranking))],
        closing=settings_blocks({"seed": seed, "compare": [dict(comparison)]}),
    )
    lines = [*_first(findings), *(f"Note: {notice}" for notice in _first(notices))]
    write_text("".join(f"{line}\n" for line in lines), paths["summary"])


def _first(lines: list[str]) -> list[str]:
    rest = len(lines) - _MOST_LINES
    return [*lines[:_MOST_LINES], f"And {rest} more like these."] if rest > 1 else lines


def _key(ranking: Ranking) -> str:
    return (
        f"A method is negligible if the whole interval of its difference from {ranking.baseline!r} "
        f"lies within ±{ranking.margin:g}, and otherwise better or worse if it lies on one side of "
        "zero. Inconclusive means that these scores cannot tell."
    )


def _finding(ranking: Ranking, panel: Panel) -> str:
    ranks = figures.rows_of(ranking.ranks, panel).dropna(subset="mean_rank")
    if ranks.empty:
        return f"{tables.under(panel)}: no data set has the scores for a ranking."
    best = ranks[ranks["mean_rank"] == ranks["mean_rank"].min()]
    judged = figures.rows_of(ranking.verdicts, panel).dropna(subset="effect")
    verdicts = judged.groupby("verdict")["method"].agg(", ".join)
    order = [word for word in ("better", "worse", "negligible", "inconclusive") if word in verdicts]
    against = "; ".join(f"{word}: {verdicts[word]}" for word in order)
    first = f"{in_a_row(list(best['method']))} rank{'s' * (len(best) == 1)} first"
    if len(panel.means) > 1:
        first += f" (mean rank {best['mean_rank'].min():.2f})"
    finding = f"{tables.under(panel)}, on {count(len(panel.means), 'data set')}: {first}."
    return f"{finding} Against {ranking.baseline!r}, {against}." if against else finding


def _notices(results: Scores, ranking: Ranking, comparison: Mapping[str, Any]) -> Iterator[str]:
    if cap := comparison.get("max_train_rows"):
        yield f"Each fit trained on at most {cap:,} rows."
    for metric, failed in results.failures.groupby("metric"):
        first, what = failed.iloc[0], f"had no score by {metric}" if metric else "failed"
        yield (
            f"{count(len(failed), 'fit')} {what}; see failures.csv. "
            f"The first, {first['method']} on {first['dataset']}: {first['error']}"
        )
    gaps: dict[str, list[str]] = {}
    for panel in ranking.panels:
        if panel.methods_left_out:
            text = f"Not ranked, for lack of scores: {listing(panel.methods_left_out)}"
            gaps.setdefault(text, []).append(tables.under(panel))
        if panel.datasets_left_out and panel.means.size:
            text = (
                "Left out for every method, since some lack a score there: "
                f"{listing(panel.datasets_left_out)}"
            )
            gaps.setdefault(text, []).append(tables.under(panel))
    for text, places in gaps.items():
        yield f"{text}." if len(places) == len(ranking.panels) else f"{text} ({'; '.join(places)})."
    fitted = set(results.datasets["dataset"])
    if fitted and (others := sorted(set(results.scores["dataset"]) - fitted)):
        yield (
            "Scores from elsewhere on data sets that were not fitted are not ranked: "
            f"{listing(others)}."
        )
    for row in results.datasets.to_dict("records"):
        if row["warnings"]:
            yield f"{row['dataset']}: {row['warnings']}"


def _results(results: Scores, ranking: Ranking) -> Iterator[Block]:
    for metric in dict.fromkeys(panel.metric for panel in ranking.panels):
        panels = [panel for panel in ranking.panels if panel.metric == metric]
        contested = [panel for panel in panels if panel.means.shape[1] > 1]
        if judged := [panel for panel in contested if ranking.baseline in panel.means]:
            yield Heading(f"{metric}: against {ranking.baseline!r}")
            yield from _against_baseline(ranking, judged)
        yield Heading(f"{metric}: scores and ranks")
        for position, panel in enumerate(panels):
            yield tables.scores_table(panel, folded=position > 0 and len(panel.all_means) > 12)
        if contested:
            yield from _ranks_and_pairs(ranking, contested)
        costs = tables.costs(ranking, results, panels)
        if timed := [panel for panel in panels if len(figures.rows_of(costs, panel))]:
            caption = (
                "Mean score against the CPU time to fit the encoder, the method and "
                "the classifier. "
                "Times come from times.csv, and differ from run to run."
            )
            yield Heading(f"{metric}: against time")
            yield Figure(
                tables.file_name("time", metric), caption, figures.time_figure(costs, timed)
            )
            yield tables.time_table(costs, metric)


def _against_baseline(ranking: Ranking, panels: Sequence[Panel]) -> Iterator[Block]:
    metric = panels[0].metric
    caption = f"Each method's effect and its 95% interval. The grey band is ±{ranking.margin:g}."
    yield Figure(
        tables.file_name("effects", metric), caption, figures.effects_figure(ranking, panels)
    )
    yield tables.verdicts_table(ranking, metric)
    datasets, methods = max(panel.means.shape for panel in panels)
    if datasets == 1:
        yield Paragraph(
            "With one data set, the intervals come from the corrected resampled t-test, and speak "
            "of new rows of that table. Friedman's, Wilcoxon's and the Bayesian test need several."
        )
        return
    yield tables.by_dataset_table(ranking, metric)
    yield tables.tests_table(ranking, metric)
    if not wilcoxon_can_reject(datasets, methods - 1):
        yield Paragraph(
            f"With {datasets} data sets, no outcome can be significant by Wilcoxon's test."
        )


def _ranks_and_pairs(ranking: Ranking, panels: Sequence[Panel]) -> Iterator[Block]:
    metric = panels[0].metric
    if several := [panel for panel in panels if len(panel.means) > 1]:
        caption = "Mean ranks. A bar joins methods that lie within one critical difference."
        yield Figure(tables.file_name("ranks", metric), caption, figures.ranks_figure(several))
        yield tables.friedman_table(several)
    test = "Wilcoxon's test" if several else "the corrected resampled t-test"
    caption = (
        f"All pairs: the row's mean {metric} minus the column's. A star marks p ≤ 0.05 by {test}, "
        "with Holm's correction for all the pairs."
    )
    yield Figure(tables.file_name("pairs", metric), caption, figures.pairs_figure(ranking, panels))
    yield tables.pairs_table(ranking, metric)
