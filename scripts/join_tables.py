from pathlib import Path

import pandas as pd

from evoprep.core.files import read_csv, write_csv
from evoprep.core.jobs import job

with job(snakemake.log[0]):
    for name, joined in snakemake.output.items():
        # The suite's rows repeat the papers' ids, so each row names its study.
        parts = [read_csv(p).assign(study=Path(p).parent.name) for p in snakemake.input[name]]
        write_csv(pd.concat(parts), joined)
