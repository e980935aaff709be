"""What the catalogue says of a comparison's tables: whom to credit, and how to supply one."""

from collections.abc import Iterable, Mapping

import pandas as pd

from evoprep.report.tables import CREDIT

Credits = Mapping[str, Mapping[str, str]]  # By table, including those that are missing.


def credited(datasets: pd.DataFrame, credits: Credits) -> pd.DataFrame:
    listed = pd.DataFrame([credits.get(name, {}) for name in datasets["dataset"]])
    return datasets.join(listed.mask(listed == "").reindex(columns=[*CREDIT, "note"]))


def missing(supplied: Iterable[str], credits: Credits) -> dict[str, list[str]]:
    """Group the tables that no source supplied by the advice on how to supply them."""
    remedies: dict[str, list[str]] = {}
    for name in sorted(credits.keys() - set(supplied)):
        if remedy := credits[name]["how_to_supply"]:  # A stand-in that was not needed has none.
            remedies.setdefault(remedy, []).append(name)
    return dict(sorted(remedies.items()))
