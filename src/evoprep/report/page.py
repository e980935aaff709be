"""A page from blocks."""

from collections.abc import Sequence

from evoprep.core.files import PathLike
from evoprep.report import pages
from evoprep.report.blocks import Block
from evoprep.report.layout import TEMPLATES


def write_page(
    path: PathLike,
    *,
    title: str,
    sections: Sequence[PathLike],
    opening: Sequence[Block] = (),
    beside: Sequence[Block] = (),
    notices: Sequence[str] = (),
    closing: Sequence[Block] = (),
) -> None:
    context = {"first": opening, "last": closing, "beside": beside, "warnings": notices}
    pages.write_page(path, TEMPLATES / "blocks.html", sections, heading=title, **context)
