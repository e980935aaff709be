import gc

# Imports leave no garbage, so the collector rests until job() turns it on again.
gc.disable()

from evoprep.compare.page import write_report
from evoprep.compare.results import read_results
from evoprep.core.jobs import job

with job(snakemake.log[0]):
    results, params = read_results(snakemake.input), snakemake.params
    about = params.comparison, params.credits, params.seed
    write_report(results, *about, snakemake.output, params.doubts)
