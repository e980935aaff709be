"""Sections on disk, and pages of them that need no other file, script or network."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

from markupsafe import Markup

from evoprep.core.errors import InputError
from evoprep.core.files import PathLike, read_json, write_json, write_text
from evoprep.report.layout import TEMPLATES
from evoprep.report.templating import render

FORMAT = 2
_SECTION_PARTS = ("title", "legend", "contradicted", "choices", "lead", "body")
_FILES = Markup('<span class="files">')


def write_section(path: PathLike, template: Path, /, **context: Any) -> dict[str, Any]:
    """Write a section for ``write_page``, with ``figures/`` and ``tables/`` beside it.

    The section is named after the template's folder. The template sets ``title``, and may set:

    ``lead``
        Its main table or figure, which opens the section. All under a heading is then folded.
    ``legend``
        One line above the study's verdicts, which explains the names of a claim's cases.
    ``contradicted``
        What the first screen says in place of that word, where it would say too much.
    ``choices``
        List items on what we chose where the paper is silent, shown at the end of the page.

    Returns all that the template sets.
    """
    folder, key = Path(path).parent, template.parent.name
    _make_folders(folder)
    parts = render(template, context, folder, key)
    stored = {name: str(Markup.escape(parts.get(name, ""))).strip() for name in _SECTION_PARTS}
    write_json({"format": FORMAT, "key": key, **stored, "notices": parts["notices"]}, path)
    return parts


def section_writer(file: str, *modules: ModuleType, **values: Any) -> Callable[..., None]:
    """Return a study's ``write``, which renders the ``template.html`` that lies beside ``file``.

    The template sees the study's tidy files as ``frames``, its ``config``, the ``seed``, the
    ``values``, and each of the ``modules`` under its own name, such as ``figures``.
    """
    values |= {module.__name__.rpartition(".")[2]: module for module in modules}
    template = Path(file).with_name("template.html")

    def write(path: PathLike, frames: Mapping[str, Any], config: Any, seed: int) -> None:
        write_section(path, template, frames=frames, config=config, seed=seed, **values)

    return write


def read_section(path: PathLike) -> dict[str, Any]:
    content = read_json(path)
    if content.get("format") != FORMAT:
        raise InputError(f"{path} is from another version of evoprep; delete it and run again.")
    html = {name: Markup(content.get(name, "")) for name in _SECTION_PARTS}
    return html | {"key": content["key"], "notices": list(map(Markup, content["notices"]))}


def write_page(
    path: PathLike, template: Path, /, sections: Sequence[PathLike] = (), **context: Any
) -> dict[str, Any]:
    """Write a page: the template's notices and body, then its own sections, then ``sections``.

    ``sections`` are files that ``write_section`` wrote. The template sets ``title``, and may set:

    ``opening``
        The answer, such as a recommendation, set off in a box at the top.
    ``cards``, ``after``
        By a section's key, what stands beside its lead, and what ends it.
    ``choices``, ``closing``
        List items on what we chose, and the sources, versions and settings. They end the page.

    Returns all that the template sets, such as a summary for ``plain_text``.
    """
    folder = Path(path).parent
    stored = [_relative_to(folder, file) for file in sections]
    parts = render(template, context | {"sections": stored}, folder)
    if parts["sections"]:
        _make_folders(folder)
    write_text(page_of(parts, stored), path)
    return parts


def page_of(parts: Mapping[str, Any], stored: Sequence[dict[str, Any]] = ()) -> str:
    """Return the HTML of a page, from what ``render`` made of its template."""
    shown = [_with_anchors(each) for each in (*parts["sections"], *stored)]
    page = render(TEMPLATES / "layout.html", {"page": parts, "sections": shown})
    return str(page["body"]).strip() + "\n"


def _make_folders(folder: Path) -> None:
    """Rules declare both folders as outputs, so they must exist even if they stay empty."""
    for name in ("figures", "tables"):
        (folder / name).mkdir(parents=True, exist_ok=True)


def _relative_to(folder: Path, file: PathLike) -> dict[str, Any]:
    """Read a section, and name its tables' and figures' files as seen from the page's folder."""
    section = read_section(file)
    way = Path(os.path.relpath(Path(file).parent, folder)).as_posix()
    prefix = "" if way == "." else f"{way}/"
    shown = "lead", "body"
    return section | {part: section[part].replace(_FILES, _FILES + prefix) for part in shown}


def _with_anchors(section: dict[str, Any]) -> dict[str, Any]:
    """Give each heading an id, so that the section's menu can link to it."""
    headings: dict[str, Markup] = {}

    def anchored(match: re.Match[str]) -> str:
        anchor = f"{section['key']}-{len(headings) + 1}"
        headings[anchor] = Markup(match[1])
        return Markup('<h3 id="{}">{}</h3>').format(anchor, headings[anchor])

    body = re.sub("<h3>(.*?)</h3>", anchored, section["body"], flags=re.DOTALL)
    return section | {"body": Markup(body), "headings": headings}
