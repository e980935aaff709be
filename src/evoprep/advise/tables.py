"""The tables of the advice. Their captions are in the template."""

import math
from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from evoprep.advise.advice import Advice
from evoprep.advise.details import COLUMN_COUNTS
from evoprep.advise.features import stand_ins
from evoprep.advise.performance import Performance
from evoprep.advise.scores import BASELINES, CLASSIFIERS, Scores, as_written, shown
from evoprep.estimators.scalings import METHODS
from evoprep.experiment.contrast import POINTS, Contrast
from evoprep.models.features import DATE_PARTS, Feature
from evoprep.report.tables import Table
from evoprep.stats.intervals import Interval

_MOST_SHORTER = 12


def _cell(lead: Contrast) -> str | None:
    return None if math.isnan(lead.interval.estimate) else lead.interval.describe("+z.1f")


def levels(scores: Scores) -> pd.DataFrame:
    return pd.DataFrame(
        {"Approach": label}
        | {scores.heading(m): scores.shown(name, m).replace("%", "") for m in scores.goal.metrics}
        for name, label in scores.labels.items()
    )


def tested(test: Performance, scores: Scores) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Metric": scores.goal.metrics[metric],
            "Score": shown(test.level(metric), metric),
            "Promised": scores.shown("saved", metric),
            "Lead in points": _cell(lead),
        }
        for metric, lead in test.against(scores).items()
    )


def leads(scores: Scores, metric: str) -> Table:
    ours = [name for name in scores.labels if name not in BASELINES]
    contrasts = pd.DataFrame(
        {
            f"Against {label.lower()}": scores.lead(name, rival, metric)
            for rival, label in BASELINES.items()
        }
        for name in ours
    )
    frame = contrasts.map(_cell)
    frame.insert(0, "Approach", [scores.labels[name] for name in ours])
    return Table(frame, bold=contrasts.map(lambda lead: lead.outcome != "inconclusive"))


def _cut(advice: Advice, within: pd.Series, whole: pd.Series) -> dict[str, Any]:
    scores = advice.scores
    return {
        scores.heading(scores.metric): as_written(
            Interval(POINTS * within.mean()), scores.metric
        ).estimate,
        "Change in points": _cell(scores.contrast(within, whole)),
    }


def _by_size(rows: Iterable[dict[str, Any]]) -> Table:
    frame = pd.DataFrame(rows)
    return Table(frame, floats=".1f" if "%" in frame.columns[1] else ".3f")


def shorter(advice: Advice) -> Table:
    formulas, whole = advice.final["by_terms"], advice.cut_to(math.inf, "by_terms")
    places = np.unique(np.geomspace(1, len(formulas), _MOST_SHORTER).round().astype(int)) - 1
    return _by_size(
        {"Terms": size, **_cut(advice, advice.cut_to(size, "by_terms"), whole), "Formula": text}
        for size, text in (formulas[at] for at in places)
    )


def front(advice: Advice) -> Table:
    """Beyond the user's limit on columns, the scores are those of the procedure without it."""
    if not advice.supervised:
        return _by_size(
            {"Size": size, "Explained, %": POINTS * score, "Features": ", ".join(names)}
            for size, score, names in advice.final["front"]
        )
    limit, used = advice.problem.constraints.columns or 0, dict(advice.final["by_columns"])
    fitted = set(advice.fits["method"])
    free = next(n for n in ("any columns", "unconstrained") if n in fitted) if limit else "saved"
    by_split = advice.fits.loc[advice.fits["method"] == free, "details"]
    most = np.median([details.get("by_columns", [[0]])[-1][0] for details in by_split])
    whole, rows = advice.cut_to(math.inf, "by_columns", free), []
    for size in sorted({*used, *(n for n in (limit, *COLUMN_COUNTS) if limit and n <= most)}):
        is_allowed = size <= (limit or size)
        within = advice.cut_to(size, "by_columns", "saved" if is_allowed else free)
        names = used[max(n for n in used if n <= size)] if is_allowed else []
        rows.append(
            {"Size": size, **_cut(advice, within, whole), "Features": ", ".join(names) or None}
        )
    return _by_size(rows)


def prepared(scores: Scores) -> pd.DataFrame:
    plain = {"logistic": "logistic", "neighbours": "unprepared/neighbours", "forest": "forest"}
    return pd.DataFrame(
        {
            "Classifier": BASELINES.get(name, "Nearest neighbours"),
            "On all columns": scores.shown(before),
            "On the prepared table": scores.shown(f"prepared/{name}"),
            "Gain in points": _cell(scores.lead(f"prepared/{name}", before)),
        }
        for name, before in plain.items()
    )


def scaling(scores: Scores) -> pd.DataFrame:
    frame = pd.DataFrame(
        {"Method": method.label, "Each column becomes": method.formula}
        for method in METHODS.values()
    )
    for name in scores.classifiers:
        gains = scores.scaling_leads(name)
        frame[f"Accuracy of {CLASSIFIERS[name]}, %"] = [
            scores.shown(f"{name}/{method}", "accuracy").replace("%", "") for method in METHODS
        ]
        frame[f"Its lead over no scaling ({name})"] = [
            _cell(gains[method]) if method in gains else None for method in METHODS
        ]
    return frame


def stability(advice: Advice) -> pd.DataFrame:
    choices, kept = [details["columns"] for details in advice.folds["details"]], advice.kept
    times = Counter(column for choice in choices for column in choice)
    columns = sorted({*times, *kept}, key=lambda name: (name not in kept, -times[name], name))
    return pd.DataFrame(
        {
            "Column": column,
            "In the subset": column in kept,
            f"Chosen in how many of {len(choices)} splits": times[column],
            "Stand-ins": ", ".join(stand_ins(advice.alike, column)),
        }
        for column in columns
    )


def encoding(advice: Advice) -> pd.DataFrame:
    by_column: dict[str, dict[str, Feature]] = {column: {} for column in advice.sample.X}
    for name, feature in zip(advice.features.names_, advice.features.features_, strict=True):
        by_column[feature.column][name] = feature
    gaps = advice.sample.X.isna().sum()
    return pd.DataFrame(
        {"Column": column, "Gaps": gaps[column], "Used as": _use(features)}
        for column, features in by_column.items()
    )


def _use(named: dict[str, Feature]) -> str:
    features = named.values()
    uses = [
        f"a number; a gap becomes the median, {f.fill:.6g}" for f in features if f.kind == "number"
    ]
    if parts := [f.kind for f in features if f.kind in DATE_PARTS]:
        uses.append(f"a date's {', '.join(parts)}")
    if marks := [name for name, f in named.items() if f.kind in ("category", "other", "gap")]:
        uses.append(f"a 0 or 1 for each of: {', '.join(marks)}")
    return "; ".join(uses) or "nothing: it is constant, or was screened out"


def classes(advice: Advice) -> pd.DataFrame:
    labels = list(map(str, advice.problem.classes))
    sizes, sampled = (np.bincount(rows.y) for rows in (advice.problem.dataset, advice.sample))
    frame = pd.DataFrame({"Class": labels, "Rows": sizes})
    if (weights := advice.dataset.weights) is not None:
        frame["Weighted share, %"] = 100 * np.bincount(advice.dataset.y, weights) / weights.sum()
    return frame.assign(Sampled=sampled) if advice.scores.goal.factors else frame
