from evoprep.core.files import read_csv
from evoprep.core.jobs import job
from evoprep.report.papers import cited
from evoprep.report.references import write_references
from evoprep.studies.suite.page import write_suite_page

with job(snakemake.log[0]):
    files, params, output = snakemake.input, snakemake.params, snakemake.output
    write_references(output.references, cited(["suite"]), read_csv(files.datasets))
    write_suite_page(
        output.page, files.section, read_csv(files.claims), params.papers, params.config
    )
