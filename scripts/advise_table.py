import gc

gc.disable()  # imports leave no garbage; job() turns the collector on again

from evoprep.advise.at_once import advise_at_once  # noqa: E402
from evoprep.core.jobs import job  # noqa: E402

with job(snakemake.log[0]):
    params, inputs, paths = snakemake.params, snakemake.input, dict(snakemake.output.items())
    entry = params.entry | {"terms": params.terms, "test": next(iter(inputs.test), None)}
    advise_at_once(
        inputs.table, entry, params.name, params.settings, params.seed, paths, snakemake.threads
    )
