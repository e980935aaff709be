from evoprep.core.files import write_text
from evoprep.core.jobs import job
from evoprep.data.clean import clean_text
from evoprep.data.records import read_record

with job(snakemake.log[0]):
    table = clean_text(read_record(snakemake.input[0]), snakemake.params.fingerprint)
    write_text(table, snakemake.output[0])
