"""The verdicts at a glance: the rows of ``claims.csv``, gathered into one line per claim."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

# In the order in which the page counts them.
OUTCOMES = (
    "supported",
    "partly supported",
    "mixed",
    "inconclusive",
    "partly contradicted",
    "contradicted",
)


@dataclass(frozen=True)
class Headline:
    study: str
    id: str
    claim: str
    outcome: str
    rows: list[dict[str, Any]]  # each with its ``part``: "I/manhattan" of "S4/I/manhattan"


def outcome(verdicts: set[str]) -> str:
    """Sum up a claim's rows. Only a unanimous claim gets a plain verdict."""
    decisive = sorted(verdicts - {"inconclusive"})
    if len(decisive) != 1:
        return "mixed" if decisive else "inconclusive"
    return f"partly {decisive[0]}" if "inconclusive" in verdicts else decisive[0]


def headlines(claims: pd.DataFrame) -> list[Headline]:
    gathered: dict[str, list[dict[str, Any]]] = {}
    for row in claims.to_dict("records"):
        name, _, part = row["id"].partition("/")
        gathered.setdefault(name, []).append({**row, "part": part})
    return [
        Headline(
            rows[0]["study"],
            name,
            rows[0]["claim"].removesuffix("."),
            outcome({row["verdict"] for row in rows}),
            rows,
        )
        for name, rows in gathered.items()
    ]
