from pathlib import Path

from evoprep.compare.results import read_results
from evoprep.core.files import write_csv
from evoprep.core.jobs import job
from evoprep.studies.suite.collect import collect
from evoprep.studies.suite.plan import PREFIX

with job(snakemake.log[0]):
    files = {}
    for path in map(Path, snakemake.input.compared):
        files.setdefault(path.parent.name.removeprefix(PREFIX), {})[path.stem] = path
    comparisons = {question: read_results(paths) for question, paths in files.items()}
    for name, frame in collect(comparisons, snakemake.params.credits).items():
        write_csv(frame, snakemake.output[name])
