from evoprep.advise.runs import read_stored, run_parts
from evoprep.advise.sample import read_sample
from evoprep.core.files import write_csv, write_json
from evoprep.core.jobs import job

with job(snakemake.log[0]):
    params, inputs = snakemake.params, snakemake.input
    sample = read_sample(inputs.rows, inputs.about)
    parts, earlier = {params.part: params.settings}, read_stored(inputs.earlier)
    scores, stored = run_parts(parts, sample, params.seed, earlier)[params.part]
    write_csv(scores, snakemake.output.scores)
    write_json(stored, snakemake.output.final)
