"""What the catalogue says of a comparison's tables: whom to credit, and how to supply one."""

from collections.abc import Iterable, Iterator, Mapping

import pandas as pd

from evoprep.core.names import listing

_CREDITS = ["title", "credit", "licence", "doi", "note"]

Credits = Mapping[str, Mapping[str, str]]  # by table, those that are missing too


def credited(datasets: pd.DataFrame, credits: Credits) -> pd.DataFrame:
    listed = pd.DataFrame([credits.get(name, {}) for name in datasets["dataset"]])
    return datasets.join(listed.mask(listed == "").reindex(columns=_CREDITS))


def missing_notices(supplied: Iterable[str], credits: Credits) -> Iterator[str]:
    remedies: dict[str, list[str]] = {}
    for name in credits.keys() - set(supplied):
        remedies.setdefault(credits[name]["how_to_supply"], []).append(name)
    for remedy, names in sorted(remedies.items()):
        if remedy:  # a stand-in that was not needed has none
            yield (
                f"Left out, because no source supplied the data: {listing(sorted(names))}. {remedy}"
            )
