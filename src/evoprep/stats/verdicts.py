"""A paper's claim, and what the runs say of it."""

import math
from collections.abc import Iterable
from dataclasses import asdict, dataclass, fields
from typing import Literal

import pandas as pd

Verdict = Literal["supported", "contradicted", "inconclusive"]


@dataclass(frozen=True)
class Claim:
    """One row of ``claims.csv``."""

    study: str
    id: str  # "S1", or "S4/I/manhattan" for one row of a claim that has several
    claim: str
    verdict: Verdict
    evidence: str  # one plain sentence with its number, or why there is too little data
    effect: float = math.nan
    low: float = math.nan  # the effect's interval
    high: float = math.nan


def claims_table(claims: Iterable[Claim]) -> pd.DataFrame:
    return pd.DataFrame(map(asdict, claims), columns=[field.name for field in fields(Claim)])
