"""Parameters that name classes, such as ``class_weight``, in the numbers that a fit gets."""

from collections.abc import Mapping, Sequence
from typing import Any

from evoprep.core.errors import InputError
from evoprep.core.names import listing
from evoprep.reading.spellings import find_class, number_key

_BY_KEY = ("class_weight", "class_weights", "sampling_strategy")
_BY_POSITION = ("class_weights", "priors", "class_prior")


def renumbered(given: Any, codes: Mapping[str, int], name: str = "") -> Any:
    """Rewrite a step, or the value of its parameter ``name``, however deep that lies.

    ``codes`` maps the table's labels, in their sorted order, to their numbers in a fit.
    """
    name, numbers = name.rpartition("__")[2], list(codes.values())
    if isinstance(given, Mapping):
        if name in _BY_KEY and "function" not in given:
            return {numbers[_position(key, list(codes), name)]: v for key, v in given.items()}
        return {key: renumbered(value, codes, str(key)) for key, value in given.items()}
    if not isinstance(given, list):
        return given
    is_flat = all(isinstance(each, int | float) for each in given)
    if name in _BY_POSITION and is_flat and len(given) == len(codes):
        return [given[numbers.index(number)] for number in range(len(numbers))]
    return [renumbered(item, codes, name) for item in given]


def _position(key: Any, labels: Sequence[str], name: str) -> int:
    """A whole number is a position in the sorted order. Anything else names a label."""
    # YAML reads yes and no as truth values, which are labels here.
    if type(key) is not int and (position := find_class(key, labels)) is not None:
        return position
    about = f"{name} has the key {key!r}, and the classes are {listing(labels)}."
    # Snakemake's --config leaves a number as text.
    if not (str(key).isdecimal() and int(key) < len(labels)):
        raise InputError(f"{about} Give a class's name in quotes, or its position from 0.")
    for label in labels:
        if number_key(label) == number_key(str(key)) and label != labels[int(key)]:
            raise InputError(
                f"{about} It could mean the class {label!r}, or the one at that position, which "
                f"is {labels[int(key)]!r}. Give the class's name in quotes."
            )
    return int(key)
