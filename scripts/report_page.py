from evoprep.core.jobs import job
from evoprep.report.papers import write_papers_report

with job(snakemake.log[0]):
    params = snakemake.params
    write_papers_report(snakemake.input, snakemake.output, params.records, params.stored)
