"""A comparison's tables."""

import re
from collections.abc import Mapping, Sequence

import pandas as pd

from evoprep.compare.panels import Panel
from evoprep.compare.ranking import Ranking
from evoprep.compare.results import Scores
from evoprep.compare.store import NO_CLASSIFIER
from evoprep.core.names import count
from evoprep.report.blocks import Table
from evoprep.stats.intervals import TIE_DECIMALS
from evoprep.stats.ranks import critical_difference, rank_rows
from evoprep.stats.significance import friedman

_EFFECTS = {"Effect": "+.4f", "Low": "+.4f", "High": "+.4f"}


def under(panel: Panel) -> str:
    alone = panel.classifier == NO_CLASSIFIER
    return panel.metric if alone else f"{panel.metric} under {panel.classifier}"


def file_name(*parts: str) -> str:
    """Spell out what a file's name cannot hold, so that two names stay two."""
    text = "-".join(part for part in parts if part != NO_CLASSIFIER)
    return re.sub(r"[^A-Za-z0-9_-]", lambda char: f"+{ord(char[0]):x}", text)[:200]


def _titled(frame: pd.DataFrame, columns: Mapping[str, str]) -> pd.DataFrame:
    named = (frame["classifier"] != NO_CLASSIFIER).any()
    titles = {"classifier": "Classifier"} if named else {}
    return frame[[*titles, *columns]].rename(columns={**titles, **columns}).reset_index(drop=True)


def _p_text(p: float) -> str | None:
    return None if pd.isna(p) else "< 0.001" if p < 0.001 else f"{p:.3f}"


def scores_table(panel: Panel, folded: bool) -> Table:
    means, ranked = panel.all_means, panel.means
    spread = panel.scores.groupby("dataset", sort=False).std()
    digits = ".2f" if means.abs().max(axis=None) >= 10 else ".3f"

    def text(numbers: pd.DataFrame, spec: str) -> pd.DataFrame:
        return numbers.map(lambda x: format(x, spec).replace("-", "−")).where(numbers.notna())

    cells = text(means, digits).mask(
        spread.notna(), text(means, digits) + " ± " + text(spread, digits)
    )
    ranks = rank_rows(ranked)
    totals = pd.DataFrame(
        {"Mean": ranked.mean(), "Rank sum": ranks.sum(), "Mean rank": ranks.mean()}
    ).T
    shown = [text(totals.iloc[[row]], spec) for row, spec in enumerate([digits, ".1f", ".2f"])]
    signed = pd.concat([means, totals.mul([1, -1, -1], axis=0)]).round(TIE_DECIMALS)
    frame = pd.concat([cells, *shown])
    frame.index = [f"{name} †" if name in panel.datasets_left_out else name for name in frame.index]
    caption = f"{under(panel)}: mean ± sd over the splits, with the best in bold."
    if panel.datasets_left_out:
        caption += " † Not in the means and ranks, since a method has no complete score there."
    return Table(
        file_name("scores", panel.metric, panel.classifier),
        caption,
        frame.rename_axis(index="Data set", columns=None).reset_index(allow_duplicates=True),
        folded=folded,
        bold=signed.eq(signed.max(axis=1), axis=0).reset_index(drop=True),
    )


def verdicts_table(ranking: Ranking, metric: str) -> Table:
    rows = ranking.verdicts[ranking.verdicts["metric"] == metric]
    columns = {"method": "Method", "verdict": "Verdict", "effect": "Effect", "low": "Low"}
    columns |= {"high": "High", "p": "p", "datasets": "Data sets"}
    return Table(
        file_name("verdicts", metric),
        f"Each method's {metric} minus that of {ranking.baseline!r}, with its 95% interval. The "
        "intervals and p-values allow for the number of methods (Bonferroni).",
        _titled(rows.assign(p=rows["p"].map(_p_text)), columns),
        _EFFECTS,
    )


def by_dataset_table(ranking: Ranking, metric: str) -> Table:
    rows = ranking.by_dataset[ranking.by_dataset["metric"] == metric]
    columns = {"dataset": "Data set", "method": "Method", "verdict": "Verdict"}
    return Table(
        file_name("verdicts_by_dataset", metric),
        "The same for each data set alone, by the corrected resampled t-test on its "
        f"splits ({metric}).",
        _titled(rows, columns | {"effect": "Effect", "low": "Low", "high": "High"}),
        _EFFECTS,
        folded=True,
    )


