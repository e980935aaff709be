from importlib import import_module

from evoprep.core.files import read_csv, write_csv
from evoprep.core.jobs import job

judge = import_module(f"evoprep.studies.{snakemake.wildcards.study}.claims").judge

with job(snakemake.log[0]):
    frames = {name: read_csv(path) for name, path in snakemake.input.items() if name != "records"}
    claims, robustness = judge(frames, snakemake.params.config, snakemake.params.seed)
    write_csv(claims, snakemake.output.claims)
    write_csv(robustness, snakemake.output.robustness)
