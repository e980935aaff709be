# The report of the stored results. It needs no search, no data and no network.

from evoprep.reference.stored import PAGES, RUNS, STORED, record_of, stored_files

# The wildcard `run` is empty for the user's own results. Otherwise it is one of these.
STORED_RUNS = {f"{Path('reference', name)}/": name for name in PAGES}
ANY_RUN = "|".join([*STORED_RUNS, ""])


rule reference:
    input:
        expand("results/{run}report.html", run=STORED_RUNS),
