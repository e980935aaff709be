import gc

# Imports leave no garbage, so the collector rests until job() turns it on again.
gc.disable()

from importlib import import_module

from evoprep.core.files import write_csv, write_json
from evoprep.core.jobs import job

design = import_module(snakemake.params.design)

with job(snakemake.log[0]):
    params, outputs = snakemake.params, dict(snakemake.output.items())
    frames = design.score(dict(snakemake.input.items()), params.config)
    if record := outputs.pop("record", None):
        write_json({"seed": params.seed, "config": params.config, "files": list(outputs)}, record)
    for name, path in outputs.items():
        write_csv(frames[name], path)
