"""A paper's claim, and what the runs say of it."""

import math
from collections.abc import Iterable
from dataclasses import asdict, dataclass, fields
from typing import Literal

import pandas as pd

from evoprep.stats.intervals import Interval

Verdict = Literal["supported", "contradicted", "inconclusive"]


@dataclass(frozen=True)
class Claim:
    """One row of ``claims.csv``."""

    study: str
    id: str  # "S1", or "S4/I/manhattan" for one row of a claim that has several
    claim: str  # the same short sentence in every row of a claim: the report's headline for it
    verdict: Verdict
    evidence: str  # one plain sentence with its number, or why there is too little data
    effect: float = math.nan
    low: float = math.nan  # the effect's interval
    high: float = math.nan
    elsewhere: str = ""  # a second question: would it hold on other tables?


def claims_table(claims: Iterable[Claim]) -> pd.DataFrame:
    return pd.DataFrame(map(asdict, claims), columns=[field.name for field in fields(Claim)])


def superiority(advantage: Interval) -> Verdict:
    """Judge the claim that ``advantage`` is above zero."""
    return non_inferiority(advantage, margin=0.0)


def non_inferiority(advantage: Interval, margin: float) -> Verdict:
    """Judge the claim that ours is less than ``margin`` behind; ``advantage`` is ours − theirs."""
    if advantage.low > -margin:
        return "supported"
    return "contradicted" if advantage.high < -margin else "inconclusive"
