"""The rows of types and roles that Orange writes below the column names."""

import re
from collections.abc import Iterable, Sequence

from evoprep.reading.grid import Grid

# Words with spaces between them list a column's categories.
_TYPE = re.compile(r"(c|continuous|d|discrete|s|string|text|t|time)|.+ .+|")
_ROLES = re.compile(r"((class|meta|ignore|weight|[cmiw]|\S+=\S*)( |$))*")


def declarations(lines: Iterable[int], head: Sequence[list[str]]) -> list[list[str]]:
    """Return the row of types and the row of roles, if the file has them. One may be blank."""
    rows = dict(zip(lines, head, strict=False))
    types, roles = rows.get(2, []), rows.get(3, [])
    found = [_TYPE.fullmatch(cell) for cell in types]
    valid = 1 in rows and all(found) and all(map(_ROLES.fullmatch, roles))
    evident = "class" in roles or any(match and match[1] for match in found)
    return [types, roles] if valid and evident else []


def follow(grid: Grid, types: Sequence[str], roles: Sequence[str]) -> None:
    for name, kind in zip(grid.columns, types, strict=False):
        if kind in ("c", "continuous"):
            grid.types[name] = "number"
        elif kind:
            grid.types[name] = "category" if kind in ("d", "discrete") or " " in kind else "text"
            grid.meanings[name] = {"?": "", "~": ""}
    flags = {name: set(role.split()) for name, role in zip(grid.columns, roles, strict=False)}
    grid.target = next((name for name in flags if flags[name] & {"class", "c"}), None)
    grid.unused = [name for name in flags if flags[name] & {"meta", "ignore", "weight", *"miw"}]
