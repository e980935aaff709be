"""A section on disk: ``section.json`` for the page, and ``figures/`` and ``tables/`` for reuse."""

import base64
from dataclasses import asdict
from pathlib import Path
from typing import Any

from evoprep.core.errors import InputError
from evoprep.core.files import PathLike, atomic, read_json, write_csv, write_json, write_text
from evoprep.report.blocks import Block, Figure, Section, Table
from evoprep.report.cells import numeric_columns, shown_rows, spreadsheet_safe
from evoprep.report.latex import latex_table

FORMAT = 1


def write_section(section: Section, path: PathLike) -> None:
    """Write ``section`` to ``path``, and its figures and tables into two folders beside it."""
    folder = Path(path).parent
    for name in ("figures", "tables"):
        (folder / name).mkdir(parents=True, exist_ok=True)
    content = {
        "format": FORMAT,
        "key": section.key,
        "title": section.title,
        "legend": section.legend,
        "contradicted": section.contradicted,
        "notices": list(section.notices),
        "choices": list(section.choices),
        "blocks": [block_content(block, folder, section.key) for block in section.blocks],
    }
    write_json(content, path)


def read_section(path: PathLike) -> dict[str, Any]:
    content = read_json(path)
    if content.get("format") != FORMAT:
        raise InputError(f"{path} is from another version of evoprep; delete it and run again.")
    return content


def block_content(block: Block, folder: Path | None = None, key: str = "") -> dict[str, Any]:
    """Return what the page shows of a block, and save its files if there is a ``folder``."""
    if isinstance(block, Table):
        content = _table_content(block, folder, key)
    elif isinstance(block, Figure):
        content = _figure_content(block, folder)
    else:
        content = asdict(block)
    return {"kind": type(block).__name__.lower(), **content}


def _table_content(table: Table, folder: Path | None, key: str) -> dict[str, Any]:
    versions = [table, *filter(None, [table.ours_alone])]
    if folder:
        for each in versions:
            frame = each.frame.rename(columns=each.csv_names)
            write_csv(spreadsheet_safe(frame), folder / "tables" / f"{each.name}.csv")
            write_text(latex_table(each, key), folder / "tables" / f"{each.name}.tex")
    names = " and ".join(f"{each.name}.csv, .tex" for each in versions)
    return {
        "caption": table.caption,
        "files": f"tables/{names}" if folder else "",
        "folded": table.folded,
        "header": [str(column) for column in table.frame.columns],
        "numeric": numeric_columns(table),
        "rows": shown_rows(table),
    }


def _figure_content(block: Figure, folder: Path | None) -> dict[str, Any]:
    # Imported here because it loads Matplotlib, which joining finished sections does not need.
    from evoprep.report.style import PAGE_WIDTH, figure_bytes

    png = figure_bytes(block.figure, "png")
    if folder:
        for kind, image in {"png": png, "pdf": figure_bytes(block.figure, "pdf")}.items():
            with atomic(folder / "figures" / f"{block.name}.{kind}") as partial:
                partial.write_bytes(image)
    return {
        "caption": block.caption,
        "files": f"figures/{block.name}.png, .pdf" if folder else "",
        "png": base64.b64encode(png).decode(),
        "width": round(min(1.0, block.figure.get_figwidth() / PAGE_WIDTH), 2),
    }
