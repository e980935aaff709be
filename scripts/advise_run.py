from evoprep.advise.runs import run_part
from evoprep.advise.sample import read_sample
from evoprep.core.files import write_csv, write_json
from evoprep.core.jobs import job

with job(snakemake.log[0]):
    params = snakemake.params
    sample = read_sample(snakemake.input.rows, snakemake.input.about)
    scores, final = run_part(params.part, sample, params.settings, params.seed)
    write_csv(scores, snakemake.output.scores)
    write_json(final, snakemake.output.final)
