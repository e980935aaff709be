from evoprep.advise.claims import advice
from evoprep.advise.results import read_results
from evoprep.advise.section import advice_section, recommendation, write_report
from evoprep.core.files import write_csv, write_text
from evoprep.core.jobs import job
from evoprep.report.sections import write_section
from evoprep.stats.verdicts import claims_table

with job(snakemake.log[0]):
    params, output = snakemake.params, snakemake.output
    results = read_results(**snakemake.input, settings=params.settings, seed=params.seed)
    claims = advice(results)
    write_csv(results.scores.frame, output.scores)
    write_csv(claims_table(claims), output.claims)
    write_text(recommendation(results, claims), output.text)
    write_section(advice_section(results), output.section)
    write_report(results, claims, params.name, params.seed, output.section, output.page)
