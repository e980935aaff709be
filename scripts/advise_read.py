from evoprep.advise.sample import draw_sample, read_checked, write_sample
from evoprep.core.jobs import job

with job(snakemake.log[0]):
    params = snakemake.params
    table = read_checked(snakemake.input[0], params.entry, params.folds)
    sample = draw_sample(table, params.max_rows, params.folds, params.seed)
    write_sample(sample, snakemake.output.rows, snakemake.output.about)
