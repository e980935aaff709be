# What happens after the jobs. This is a handler and not a rule, so that it covers every target,
# and so that a time stamp never makes a second run do anything.

from evoprep.core.files import write_json
from evoprep.core.provenance import provenance
from evoprep.datasets.records import describe_sources


onsuccess:
    with plain_errors():
        data = describe_sources(Path(located(SOURCE_RECORD)).parent, DATASETS)
        write_json(provenance(config, data, planned_jobs()), located("results/provenance.json"))
