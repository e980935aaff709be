import gc

# Imports leave no garbage, so the collector rests until job() turns it on again.
gc.disable()

from pathlib import Path

from evoprep.advise.advice import advise
from evoprep.advise.holdout import read_inputs
from evoprep.advise.plan import FITS
from evoprep.advise.report import write_advice
from evoprep.core.jobs import job, logger
from evoprep.experiment.store import store_for_job

with job(snakemake.log[0]):
    request, test = snakemake.params.request, next(iter(snakemake.input.test), None)
    folds, folder = request["settings"]["folds"], Path(snakemake.output.page).parent
    problem, holdout = read_inputs(snakemake.input.table, request["options"], folds, test)
    for warning in problem.warnings:
        logger.warning("%s", warning)
    with store_for_job(FITS, request["fitting_code"], snakemake) as store:
        settings, seed = request["settings"], request["seed"]
        advice = advise(problem, settings, seed, store, snakemake.threads, holdout=holdout)
    write_advice(advice, request["name"], folder)
