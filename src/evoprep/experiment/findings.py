"""What was found about each claim, and the rows of ``claims.csv`` and ``robustness.csv``."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import astuple, dataclass, replace
from functools import partial
from typing import Self

import pandas as pd

from evoprep.core.names import count
from evoprep.experiment.contrast import Contrast, Verdict
from evoprep.stats.intervals import Interval

_EFFECT = ["effect", "low", "high"]


@dataclass(frozen=True)
class Finding:
    """A verdict, the evidence for it in words, and the contrast whose effect it reports."""

    verdict: Verdict
    evidence: str
    contrast: Contrast | None = None
    elsewhere: str = ""  # This answers a second question: would it hold on other tables?

    @classmethod
    def not_run(cls, needs: str) -> Self:
        """Return the finding for a claim whose runs the config did not ask for."""
        return cls("not run", f"It needs {needs}, which this run leaves out")

    @classmethod
    def failed(cls, needs: str, failures: pd.DataFrame) -> Self:
        """Return the finding for a claim whose runs were asked for, but gave no scores."""
        # The example is of the method that failed most often.
        example = failures[failures["method"] == failures["method"].mode()[0]].iloc[0]
        evidence = (
            f"It needs {needs}, but {count(len(failures), 'fit')} failed, such as "
            f"{example['method']} on {example['dataset']}: {example['error']}"
        )
        return cls("inconclusive", evidence)

    def over(self, unit: str) -> Self:
        """Open the evidence with the number of units. If they give no interval, decide nothing."""
        if self.contrast is None:
            return self
        evidence = f"Over {count(self.contrast.n_units, unit)}, {self.evidence}"
        if self.interval.known:
            return replace(self, evidence=evidence)
        return replace(self, verdict="inconclusive", evidence=f"{evidence}; too few {unit}s")

    @property
    def interval(self) -> Interval:
        return Interval(math.nan) if self.contrast is None else self.contrast.interval

    @property
    def summaries(self) -> dict[str, float]:
        return {} if self.contrast is None else self.contrast.summaries

    @property
    def sentence(self) -> str:
        """The evidence, with one full stop at its end."""
        return f"{self.evidence.removesuffix('.')}."


# This gives the finding for a claim that lacks scores, from what it needs.
Lacking = Callable[[str], Finding]
# The keys are ids: "S2" for a whole claim, or "S4/I/manhattan" for one of its cases.
Findings = Mapping[str, Finding]


def lacking(failures: pd.DataFrame) -> Lacking:
    """Tell a claim whose fits failed from one whose fits the config did not ask for."""
    return Finding.not_run if failures.empty else partial(Finding.failed, failures=failures)


def claims_table(study: str, statements: Mapping[str, str], findings: Findings) -> pd.DataFrame:
    """Return ``claims.csv``. ``statements`` words each claim, by its id or the id's first part."""
    rows = []
    for name, found in findings.items():
        claim = statements.get(name) or statements[name.partition("/")[0]]
        effect = astuple(found.interval)
        rows.append((study, name, claim, found.verdict, found.sentence, *effect, found.elsewhere))
    columns = ["study", "id", "claim", "verdict", "evidence", *_EFFECT, "elsewhere"]
    return _with_summaries(pd.DataFrame(rows, columns=columns), findings.values())


def robustness_table(variations: Iterable[tuple[str, Findings]]) -> pd.DataFrame:
    """Return ``robustness.csv``: each claim for which a named variation gives an effect."""
    judged = [
        (name, variation, found)
        for variation, findings in variations
        for name, found in findings.items()
        if not math.isnan(found.interval.estimate)
    ]
    rows = [(*keys, found.verdict, *astuple(found.interval)) for *keys, found in judged]
    table = pd.DataFrame(rows, columns=["id", "variation", "verdict", *_EFFECT])
    table = _with_summaries(table, (found for *_, found in judged))
    return table.drop_duplicates(["id", "variation"]).sort_values("id", kind="stable")


def _with_summaries(table: pd.DataFrame, findings: Iterable[Finding]) -> pd.DataFrame:
    return table.join(pd.DataFrame([found.summaries for found in findings]))
