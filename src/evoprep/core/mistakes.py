"""One sentence for each way in which a config can break its schema."""

from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from typing import Any

_KINDS = {
    "array": "a list, such as [a, b]",
    "boolean": "true or false",
    "integer": "a whole number",
    "null": "null",
    "number": "a number",
    "object": "a mapping of keys to values",
    "string": "text",
}
_BOUNDS = {
    "minimum": "at least",
    "maximum": "at most",
    "exclusiveMinimum": "above",
    "exclusiveMaximum": "below",
}


def types_of(schema: Mapping[str, Any]) -> list[str]:
    types = schema.get("type", [])
    return [types] if isinstance(types, str) else types


def place_of(path: Iterable[str | int]) -> str:
    return "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in path).lstrip(".")


def _suggestion(word: Any, valid: Iterable[Any]) -> str:
    names = {str(name).lower(): name for name in valid}
    if nearest := get_close_matches(str(word).lower(), names, n=1, cutoff=0.5):
        return f"Did you mean {names[nearest[0]]!r}?"
    return f"Choose from {', '.join(map(str, names.values()))}."


def explain(error: Any) -> str:
    """Put an error of jsonschema into words, with the nearest valid key or value."""
    where, value, rule = place_of(error.absolute_path), error.instance, error.validator_value
    match error.validator:
        case "additionalProperties":
            return _unknown_key(error)
        case "enum":
            return f"{value!r} is not a valid value for {where}. {_suggestion(value, rule)}"
        case "type":
            kinds = " or ".join(_KINDS[kind] for kind in types_of(error.schema))
            return f"{where} must be {kinds}, but is {'empty' if value is None else repr(value)}."
        case "uniqueItems":
            return f"{where} lists {next(v for v in value if value.count(v) > 1)!r} twice."
        case "required":
            return f"{where} lacks the key {next(key for key in rule if key not in value)!r}."
        case "minItems":
            return f"{where} must list at least {rule} {'entry' if rule == 1 else 'entries'}."
        case bound if bound in _BOUNDS:
            return f"{where} must be {_BOUNDS[bound]} {rule}, but is {value}."
    return f"{where} cannot be {value!r}. {_description(error) or error.message}"


def _description(error: Any) -> str:
    return error.schema.get("description", "") if isinstance(error.schema, Mapping) else ""


def _unknown_key(error: Any) -> str:
    known = error.schema.get("properties", {})
    key = str(next(key for key in error.instance if key not in known))
    section, dot, rest = key.partition(".")
    homes = [name for name, part in known.items() if key in part.get("properties", {})]
    if dot and section in known:
        hint = f"Write it as {section}: {{{rest}: ...}}."
    elif homes:
        hint = f"Did you mean {' or '.join(repr(f'{home}.{key}') for home in homes)}?"
    else:
        hint = _suggestion(key, known)
    return f"there is no key {place_of([*error.absolute_path, key])!r}. {hint}"
