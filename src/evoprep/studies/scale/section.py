"""What the study's template can call. Its prose is in template.html."""

import math

from evoprep.estimators.classifier.paper import CONSTANT_RANGE
from evoprep.estimators.scalings import CONTROL, METHODS
from evoprep.report.pages import section_writer
from evoprep.studies import added
from evoprep.studies.scale import (
    audit,
    claims,
    collect,
    explanations,
    figures,
    paper_tables,
    plan,
    published,
    scores,
    standings,
    tables,
)

write = section_writer(
    __file__,
    *(added, audit, claims, collect, explanations, figures, paper_tables, published, scores),
    *(plan, standings, tables),
    CONSTANT_RANGE=CONSTANT_RANGE,
    CONTROL=CONTROL,
    LINEAR_METHODS=[name for name, method in METHODS.items() if not method.squared],
    isnan=math.isnan,
)
