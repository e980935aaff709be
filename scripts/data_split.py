from evoprep.core.files import write_array
from evoprep.core.jobs import job
from evoprep.datasets.clean import read_classes
from evoprep.datasets.dataset import Dataset

with job(snakemake.log[0]):
    params = snakemake.params
    dataset = Dataset(params.dataset, None, read_classes(snakemake.input[0]))
    split = dataset.with_holdouts(params.train_fraction, params.repeats, params.seed)
    write_array(split.masks(), snakemake.output[0])