def tests_table(ranking: Ranking, metric: str) -> Table:
    rows = ranking.verdicts[
        (ranking.verdicts["metric"] == metric) & (ranking.verdicts["datasets"] > 1)
    ]
    chances = {f"chance_{word}": f"P({word})" for word in ("better", "equivalent", "worse")}
    record = {"wins": "Wins", "ties": "Ties", "losses": "Losses"}
    return Table(
        file_name("tests", metric),
        f"Against {ranking.baseline!r}, in {metric}: the data sets won, tied and lost; Wilcoxon's "
        "signed-rank test with Holm's correction; and the Bayesian signed-rank test, for which "
        f"differences within ±{ranking.margin:g} are equivalent.",
        _titled(
            rows.assign(p=rows["p_wilcoxon"].map(_p_text)),
            {"method": "Method", **record, "p": "Wilcoxon p", **chances},
        ),
        dict.fromkeys(record.values(), ".0f") | dict.fromkeys(chances.values(), ".3f"),
    )


def friedman_table(panels: Sequence[Panel]) -> Table:
    rows = pd.DataFrame(
        {
            "classifier": panel.classifier,
            "Methods": panel.means.shape[1],
            "Data sets": len(panel.means),
            "Friedman p": _p_text(friedman(panel.means)),
            "Critical difference": critical_difference(panel.means.shape[1], len(panel.means)),
        }
        for panel in panels
    )
    return Table(
        file_name("friedman", panels[0].metric),
        f"Friedman's test that the methods rank alike in {panels[0].metric}, and the least gap "
        "between two mean ranks that Nemenyi's test calls a difference.",
        _titled(rows, {name: name for name in rows.columns[1:]}),
        {"Critical difference": ".2f"},
    )


def pairs_table(ranking: Ranking, metric: str) -> Table:
    rows = ranking.pairs[(ranking.pairs["metric"] == metric) & (ranking.pairs["effect"] >= 0)]
    columns = {"method": "Method", "rival": "Against", "effect": "Effect"}
    columns |= {"wins": "Wins", "ties": "Ties", "losses": "Losses", "p": "p (Holm)"}
    frame = _titled(rows.assign(p=rows["p"].map(_p_text)), columns)
    return Table(
        file_name("pairs", metric), f"All pairs, in {metric}.", frame, _EFFECTS, folded=True
    )


def costs(ranking: Ranking, results: Scores, panels: Sequence[Panel]) -> pd.DataFrame:
    """Return the ranked methods' mean scores, and their seconds per fit on the same data sets."""
    times = results.times.astype({"seconds": float})
    by_dataset = times.groupby(["classifier", "method", "dataset"])["seconds"].mean().reset_index()
    ranked = pd.DataFrame(
        [(panel.classifier, panel.metric, name) for panel in panels for name in panel.means.index],
        columns=["classifier", "metric", "dataset"],
    )
    seconds = by_dataset.merge(ranked).groupby(["classifier", "metric", "method"])["seconds"].mean()
    return ranking.ranks.dropna(subset="mean_score").merge(seconds.reset_index())


def time_table(costs: pd.DataFrame, metric: str) -> Table:
    frame = _titled(costs, {"method": "Method", "mean_score": "Mean score", "seconds": "Seconds"})
    caption = f"Mean {metric}, and CPU seconds per fit."
    formats = {"Mean score": ".4f", "Seconds": ".3g"}
    return Table(file_name("time", metric), caption, frame, formats, folded=True)


def failures_table(failures: pd.DataFrame) -> Table:
    groups = failures.groupby(["classifier", "method", "dataset", "metric"], sort=False)
    rows = groups.agg(splits=("split", "size"), error=("error", "first")).reset_index()
    columns = {"method": "Method", "dataset": "Data set", "metric": "Metric", "splits": "Splits"}
    return Table(
        "failures",
        f"{count(len(failures), 'failure')}. failures.csv has each, and "
        "logs/compare_fit/ their tracebacks.",
        _titled(
            rows.assign(metric=rows["metric"].replace("", "all")),
            columns | {"error": "First error"},
        ),
        folded=len(rows) > 12,
    )


def datasets_table(datasets: pd.DataFrame) -> Table:
    def joined(*names: str) -> pd.Series:
        parts = datasets.reindex(columns=names).astype(object).fillna("").itertuples(index=False)
        return pd.Series([". ".join(x.removesuffix(".") for x in row if x) for row in parts])

    frame = datasets[["dataset", "rows", "features", "classes", "positive"]].set_axis(
        ["Data set", "Rows", "Features", "Classes", "Positive class"], axis=1
    )
    texts = {
        "Credit": joined("title", "credit", "licence", "doi"),
        "Notes": joined("note", "reading"),
    }
    frame = frame.assign(**{name: text for name, text in texts.items() if text.any()})
    caption = "The data sets. Of two classes, metrics such as f1 are about the positive one."
    return Table("datasets", caption, frame, folded=len(frame) > 12)
