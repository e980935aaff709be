"""The study's tables. The template has their names and captions."""

from collections.abc import Sequence

import pandas as pd

from evoprep.core.names import in_a_row
from evoprep.experiment.findings import Findings
from evoprep.report.tables import CREDIT, Table, interval_columns, joined, titled
from evoprep.studies.suite.origins import TRAITS
from evoprep.studies.suite.rules_of_thumb import Setting
from evoprep.studies.suite.scores import METHOD_LABELS, Effect

_LETTERS = {"scaling": "S", "selection": "F", "projection": "P"}  # Their claims' ids start so.


def evidence(claims: pd.DataFrame, question: str) -> pd.DataFrame:
    rows = claims[claims["id"].str.startswith(_LETTERS[question])]
    return titled(rows, {"id": "Case", "verdict": "Verdict", "evidence": "Evidence"})


def rules(settings: Sequence[Setting]) -> pd.DataFrame:
    def named(methods: list[str]) -> str:
        return in_a_row([METHOD_LABELS[name] for name in methods]) or "none"

    return pd.DataFrame(
        {
            "Setting": each.name,
            "Rule of thumb": each.rule,
            "Leader": METHOD_LABELS[each.leader],
            "Its gain": each.best.interval.describe("+.1f"),
            "Not clearly behind it": named(each.close_to_leader),
            "Clear losses": "all" if len(each.harmful) == len(each.gains) else named(each.harmful),
        }
        for each in settings
    )


def gains(settings: Sequence[Setting]) -> Table:
    frame = pd.DataFrame(
        {
            "Setting": each.name,
            "Method": METHOD_LABELS[name],
            "Tables": gain.n_units,
            **interval_columns(gain.interval, ("Gain", "Low", "High")),
            "Median": gain.by_table.median(),
            "Outcome": gain.outcome,
        }
        for each in settings
        for name, gain in each.gains.items()
    )
    leaders = [name == each.leader for each in settings for name in each.gains]
    return Table(frame, floats="+.2f", bold=pd.DataFrame({"Gain": leaders}))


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
    titles |= {"in_papers": "In a paper", "from_rule": "From a rule"}
    frame = titled(described, titles).assign(Credit=joined(described, [*CREDIT, "note"]))
    return Table(frame, {TRAITS["scale_ratio"]: ",.0f", TRAITS["skewness"]: ".1f"})
