import pandas as pd

from evoprep.core.files import read_csv, write_csv
from evoprep.core.jobs import job
from evoprep.studies.scale.claims import judge
from evoprep.studies.scale.published import Published
from evoprep.studies.scale.tables import accuracy_table, ranks_table

with job(snakemake.log[0]):
    params, files, output = snakemake.params, snakemake.input, snakemake.output
    runs, published = read_csv(files.runs), Published.read(*files.published)
    variants = read_csv(*files.variants) if files.variants else pd.DataFrame()
    accuracy = accuracy_table(runs, published)
    write_csv(accuracy, output.accuracy)
    write_csv(ranks_table(accuracy, published), output.ranks)
    frames, config = {"runs": runs, "variants": variants}, {"train_fraction": params.train_fraction}
    claims, robustness = judge(frames, config, params.seed)
    write_csv(claims, output.claims)
    write_csv(robustness, output.robustness)
