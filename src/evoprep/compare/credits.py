"""What the catalogue says of a comparison's tables: whom to credit, and how to supply one."""

from collections.abc import Iterable, Mapping

import pandas as pd

from evoprep.report.tables import CREDIT

Credits = Mapping[str, Mapping[str, str]]  # By table, including those that are missing.


def credited(datasets: pd.DataFrame, credits: Credits) -> pd.DataFrame:
    listed = pd.DataFrame([credits.get(name, {}) for name in datasets["dataset"]])
    return datasets.join(listed.mask(listed == "").reindex(columns=[*CREDIT, "note"]))


def missing_tables(supplied: Iterable[str], credits: Credits) -> pd.DataFrame:
    """List the tables that no source supplied. A stand-in that was not needed has no remedy."""
    names = sorted(credits.keys() - set(supplied))
    rows = [(name, remedy) for name in names if (remedy := credits[name]["how_to_supply"])]
    return pd.DataFrame(rows, columns=["dataset", "how_to_supply"])
