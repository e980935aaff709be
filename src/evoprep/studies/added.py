"""The methods that a user adds to a study, each judged against the study's own.

What a study says about its paper never uses them. Their rows of ``claims.csv`` follow the paper's,
with ids such as ``added/robust/I``.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from evoprep.experiment.contrast import Contrast, all_of
from evoprep.experiment.findings import Finding, claims_table
from evoprep.experiment.fits import warning_counts
from evoprep.report.overview import ADDED
from evoprep.report.tables import Table


class Labels(dict[str, str]):
    """The labels of a study's own methods, by their keys. An added method's is its name."""

    def __missing__(self, name: str) -> str:
        return name


@dataclass(frozen=True)
class Standing:
    """How an added method fares against the study's own in one case, such as a scenario.

    ``leads`` has its contrast with each rival, by the rival's label, corrected for the number of
    rivals. A positive one is in its favour. If it has none, ``lacking`` says why.
    """

    name: str
    case: str
    leads: Mapping[str, Contrast]
    unit: str = "repeat"
    rivals: str = "the paper's methods"
    lacking: Finding = Finding.not_run("another method to compare with")  # noqa: RUF009

    @property
    def finding(self) -> Finding:
        """It must beat every rival, and the effect is its lead over the strongest."""
        leads = {rival: lead for rival, lead in self.leads.items() if lead.n_units}
        if not leads:
            return self.lacking
        outcomes = [lead.outcome for lead in leads.values()]
        strongest = min(leads, key=lambda rival: leads[rival].interval.estimate)
        evidence = f"{self.name} differs from {strongest} by {leads[strongest].words()}"
        if len(leads) > 1:
            evidence += (
                f"; that is the strongest of its {len(leads)} rivals, of which it clearly beats "
                f"{outcomes.count('better')} and is clearly beaten by {outcomes.count('worse')}"
            )
        verdict = all_of(lead.superiority for lead in leads.values())
        return Finding(verdict, evidence, leads[strongest]).over(self.unit)


def with_added(claims: pd.DataFrame, study: str, standings: Iterable[Standing]) -> pd.DataFrame:
    """Return ``claims.csv`` with a further row for each standing."""
    by_id = {"/".join(filter(None, [ADDED, each.name, each.case])): each for each in standings}
    statements = {key: f"{each.name} beats {each.rivals}" for key, each in by_id.items()}
    added = claims_table(study, statements, {key: each.finding for key, each in by_id.items()})
    return pd.concat([claims, added], ignore_index=True) if by_id else claims


def standings_table(standings: Sequence[Standing]) -> Table:
    """Return a row for each added method, case and rival. A clear difference is bold."""
    rows = [
        (each.name, each.case, rival, lead.n_units, lead.interval.describe(), lead.outcome)
        for each in standings
        for rival, lead in each.leads.items()
    ]
    units = f"{standings[0].unit.capitalize()}s"
    frame = pd.DataFrame(rows, columns=["Method", "Case", "Against", units, "Lead", "Outcome"])
    return Table(frame, bold=frame["Outcome"].isin(["better", "worse"]).to_frame("Lead"))


def warnings_table(warned: pd.DataFrame, by: str) -> pd.DataFrame:
    """Count the rows of a study's ``warnings.csv`` for each method and each value of ``by``."""
    return warning_counts(warned, ["method", by]).rename(columns=str.capitalize)
