import gc

# Imports leave no garbage, so the collector rests until job() turns it on again.
gc.disable()

from importlib import import_module

from evoprep.core.files import read_csv
from evoprep.core.jobs import job

section = import_module(f"evoprep.studies.{snakemake.wildcards.study}.section")

with job(snakemake.log[0]):
    frames = {name: read_csv(path) for name, path in snakemake.input.items() if name != "records"}
    record = snakemake.params.record
    section.write(snakemake.output.section, frames, record["config"], record["seed"])
