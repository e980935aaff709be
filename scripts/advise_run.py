import gc

# Imports leave no garbage, so the collector rests until job() turns it on again.
gc.disable()

from pathlib import Path

from evoprep.advise.advice import advise
from evoprep.advise.holdout import read_inputs
from evoprep.advise.report import write_advice
from evoprep.core.jobs import job, logger
from evoprep.experiment.store import store_for_job

with job(snakemake.log[0]):
    params, test = snakemake.params, next(iter(snakemake.input.test), None)
    settings, table = params.settings, snakemake.input.table
    problem, holdout = read_inputs(table, params.options, settings["folds"], test)
    for warning in problem.warnings:
        logger.warning("%s", warning)
    with store_for_job(params.store, params.fitting_code, snakemake) as store:
        advice = advise(problem, settings, params.seed, store, snakemake.threads, holdout=holdout)
    write_advice(advice, params.name, Path(snakemake.output.page).parent)
