import gc

# Imports leave no garbage, so the collector rests until job() turns it on again.
gc.disable()

from pathlib import Path

from evoprep.advise.report import advise_on_file, write_advice
from evoprep.core.jobs import job
from evoprep.experiment.store import store_for_job

with job(snakemake.log[0]):
    params, inputs, page = snakemake.params, snakemake.input, Path(snakemake.output.page)
    with store_for_job(params.store, params.fitting_code, snakemake) as store:
        budget = params.settings, params.seed, store, snakemake.threads
        test = next(iter(inputs.test), None)
        advice = advise_on_file(inputs.table, params.options, *budget, test)
        write_advice(advice, params.name, page.parent, test)
