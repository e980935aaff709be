from evoprep.core.jobs import job
from evoprep.report.papers import write_papers_report

with job(snakemake.log[0]):
    write_papers_report(snakemake.input, snakemake.output, snakemake.params.config)
