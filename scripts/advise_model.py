from evoprep.advise.final import write_saved_model
from evoprep.advise.results import read_results
from evoprep.advise.sample import read_sample_of
from evoprep.core.jobs import job

with job(snakemake.log[0]):
    params, inputs = snakemake.params, snakemake.input
    files = inputs.rows, inputs.about, inputs.scores, inputs.finals
    results = read_results(*files, params.settings, params.seed, params.terms)
    everything = read_sample_of(inputs.table, params.entry, params.settings["folds"])
    outputs = snakemake.output
    write_saved_model(results, everything, params.entry, outputs.model, outputs.formulas)
