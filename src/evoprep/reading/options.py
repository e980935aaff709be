"""What a user can tell us about a file that does not speak for itself."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, Literal, Self

import numpy as np

from evoprep.core.errors import InputError
from evoprep.core.names import quote
from evoprep.reading.schema import Column


@dataclass(frozen=True)
class Options:
    encoding: str | None = None
    header: bool | None = None
    decimal: str | None = None
    sheet: str | None = None
    dates: Literal["auto", "dmy", "mdy"] = "auto"
    na: Sequence[str] | None = None
    keep: Sequence[str] = ()
    exclude: Sequence[str] = ()
    needed: Mapping[str, Column] = field(default_factory=dict)  # A saved model reads these.

    @classmethod
    def of(cls, entry: Mapping[str, Any]) -> Self:
        given = {
            key.name: entry[key.name] for key in fields(cls) if entry.get(key.name) is not None
        }
        for key in given.keys() & {"na", "keep", "exclude"}:
            given[key] = list(map(str, [given[key]] if np.isscalar(given[key]) else given[key]))
        return cls(**given)

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise InputError(f"The decimal mark is '.' or ',', not {quote(self.decimal)}.")
        if self.dates not in ("auto", "dmy", "mdy"):
            raise InputError(f"The order of dates is 'dmy' or 'mdy', not {quote(self.dates)}.")
