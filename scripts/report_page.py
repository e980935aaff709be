from evoprep.core.files import read_csv
from evoprep.core.jobs import job
from evoprep.report.papers import write_papers_page

with job(snakemake.log[0]):
    write_papers_page(
        snakemake.output[0],
        claims=read_csv(snakemake.input.claims),
        datasets=read_csv(snakemake.input.datasets),
        sections=snakemake.input.sections,
        config=snakemake.params.config,
    )
