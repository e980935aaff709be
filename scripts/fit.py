import gc

# Imports leave no garbage, so the collector rests until job() turns it on again.
gc.disable()

from importlib import import_module

from evoprep.core.files import write_csv
from evoprep.core.jobs import job
from evoprep.experiment.fits import write_fits
from evoprep.experiment.isolation import one_core
from evoprep.experiment.own_code import use_folder
from evoprep.experiment.store import store_for_job

design = import_module(snakemake.params.design)
use_folder(snakemake.config["base_dir"])

with job(snakemake.log[0]):
    params, files, output = snakemake.params, list(snakemake.input.data), snakemake.output
    with store_for_job(params.store, params.code, snakemake) as store, one_core():
        frames = design.fit(params.settings, files, params.seed, store)
        write_fits(frames.pop("fits"), output.fits, timed=bool(output.get("times")))
        for name, frame in frames.items():
            write_csv(frame, output[name])
