"""A section from blocks."""

from evoprep.core.files import PathLike
from evoprep.report import pages
from evoprep.report.blocks import Section
from evoprep.report.layout import TEMPLATES


def write_section(section: Section, path: PathLike) -> None:
    context = {"key": section.key, "heading": section.title, "warnings": section.notices}
    pages.write_section(path, TEMPLATES / "blocks.html", given=section, **context)
