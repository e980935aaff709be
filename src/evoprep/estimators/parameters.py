"""Checks of the estimators' parameters, each with the words for what it wants."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from numbers import Integral, Real
from typing import Any

import numpy as np

from evoprep.core.errors import InputError


@dataclass(frozen=True)
class Rule:
    accepts: Callable[[Any], bool]
    wanted: str

    def __or__(self, other: "Rule") -> "Rule":
        return Rule(
            lambda x: self.accepts(x) or other.accepts(x), f"{self.wanted} or {other.wanted}"
        )


def whole(least: int, most: float = float("inf")) -> Rule:
    bounds = f"of at least {least}" if most == float("inf") else f"from {least} to {most}"
    return Rule(
        lambda x: isinstance(x, Integral) and not isinstance(x, bool) and least <= int(x) <= most,
        f"a whole number {bounds}",
    )


def number(within: Callable[[float], bool], bounds: str) -> Rule:
    return Rule(lambda x: isinstance(x, Real) and within(float(x)), f"a number {bounds}")


def one_of(*values: Any) -> Rule:
    return Rule(
        lambda x: not hasattr(x, "__array__") and x in values, " or ".join(map(repr, values))
    )


def dict_of(**rules: Rule) -> Rule:
    keys = "; ".join(f"{name}, {rule.wanted}" for name, rule in rules.items())
    return Rule(
        lambda x: isinstance(x, dict) and all(k in rules and rules[k].accepts(x[k]) for k in x),
        f"a dict of any of these ({keys})",
    )


NONE = one_of(None)
BOOLEAN = Rule(lambda x: x in (True, False), "True or False")
FRACTION = number(lambda x: 0 < x < 1, "between 0 and 1")
PROBABILITY = number(lambda x: 0 <= x <= 1, "from 0 to 1")
NAMES = Rule(
    lambda x: isinstance(x, Collection) and not isinstance(x, str) and len(x) > 0,
    "a list of names, such as ['add', 'mul'],",
)
RISING = Rule(
    lambda x: (
        isinstance(x, Sequence | np.ndarray)
        and all(isinstance(each, Integral) for each in x)
        and all(low < high for low, high in pairwise([-1, *x]))
    ),
    "a rising list of whole numbers from 0",
)
CLASS_WEIGHT = Rule(lambda x: isinstance(x, dict), "a dict") | one_of("balanced", None)


def check_parameters(owner: Any, rules: Mapping[str, Rule]) -> None:
    for name, rule in rules.items():
        if not rule.accepts(value := getattr(owner, name)):
            raise InputError(f"{name} must be {rule.wanted}, but is {value!r}.")
