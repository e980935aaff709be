"""What the study's template can call. Its prose is in template.html."""

from evoprep.compare.paragraph import in_words
from evoprep.report.pages import section_writer
from evoprep.studies import added
from evoprep.studies.project import claims, figures, generators, plan, published, scores, tables

_MODULES = added, claims, figures, generators, plan, published, scores, tables
write = section_writer(__file__, *_MODULES, in_words=in_words)
