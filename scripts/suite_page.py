from evoprep.core.jobs import job
from evoprep.studies.suite.section import write_own_page

with job(snakemake.log[0]):
    params = snakemake.params
    write_own_page(snakemake.input, snakemake.output, params.papers, params.config)
