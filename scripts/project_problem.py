from evoprep.core.files import write_csv
from evoprep.core.jobs import job
from evoprep.studies.project.problems import make_table

with job(snakemake.log[0]):
    params = snakemake.params
    table = make_table(params.dataset, snakemake.input, params.drawing, params.seed)
    write_csv(table, snakemake.output[0])
