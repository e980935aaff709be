"""The workflow's config: the defaults, the user's changes, and one message for a mistake."""

import json
import re
from collections.abc import Hashable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from evoprep.config.fields import Entry
from evoprep.config.mistakes import explain
from evoprep.config.root import Config
from evoprep.core.errors import InputError
from evoprep.core.files import existing_file
from evoprep.core.installation import read_yaml


def load_config(changes: Mapping[str, Any]) -> dict[str, Any]:
    """Return the checked defaults with the user's ``changes``."""
    given = merged(read_yaml("config/config.yaml"), changes)
    try:
        config = _plain(Config.model_validate(given), given)
    except ValidationError as failure:
        raise InputError(f"In the config, {explain(failure)}") from None
    if config["base_dir"]:
        base = Path(config["base_dir"]).expanduser().absolute()
        for entry in [config, *config["tables"]]:
            for key in filter(entry.get, ("data_dir", "path", "test")):
                entry[key] = str(base / Path(entry[key]).expanduser())
        config["base_dir"] = str(base)
    return config


def merged(defaults: Any, changes: Any) -> Any:
    """Merge mappings key by key. Anything else, a list too, replaces the default."""
    if not (isinstance(defaults, Mapping) and isinstance(changes, Mapping)):
        return changes
    return {**defaults, **{key: merged(defaults.get(key), changes[key]) for key in changes}}


def _plain(checked: Any, given: Any) -> Any:
    """Turn models into mappings, with the keys in the user's order, since it names some files."""
    if isinstance(checked, Entry) and checked.fills_defaults:
        return checked.model_dump(by_alias=True, exclude_none=True, warnings=False)
    if isinstance(checked, Entry):
        fields = {field.alias or name: name for name, field in type(checked).model_fields.items()}
        return {key: _plain(getattr(checked, fields[key]), value) for key, value in given.items()}
    if isinstance(checked, list):
        items = given if isinstance(given, list) else [given]  # One step stands for a list of it.
        return [_plain(*pair) for pair in zip(checked, items, strict=True)]
    return checked


def read_config(path: Path) -> dict[str, Any]:
    """Read a user's file that Snakemake has not read yet."""
    try:
        content = _read_without_repeated_keys(existing_file(path))
    except yaml.YAMLError as error:
        with suppress(ValueError):  # Snakemake also takes JSON with tabs, which is not YAML
            if isinstance(content := json.loads(existing_file(path).read_bytes()), dict):
                return content
        cause = " ".join(re.sub(r'in "<byte string>",|:\n.*\n *\^', "", str(error)).split())
        raise InputError(f"{path} is not valid YAML in UTF-8: {cause}.") from None
    if not isinstance(content, dict):
        raise InputError(f"{path} must hold keys and values, such as `compare: ...`.")
    return content


def refuse_repeated_keys(files: Iterable[Path]) -> None:
    """Check files that Snakemake has read already, so that what is not YAML is JSON with tabs."""
    for path in files:
        with suppress(yaml.YAMLError):
            _read_without_repeated_keys(path)


def _read_without_repeated_keys(path: Path) -> Any:
    """YAML keeps the last of two equal keys, which would silently drop the first one's settings."""

    class Loader(yaml.SafeLoader):
        def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict:
            seen: set[Hashable] = set()
            for key in (key for key, _ in node.value if isinstance(key, yaml.ScalarNode)):
                if key.value in seen:
                    raise InputError(
                        f"{path} sets the key {key.value!r} a second time in line "
                        f"{key.start_mark.line + 1}. Join the two."
                    )
                seen.add(key.value)
            return super().construct_mapping(node, deep)

    return yaml.load(Path(path).read_bytes(), Loader)
