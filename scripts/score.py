import gc

# Imports leave no garbage, so the collector rests until job() turns it on again.
gc.disable()

from importlib import import_module

from evoprep.core.files import write_csv
from evoprep.core.jobs import job

design = import_module(snakemake.params.design)

with job(snakemake.log[0]):
    frames = design.score(dict(snakemake.input.items()), snakemake.params.config)
    for name, path in snakemake.output.items():
        write_csv(frames[name], path)
