from evoprep.core.jobs import job
from evoprep.experiment.engines import ENGINES
from evoprep.experiment.method import warm_up

with job(snakemake.log[0]):
    for estimator in ENGINES[snakemake.params.engine]:
        warm_up(estimator)
