"""The study's tables. The template has their names and captions."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from evoprep.core.names import in_a_row
from evoprep.experiment.contrast import Contrast
from evoprep.experiment.findings import Findings
from evoprep.report.tables import CREDIT, Table, interval_columns, joined, titled
from evoprep.studies.suite.origins import TRAITS
from evoprep.studies.suite.plan import ALL, AUTO
from evoprep.studies.suite.rules_of_thumb import Setting
from evoprep.studies.suite.scores import METHOD_LABELS, Effect, classifier_label, lead

_LETTERS = {"scaling": "S", "selection": "F", "projection": "P"}  # Their claims' ids start so.
# Each question's default search, and its rivals: the paper's search and the strongest peer.
_DEFAULTS = {
    "selection": (AUTO, ["accuracy", "forest_elimination"]),
    "projection": ("modern", ["gp", "kernel_lda", ALL]),
}
_FORMATS = {"Won": ".0%"}


def _summaries(effect: Effect) -> dict[str, float]:
    return {name.capitalize(): value for name, value in effect.summaries.items()}


def _elsewhere(effect: Effect, datasets: pd.DataFrame) -> dict[str, Any]:
    """Give the effect without the tables that our defaults were tuned on."""
    others = effect.by_table.drop(datasets["dataset"][datasets["tuned_on"]], errors="ignore")
    text = Contrast(others).interval.describe("+.1f") if len(others) else None
    return {"Without our tuning's tables": text}


def evidence(claims: pd.DataFrame, question: str) -> Table:
    rows = claims[claims["id"].str.startswith(_LETTERS[question])]
    names = "id", "verdict", "evidence", "median", "won"
    frame = rows.reindex(columns=names).rename(columns={"id": "case"})
    return Table(frame.rename(columns=str.capitalize), _FORMATS, "+.2f")


def rules(settings: Sequence[Setting]) -> Table:
    def named(methods: list[str]) -> str:
        return in_a_row([METHOD_LABELS[name] for name in methods]) or "none"

    frame = pd.DataFrame(
        {
            "Setting": each.name,
            "Rule of thumb": each.rule,
            "Leader": METHOD_LABELS[each.leader],
            "Its gain": each.best.interval.describe("+.1f"),
            **_summaries(each.best),
            "Not clearly behind it": named(each.close_to_leader),
            "Clear losses": "all" if len(each.harmful) == len(each.gains) else named(each.harmful),
        }
        for each in settings
    )
    return Table(frame, _FORMATS, "+.1f")


def gains(settings: Sequence[Setting], datasets: pd.DataFrame) -> Table:
    frame = pd.DataFrame(
        {
            "Setting": each.name,
            "Method": METHOD_LABELS[name],
            "Tables": gain.n_units,
            **interval_columns(gain.interval, ("Gain", "Low", "High")),
            **_summaries(gain),
            "Outcome": gain.outcome,
            **_elsewhere(gain, datasets),
        }
        for each in settings
        for name, gain in each.gains.items()
    )
    leaders = [name == each.leader for each in settings for name in each.gains]
    return Table(frame, _FORMATS, "+.2f", pd.DataFrame({"Gain": leaders}))


def defaults(questions: Mapping[str, Sequence[Setting]], datasets: pd.DataFrame) -> Table:
    """Set the default searches against their rivals, in each setting."""
    rows = []
    for question, (ours, rivals) in _DEFAULTS.items():
        for each in questions.get(question, []):
            for rival in (name for name in rivals if {ours, name} <= {*each.grid}):
                effect = lead(each.grid, ours, rival, comparisons=len(rivals))
                names = {"Search": METHOD_LABELS[ours].partition(":")[0], "Setting": each.name}
                names |= {"Against": METHOD_LABELS[rival], "Lead": effect.interval.describe("+.1f")}
                rows.append(names | _summaries(effect) | _elsewhere(effect, datasets))
    return Table(pd.DataFrame(rows), _FORMATS, "+.1f")


def unconverged(warned: pd.DataFrame, scores: pd.DataFrame) -> pd.DataFrame:
    """Count the fits in which a solver stopped short, be it in a step or in an inner fold."""
    keys = ["question", "classifier", "method"]
    stopped = warned[warned["warnings"].astype(str).str.startswith("ConvergenceWarning")]
    totals = scores.drop_duplicates([*keys, "dataset", "split"]).groupby(keys).size()
    counts = stopped.groupby(keys, as_index=False).size().join(totals.rename("of"), on=keys)
    named = counts["classifier"].map(classifier_label).mask(counts["question"] == "selection")
    counts = counts.assign(classifier=named).rename(columns={"size": "fits"})
    return counts.rename(columns=str.capitalize)


def origins(correlations: pd.DataFrame) -> Table:
    titles = {"setting": "Setting", "effect": "Effect", "trait": "Trait", "rho": "Correlation"}
    frame = titled(correlations, titles | {"p": "p", "median": "Median"})
    for half in "lower", "upper":
        frame[f"{half.capitalize()} half"] = [each.describe("+.1f") for each in correlations[half]]
    formats = {"Correlation": "+.2f", "p": ".3f", "Median": ".3g"}
    return Table(frame, formats, bold=correlations["clear"].to_frame("Correlation"))


def robustness(claims: pd.DataFrame, varied: pd.DataFrame) -> pd.DataFrame:
    main, rows = claims.set_index("id")["verdict"], []
    for name, each in varied.groupby("variation"):
        changed = each[each["verdict"] != each["id"].map(main)]
        by_verdict = changed.groupby("verdict")["id"]
        new = " ".join(f"{to.capitalize()}: {', '.join(ids)}." for to, ids in by_verdict)
        rows.append((name, len(each), len(changed), new or "none"))
    return pd.DataFrame(rows, columns=["Variation", "Cases", "Changed", "New verdicts"])


def noise(findings: Findings) -> pd.DataFrame:
    """Return the noise in each effect that has a margin, and so is in points."""
    rows = []
    for name, found in findings.items():
        effect, interval = found.contrast, found.interval
        if isinstance(effect, Effect) and effect.margin and interval.known:
            share, half_width = effect.noise_share(), (interval.high - interval.low) / 2
            endless = half_width * (1 - share) ** 0.5
            rows.append((name, found.verdict, effect.splits.nunique(), share, half_width, endless))
    columns = ["Case", "Verdict", "Repeats", "Share of noise", "Half-width", "With endless repeats"]
    return pd.DataFrame(rows, columns=columns)


def datasets(described: pd.DataFrame) -> Table:
    titles = {"dataset": "Data set", "rows": "Rows", "columns": "Columns", "classes": "Classes"}
    titles |= {"scale_ratio": TRAITS["scale_ratio"], "skewness": TRAITS["skewness"]}
    titles |= {"in_papers": "In a paper", "from_rule": "From a rule", "tuned_on": "Tuned on"}
    frame = titled(described, titles).assign(Credit=joined(described, [*CREDIT, "note"]))
    return Table(frame, {TRAITS["scale_ratio"]: ",.0f", TRAITS["skewness"]: ".1f"})
