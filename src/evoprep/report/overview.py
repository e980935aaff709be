"""The verdicts at a glance: the rows of ``claims.csv``, gathered into one line per claim."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from evoprep.report.tables import Table, described
from evoprep.stats.intervals import Interval

# The page counts the outcomes in this order.
OUTCOMES = (
    "supported",
    "partly supported",
    "mixed",
    "inconclusive",
    "partly negligible",
    "negligible",
    "partly contradicted",
    "contradicted",
    "not run",
)
MULTICLASS = "/multiclass"  # It ends the id of the suite's rows about more than two classes.
ADDED = "added"  # It starts the id of a row about a method that the user added.


@dataclass(frozen=True)
class Headline:
    study: str
    id: str
    claim: str
    outcome: str
    label: str  # The outcome, as its study words it.
    # Each has its ``part`` ("I/manhattan" of "S4/I/manhattan"), the number of variations that
    # were ``tried`` on it, and the rows of those that change its verdict (``moves``).
    rows: list[dict[str, Any]]

    @property
    def moves(self) -> dict[str, dict[str, list[str]]]:
        """For each other verdict, the variations that lead to it, and the parts that they move."""
        found: dict[str, dict[str, list[str]]] = {}
        for row in self.rows:
            for move in row["moves"]:
                variations = found.setdefault(move["verdict"], {})
                variations.setdefault(move["variation"], []).append(row["part"])
        return {
            verdict: dict(sorted(variations.items(), key=lambda item: -len(item[1])))
            for verdict, variations in found.items()
        }


def outcome(verdicts: set[str]) -> str:
    """Sum up a claim's rows. Only a unanimous claim gets a plain verdict."""
    if len(verdicts) == 1:
        return next(iter(verdicts))
    decisive = sorted(verdicts - {"inconclusive", "not run"})
    if len(decisive) == 1:
        return f"partly {decisive[0]}"
    return "mixed" if decisive else "inconclusive"


def headlines(
    claims: pd.DataFrame, robustness: pd.DataFrame, sections: Sequence[Mapping[str, Any]]
) -> list[Headline]:
    """Gather each published claim's rows. A section may have its own word for "contradicted"."""
    contradicted = {section["key"]: section["contradicted"] for section in sections}
    # A variation that lacks its runs neither confirms a verdict nor changes it.
    variations = robustness[robustness["verdict"] != "not run"].to_dict("records")
    gathered: dict[str, list[dict[str, Any]]] = {}
    for row in claims.to_dict("records"):
        name, _, part = row["id"].partition("/")
        if name == ADDED:
            continue
        tried = [each for each in variations if each["id"] == row["id"]]
        moves = [
            each | {"effect": Interval(each["effect"], each["low"], each["high"]).describe()}
            for each in tried
            if each["verdict"] != row["verdict"]
        ]
        details = {"part": part, "tried": len(tried), "moves": moves}
        gathered.setdefault(name, []).append(row | details)
    found = []
    for name, rows in gathered.items():
        study, result = rows[0]["study"], outcome({row["verdict"] for row in rows})
        label = result
        if result.endswith("contradicted") and (own := contradicted.get(study)):
            label = own if result == "contradicted" else f"in part {own}"
        found.append(Headline(study, name, rows[0]["claim"].removesuffix("."), result, label, rows))
    return found


def added_outcomes(claims: pd.DataFrame) -> pd.DataFrame:
    """Return the ``study``, ``claim`` and summed-up ``verdict`` of each claim on added methods."""
    added = claims[claims["id"].str.startswith(f"{ADDED}/")].groupby(["study", "claim"], sort=False)
    return added["verdict"].agg(lambda verdicts: outcome(set(verdicts))).reset_index()


def tally(verdicts: Sequence[Headline]) -> Counter[tuple[str, str]]:
    """Count the claims of each outcome and label."""
    ordered = sorted(verdicts, key=lambda verdict: OUTCOMES.index(verdict.outcome))
    return Counter((verdict.outcome, verdict.label) for verdict in ordered)


def side_by_side(claims: pd.DataFrame) -> Table | None:
    """Set the suite's rows of ``claims.csv``, if it has any, beside the others of the same id."""
    claims = claims[~claims["id"].str.startswith(f"{ADDED}/")]
    suite, papers = claims[claims["study"] == "suite"], claims[claims["study"] != "suite"]
    if suite.empty:
        return None
    is_more = suite["id"].str.endswith(MULTICLASS)
    main = suite[~is_more].set_index("id")
    more = suite[is_more].set_index(suite["id"][is_more].str.removesuffix(MULTICLASS))
    columns = {
        "Claim": main["claim"].mask(main["claim"].duplicated(), ""),
        "Paper's study": papers.set_index("id")["verdict"],
        "Suite": main["verdict"],
        "Effect": described(main),
        "Median": main.get("median"),
        "Won": main.get("won"),
        "More classes": more["verdict"],
    }
    frame = pd.DataFrame(columns, index=main.index).rename_axis("Case").reset_index()
    decided = ~frame[["Suite"]].isin(["inconclusive", "not run"])
    return Table(frame, {"Won": ".0%"}, "+.2f", decided)
