"""The kinds of value that a config holds.

Snakemake leaves the values nested in --config as text, and YAML does the same with 1e-3, so each
kind also reads its value from text.
"""

import math
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Annotated, Any, ClassVar, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    WrapValidator,
    model_validator,
)

from evoprep.config.mistakes import Mistake, UnknownKey, wrong_kind

T = TypeVar("T")


class Entry(BaseModel):
    """A mapping with known keys."""

    model_config = ConfigDict(extra="forbid", defer_build=True)
    fills_defaults: ClassVar[bool] = False  # or the checked config holds only the keys given

    @classmethod
    def known_keys(cls) -> dict[str, list[str]]:
        """Return each key with the keys directly under it."""
        return {
            field.alias or name: list(getattr(field.annotation, "model_fields", ()))
            for name, field in cls.model_fields.items()
        }

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        known = cls.known_keys()
        for name in given if isinstance(given, dict) else ():
            if name not in known:
                raise UnknownKey(str(name), known)
        return given


class Section(Entry):
    """A mapping whose defaults are in config/config.yaml, so that a user's file needs no key."""

    model_config = ConfigDict(json_schema_extra=lambda schema: schema.pop("required", None))


def key(description: str, **constraints: Any) -> Any:
    return Field(description=description, **constraints)


def optional(description: str | None = None, **constraints: Any) -> Any:
    """Declare a key that may be left out, and is then absent from the checked config."""
    return Field(default_factory=lambda: None, description=description, **constraints)


def satisfies(test: Callable[[Any], Any], demand: str) -> AfterValidator:
    def check(value: Any) -> Any:
        if not test(value):
            raise Mistake(f"cannot be {value!r}. {demand}")
        return value

    return AfterValidator(check)


def matches(pattern: str, demand: str) -> AfterValidator:
    return satisfies(re.compile(pattern).match, demand)


def _number(value: Any, kind: str = "a number") -> Any:
    with suppress(ValueError):
        if isinstance(value, str):
            value = int(value) if value.isdigit() else float(value)
    if isinstance(value, float) and not math.isfinite(value):
        value = str(value)  # NaN would pass every bound
    if type(value) not in (int, float):
        raise Mistake(wrong_kind(kind, value))
    return value


def _same_number(value: Any, check_bounds: Callable[[Any], float]) -> Any:
    """Keep a number's type, since 1 and 1.0 would give different file names and cache keys."""
    check_bounds(number := _number(value))
    return number


def _whole(value: Any) -> int:
    number = _number(value, "a whole number")
    if number != int(number):
        raise Mistake(wrong_kind("a whole number", number))
    return int(number)


def _distinct(items: list[Any]) -> list[Any]:
    for item in items:
        if items.count(item) > 1:
            shown = item.model_dump(exclude_unset=True) if isinstance(item, Entry) else item
            raise Mistake(f"lists {shown!r} twice.")
    return items


def _distinct_names(entries: list[Any]) -> list[Any]:
    # They name files, and some file systems do not tell the letter cases apart.
    names = [each if isinstance(each, str) else dict(each)["name"] for each in entries]
    for position, name in enumerate(names):
        if name.lower() in map(str.lower, names[:position]):
            raise Mistake(f"has the name {name!r} twice.")
    return entries


Whole = Annotated[int, BeforeValidator(_whole)]
Number = Annotated[float, WrapValidator(_same_number)]
Count = Annotated[Whole, Field(ge=1)]
Share = Annotated[Number, Field(ge=0, le=1)]
Text = Annotated[str, BeforeValidator(lambda value: str(value) if type(value) is int else value)]
OrNull = Annotated[T | None, BeforeValidator(lambda v: None if str(v).lower() == "null" else v)]
AnyOf = Annotated[list[T], AfterValidator(_distinct)]
SomeOf = Annotated[list[T], Field(min_length=1), AfterValidator(_distinct)]
Named = Annotated[list[T], AfterValidator(_distinct_names)]
