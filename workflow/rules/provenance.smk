# What happens after the jobs. These are handlers and not rules, so that they cover every target,
# and so that a time stamp never makes a second run do anything.

from evoprep.core.files import write_json
from evoprep.core.provenance import provenance
from evoprep.datasets.records import describe_sources, warn_of_missing


onsuccess:
    with plain_errors():
        data = describe_sources(Path(located(SOURCE_RECORD)).parent, DATASETS)
        write_json(provenance(config, data, planned_jobs()), located("results/provenance.json"))
    warn_of_missing(data, DATASETS)


onerror:
    print(
        "evoprep: The run did not finish. The cause is above, and each job's log is under logs/.",
        "Finished jobs are kept: run the same command again to go on.",
        file=sys.stderr,
    )
