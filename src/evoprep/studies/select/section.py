"""What the study's template can call. Its prose is in template.html."""

from evoprep.estimators.selector.search import Search
from evoprep.estimators.selector.splits import CUTS
from evoprep.report.pages import section_writer
from evoprep.studies import added
from evoprep.studies.select import claims, figures, scores, tables

write = section_writer(__file__, added, claims, figures, scores, tables, Search=Search, CUTS=CUTS)
