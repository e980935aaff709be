"""The study's tables."""

from collections.abc import Mapping, Sequence

import pandas as pd

from evoprep.core.names import count
from evoprep.report.blocks import Table
from evoprep.studies.suite.claims import Finding
from evoprep.studies.suite.labels import method_label
from evoprep.studies.suite.origins import TRAITS
from evoprep.studies.suite.rules import Setting, named

_NOT_IN_POINTS = ("F2", "F3")


def evidence(question: str, claims: pd.DataFrame) -> Table:
    frame = claims[["id", "verdict", "evidence"]].set_axis(["Case", "Verdict", "Evidence"], axis=1)
    caption = "The evidence for each verdict on this question."
    return Table(f"{question}_evidence", caption, frame, folded=len(frame) > 12)


def rules(question: str, settings: Sequence[Setting]) -> Table:
    frame = pd.DataFrame(
        {
            "Setting": each.name,
            "Rule of thumb": each.rule,
            "Leader": method_label(each.leader),
            "Its gain": each.gains[each.leader].interval.describe("+.1f"),
            "Not clearly behind it": named(each.close_to_leader),
            "Clear losses": "all" if len(each.harmful) == len(each.gains) else named(each.harmful),
        }
        for each in settings
    )
    caption = "The rule of thumb in each setting. The leader is the method with the highest mean."
    return Table(f"{question}_rules", caption, frame)


def gains(question: str, settings: Sequence[Setting]) -> Table:
    frame = pd.DataFrame(
        {
            "Setting": each.name,
            "Method": method_label(name),
            "Tables": len(gain.by_table),
            "Gain": gain.interval.estimate,
            "Low": gain.interval.low,
            "High": gain.interval.high,
            "Median": gain.by_table.median(),
            "Outcome": gain.outcome,
        }
        for each in settings
        for name, gain in each.gains.items()
    )
    formats = dict.fromkeys(["Gain", "Low", "High", "Median"], "+.2f")
    caption = "The numbers behind the figure, with the median over the tables."
    return Table(f"{question}_gains", caption, frame, formats, folded=True)


def origins(question: str, correlations: pd.DataFrame) -> Table:
    frame = pd.DataFrame(
        {
            "Setting": correlations["setting"],
            "Effect": correlations["effect"],
            "Trait": correlations["trait"].map(TRAITS),
            "Correlation": correlations["rho"],
            "p": correlations["p"],
            "Median": correlations["median"],
            "Lower half": [each.describe("+.1f") for each in correlations["lower"]],
            "Upper half": [each.describe("+.1f") for each in correlations["upper"]],
        }
    )
    caption = (
        "Spearman's correlation of each effect with each trait, its p-value after Holm's "
        "correction, and the effect on the tables on either side of the trait's median."
    )
    formats = {"Correlation": "+.2f", "p": ".3f", "Median": ".3g"}
    bold = pd.DataFrame({"Correlation": correlations["clear"]})
    return Table(f"{question}_origins", caption, frame, formats, folded=True, bold=bold)


def robustness(claims: pd.DataFrame, varied: pd.DataFrame) -> Table:
    main = claims.set_index("id")["verdict"]
    rows = varied.assign(main=varied["id"].map(main))
    rows = rows.assign(changed=rows["verdict"] != rows["main"])

    def changes(each: pd.DataFrame) -> str:
        moved = each[each["changed"]].groupby("verdict")["id"]
        return " ".join(f"{to.capitalize()}: {', '.join(ids)}." for to, ids in moved) or "none"

    frame = pd.DataFrame(
        {"Variation": name, "Cases": len(each), "Changed": each["changed"].sum()}
        | {"New verdicts": changes(each)}
        for name, each in rows.groupby("variation")
    )
    caption = (
        "The verdicts that each variation changes; robustness.csv has every effect. On a few "
        "tables alone the intervals are wide, so most verdicts turn inconclusive."
    )
    return Table("robustness", caption, frame)


def noise(findings: Mapping[str, Finding]) -> Table:
    effects = {
        name: finding.effect
        for name, finding in findings.items()
        if finding.effect and finding.effect.interval.known and name[:2] not in _NOT_IN_POINTS
    }
    frame = pd.DataFrame(
        [
            (name, findings[name].verdict, effect.grid.index.get_level_values("split").nunique(),
             effect.noise_share(), (effect.interval.high - effect.interval.low) / 2)
            for name, effect in effects.items()
        ],
        columns=["Case", "Verdict", "Repeats", "Share of noise", "Half-width"],
    )  # fmt: skip
    frame["With endless repeats"] = frame["Half-width"] * (1 - frame["Share of noise"]) ** 0.5
    caption = (
        "For each verdict's effect: the share of the variance between tables that the noise of "
        "runs and splits explains, and half its interval's width in points, now and without noise."
    )
    formats = dict.fromkeys(frame.columns[3:], ".2f")
    return Table("noise", caption, frame, formats, folded=True)


def datasets(described: pd.DataFrame) -> Table:
    names = {"rows": "Rows", "columns": "Columns", "classes": "Classes"}
    names |= {"scale_ratio": TRAITS["scale_ratio"], "skewness": TRAITS["skewness"]}
    names |= {"in_papers": "In a paper", "from_rule": "From a rule"}
    frame = described[list(names)].rename(columns=names).rename_axis("Data set")
    credit = described[["title", "credit", "licence", "doi", "note"]]
    frame["Credit"] = [
        ". ".join(text.removesuffix(".") for text in row.dropna()) for _, row in credit.iterrows()
    ]
    formats = {TRAITS["scale_ratio"]: ",.0f", TRAITS["skewness"]: ".1f"}
    caption = f"The {count(len(frame), 'table')}, with traits and credits."
    return Table("datasets", caption, frame.reset_index(), formats, folded=True)
