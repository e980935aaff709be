from evoprep.core.files import read_csv
from evoprep.core.jobs import job
from evoprep.report.papers import write_papers_page, write_papers_references
from evoprep.studies.suite.beside import side_by_side

with job(snakemake.log[0]):
    files, config = snakemake.input, snakemake.params.config
    datasets = read_csv(files.datasets)
    claims, robustness = read_csv(files.claims), read_csv(files.robustness)
    write_papers_references(snakemake.output.references, config["studies"], datasets)
    write_papers_page(
        snakemake.output.page,
        claims=claims.query("study != 'suite'"),
        robustness=robustness.query("study != 'suite'"),
        beside=side_by_side(claims),
        datasets=datasets,
        sections=files.sections,
        config=config,
    )
