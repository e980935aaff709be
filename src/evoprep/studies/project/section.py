"""What the study's template can call. Its prose is in template.html."""

from evoprep.report.pages import section_writer
from evoprep.studies.project import figures, generators, plan, published, scores, tables

write = section_writer(__file__, figures, generators, plan, published, scores, tables)
