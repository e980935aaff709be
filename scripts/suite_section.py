from evoprep.compare.credits import missing_notices
from evoprep.core.files import read_csv, write_csv, write_text
from evoprep.core.jobs import job
from evoprep.report.sections import write_section
from evoprep.stats.verdicts import claims_table, robustness_table
from evoprep.studies.suite.claims import as_claim, findings
from evoprep.studies.suite.results import Results
from evoprep.studies.suite.robustness import variations
from evoprep.studies.suite.section import build_section, failure_notices, summary

with job(snakemake.log[0]):
    files, params, output = snakemake.input, snakemake.params, snakemake.output
    results = Results.of(params.suite, read_csv(files.scores), read_csv(files.datasets))
    found = findings(results)
    claims = claims_table(as_claim(*row) for row in found.items())
    robustness = robustness_table(variations(results))
    notices = [
        *missing_notices(results.datasets.index, params.credits),
        *failure_notices(read_csv(files.failures)),
    ]
    write_csv(claims, output.claims)
    write_csv(robustness, output.robustness)
    write_text(summary(results), output.summary)
    write_section(build_section(results, found, claims, robustness, notices), output.section)
