"""A comparison's tables. Most take the rows of a ranking's frame that are about one metric."""

import re
from collections.abc import Sequence

import pandas as pd

from evoprep.compare.panels import Panel
from evoprep.compare.plan import NO_CLASSIFIER
from evoprep.compare.ranking import Ranking
from evoprep.compare.results import Scores
from evoprep.experiment.fits import warning_counts
from evoprep.report.tables import Table, best_cells, joined, number, p_value, titled
from evoprep.stats.ranks import critical_difference
from evoprep.stats.significance import friedman

_TITLES = {
    "dataset": "Data set",
    "datasets": "Data sets",
    "rival": "Against",
    "p": "p",
    "p_holm": "p (Holm)",
    "p_wilcoxon": "Wilcoxon p",
    "p_friedman": "Friedman p",
    "chance_better": "P(better)",
    "chance_equivalent": "P(equivalent)",
    "chance_worse": "P(worse)",
    "error": "First error",
    "warning": "First warning",
    "positive": "Positive class",
}
_FORMATS = {
    **dict.fromkeys(["Effect", "Low", "High"], "+.4f"),
    **dict.fromkeys(["Wins", "Ties", "Losses"], ".0f"),
    **dict.fromkeys(["P(better)", "P(equivalent)", "P(worse)"], ".3f"),
    **{"Critical difference": ".2f", "Mean score": ".4f", "Seconds": ".3g"},
}


def file_name(*parts: str) -> str:
    """Spell out what a file's name cannot hold, so that two names stay two."""
    text = "-".join(part for part in parts if part != NO_CLASSIFIER)
    return re.sub(r"[^A-Za-z0-9_-]", lambda char: f"+{ord(char[0]):x}", text)[:200]


def columns(rows: pd.DataFrame, names: str) -> Table:
    """Show the columns that ``names`` lists, after the classifier if the rows have one."""
    shown = names.split()
    if "classifier" in rows and (rows["classifier"] != NO_CLASSIFIER).any():
        shown.insert(0, "classifier")
    p_values = {name: rows[name].map(p_value) for name in shown if name.split("_")[0] == "p"}
    titles = {name: _TITLES.get(name, name.replace("_", " ").capitalize()) for name in shown}
    return Table(titled(rows.assign(**p_values), titles), _FORMATS)


def scores(panel: Panel) -> Table:
    means, spread = panel.all_means, panel.scores.groupby("dataset", sort=False).std()
    digits = ".2f" if means.abs().max(axis=None) >= 10 else ".3f"

    def text(numbers: pd.DataFrame, spec: str = digits) -> pd.DataFrame:
        return numbers.map(number, spec=spec).where(numbers.notna())

    cells = text(means).mask(spread.notna(), text(means) + " ± " + text(spread))
    totals = pd.DataFrame(
        {"Mean": panel.means.mean(), "Rank sum": panel.ranks.sum(), "Mean rank": panel.ranks.mean()}
    ).T
    below = [text(totals.iloc[[row]], spec) for row, spec in enumerate([digits, ".1f", ".2f"])]
    frame = pd.concat([cells, *below])
    frame.index = [f"{name} †" if name in panel.datasets_left_out else name for name in frame.index]
    sign = panel.sign
    higher_is_better = pd.concat(
        [sign * means, totals.mul([sign, -1, -1], axis=0)], ignore_index=True
    )
    return Table(
        frame.rename_axis(index="Data set", columns=None).reset_index(allow_duplicates=True),
        bold=best_cells(higher_is_better, "row"),
    )


def friedman_tests(panels: Sequence[Panel]) -> Table:
    rows = pd.DataFrame(
        {
            "classifier": panel.classifier,
            "methods": panel.n_methods,
            "datasets": panel.n_datasets,
            "p_friedman": friedman(panel.means),
            "critical_difference": critical_difference(panel.n_methods, panel.n_datasets),
        }
        for panel in panels
    )
    return columns(rows, "methods datasets p_friedman critical_difference")


def costs(ranking: Ranking, times: pd.DataFrame, panels: Sequence[Panel]) -> pd.DataFrame:
    """Return the ranked methods' mean scores, and their seconds per fit on the same data sets."""
    times = times.astype({"seconds": float})
    by_dataset = times.groupby(["classifier", "method", "dataset"])["seconds"].mean().reset_index()
    ranked = pd.DataFrame(
        [(panel.classifier, panel.metric, name) for panel in panels for name in panel.means.index],
        columns=["classifier", "metric", "dataset"],
    )
    seconds = by_dataset.merge(ranked).groupby(["classifier", "metric", "method"])["seconds"].mean()
    return ranking.ranks.dropna(subset="mean_score").merge(seconds.reset_index())


def failures(failed: pd.DataFrame) -> Table:
    groups = failed.groupby(["classifier", "method", "dataset", "metric"], sort=False)
    rows = groups.agg(splits=("split", "size"), error=("error", "first")).reset_index()
    return columns(rows.replace({"metric": {"": "all"}}), "method dataset metric splits error")


def warned(results: Scores) -> pd.DataFrame:
    """Count the fits of each method and classifier that gave each category of warning."""
    totals = results.times.groupby(["classifier", "method"]).size().rename("out_of").reset_index()
    return warning_counts(results.warnings, ["classifier", "method"]).merge(totals)


def datasets(described: pd.DataFrame) -> Table:
    rows = described.assign(credit=joined(described), notes=joined(described, ["note", "reading"]))
    texts = " ".join(name for name in ("credit", "notes") if rows[name].any())
    return columns(rows, f"dataset rows features classes positive {texts}")
