"""The workflow's config: the defaults, the user's changes, and one message for a mistake."""

import math
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml
from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

from evoprep.core.errors import InputError
from evoprep.core.mistakes import explain, place_of, types_of


def load_config(
    root: Path, changes: Mapping[str, Any], files: Iterable[Path], datasets: Collection[str]
) -> dict[str, Any]:
    """Return the defaults under ``root`` with the user's ``changes``, checked against the schema.

    ``files`` are those that the changes came from, and ``datasets`` the catalogue's names.
    """
    for path in files:
        _refuse_repeated_keys(path)
    defaults = _read(root / "config/config.yaml")
    return checked(merged(defaults, changes), _read_schema(root / "workflow/schemas", datasets))


def merged(defaults: Any, changes: Any) -> Any:
    """Merge mappings key by key. Anything else, a list too, replaces the default."""
    if not (isinstance(defaults, Mapping) and isinstance(changes, Mapping)):
        return changes
    return {**defaults, **{key: merged(defaults.get(key), changes[key]) for key in changes}}


def checked(config: Any, schema: dict[str, Any]) -> Any:
    """Return ``config`` with numbers as numbers, or refuse it with one sentence."""
    config = _typed(config, schema, schema)
    errors = list(Draft202012Validator(schema).iter_errors(config))
    # A mistyped key also leaves a required one missing; the typing error is the one to name.
    unknown_keys = [error for error in errors if error.validator == "additionalProperties"]
    if errors:
        raise InputError(f"In the config, {explain(best_match(unknown_keys or errors))}")
    for where, name in _repeated_names(config, []):
        raise InputError(f"In the config, {where} has the name {name!r} twice.")
    return config


def _read(path: Path) -> Any:
    return yaml.load(path.read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))


def _read_schema(folder: Path, datasets: Collection[str]) -> dict[str, Any]:
    """Join the schemas: KEY.schema.yaml describes the top-level key KEY."""
    parts = {path.name.split(".")[0]: _read(path) for path in sorted(folder.glob("*.schema.yaml"))}
    schema = parts.pop("config")
    for key, part in parts.items():
        part["$id"] = f"urn:evoprep:{key}"  # so that "#/$defs/..." is looked up within the part
        if names := part.get("properties", {}).get("datasets"):
            own = names.get("items", {}).get("enum")
            names["items"] = {"enum": own or [*datasets, *names.get("x-generated", [])]}
            names["uniqueItems"] = True
    schema["properties"] |= parts
    return schema


def _typed(value: Any, schema: Any, document: dict[str, Any]) -> Any:
    """Read "30", "1e-3" and 30.0 as the numbers that the schema asks for.

    Snakemake leaves the values nested in --config as text, and YAML does the same with 1e-3.
    """
    if not isinstance(schema, Mapping):
        return value
    document = dict(schema) if "$id" in schema else document
    if reference := schema.get("$ref"):
        target: Any = document
        for key in reference.split("/")[1:]:
            target = target[key]
        value = _typed(value, target, document)
    for option in (*schema.get("anyOf", ()), *schema.get("oneOf", ()), *schema.get("allOf", ())):
        value = _typed(value, option, document)
    if isinstance(value, Mapping):
        known, other = schema.get("properties", {}), schema.get("additionalProperties")
        return {key: _typed(item, known.get(key, other), document) for key, item in value.items()}
    if isinstance(value, list):
        return [_typed(item, schema.get("items"), document) for item in value]
    return _typed_scalar(value, types_of(schema))


def _typed_scalar(value: Any, types: list[str]) -> Any:
    if isinstance(value, str):
        words = {"true": ("boolean", True), "false": ("boolean", False), "null": ("null", None)}
        kind, meaning = words.get(value.lower(), (None, None))
        if kind in types:
            return meaning
        if "string" not in types and {"integer", "number"} & set(types):
            with suppress(ValueError):
                value = int(value) if value.isdigit() else float(value)
    elif types == ["string"] and type(value) is int:
        return str(value)
    if isinstance(value, float):
        if not math.isfinite(value):
            return str(value)  # NaN would pass every bound
        if "integer" in types and value.is_integer():
            return int(value)
    return value


def _repeated_names(value: Any, path: list[str | int]) -> Iterator[tuple[str, str]]:
    """Find lists in which two entries share a name, and would so share their files."""
    if isinstance(value, Mapping):
        for key, item in value.items():
            yield from _repeated_names(item, [*path, key])
    elif isinstance(value, list):
        seen = set()
        for name in (item["name"] for item in value if isinstance(item, dict) and "name" in item):
            # Some file systems do not tell the letter cases apart.
            if str(name).lower() in seen:
                yield place_of(path), name
            seen.add(str(name).lower())


def _refuse_repeated_keys(path: Path) -> None:
    """YAML keeps the last of two equal keys, which would silently drop the first one's settings."""

    class Loader(yaml.SafeLoader):
        def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict:
            seen: set[Hashable] = set()
            for key, _ in node.value:
                if key.value in seen:
                    raise InputError(
                        f"{path} sets the key {key.value!r} a second time in line "
                        f"{key.start_mark.line + 1}. Join the two."
                    )
                seen.add(key.value)
            return super().construct_mapping(node, deep)

    # Snakemake has read the file already: what is not YAML is JSON with tabs.
    with suppress(yaml.YAMLError):
        yaml.load(Path(path).read_bytes(), Loader)
