# The checked config, and the helpers that every rule file uses.

import os
import shlex
import sys
from functools import cache as once
from pathlib import Path

from evoprep.config.loading import load_config
from evoprep.core.fingerprint import code_fingerprint
from evoprep.core.folder import check_format
from evoprep.core.installation import PIPELINE
from evoprep.core.jobs import plain_errors
from evoprep.datasets.catalogue import read_catalogue, requested_datasets
from evoprep.datasets.records import MISSING, is_supplied
from evoprep.datasets.sources import Supplier, downloadable

# A module that is imported by its URL has no folder, and takes the installed package's files.
HERE = Path(str(workflow.current_basedir))
ROOT = HERE.parents[1] if HERE.is_dir() else PIPELINE
RESOURCES = ROOT / "resources"
ENVIRONMENT = str(ROOT / "envs/evoprep.yaml")
CATALOGUE = read_catalogue()
DOWNLOADS = downloadable()
SOURCE_RECORD = "results/data/sources/{dataset}.json"
# Each SLURM job holds two Snakemake processes and srun, beside its script.
SNAKEMAKE_MB = 400

with plain_errors():
    # A module's prefix is put before every relative input, but the user's files are not under it.
    if located("results") != "results" and not config.get("base_dir"):
        config = {**config, "base_dir": os.getcwd()}
    config = load_config(config, config_files())
    DATASETS = requested_datasets(config, CATALOGUE)
    if is_main_process():
        check_format(located("results"))
        Supplier.from_config(config)  # to refuse a wrong data_dir before any job

# Conda reads this file beside the user's own settings.
os.environ.setdefault("CONDARC", str(ROOT / "envs/condarc.yaml"))

# Snakemake does not quote the interpreter's path in the commands that start jobs.
if shlex.quote(sys.executable) != sys.executable:
    folder, sys.executable = os.path.split(sys.executable)
    os.environ.update(PATH=os.pathsep.join([folder, os.getenv("PATH", "")]))


wildcard_constraints:
    dataset=r"\w+",
    study=r"[a-z]+",


def growing(amount, on_cluster=0):
    """Make a resource, from a number or a function of wildcards, that doubles on each retry."""

    def resource(wildcards, attempt):
        first = amount(wildcards) if callable(amount) else amount
        return max(1, round(first + on_cluster * may_use_cluster())) * 2 ** (attempt - 1)

    return resource


def memory(script_mb):
    """Ask for what a rule's script needs, and for what surrounds it in a cluster's job."""
    return growing(script_mb, on_cluster=SNAKEMAKE_MB)


minutes = growing


def clean_table(dataset):
    return f"results/data/clean/{dataset}.csv"


@once
def supplier():
    """Return the sources of data. Only a real run may use the network, and it tries each host anew."""
    sources = Supplier.from_config(config, offline=not is_real_run())
    if is_real_run():
        sources.downloads.forget_failures()
    return sources


@once
def look_again(dataset):
    """Have a data set downloaded if it is new, or was missing and can now be supplied.

    Snakemake skips a checkpoint when the files after it exist, and would miss both.
    """
    record = located(SOURCE_RECORD.format(dataset=dataset))
    if is_main_process():
        with plain_errors():
            if not os.path.exists(record) or (
                not is_supplied(record) and supplier().supply(DOWNLOADS[dataset]).source != MISSING
            ):
                force(record)
    return []


def supplied(dataset):
    return is_supplied(checkpoints.download.get(dataset=dataset).output[0])


def available(datasets):
    """Drop the catalogue's data sets that no source supplied. Call it in an input function."""
    return [name for name in datasets if name not in CATALOGUE or supplied(name)]
