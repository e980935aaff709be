# The checked config, and the helpers that every rule file uses.

import inspect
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
from evoprep.datasets.sources import Supplier, downloadable
from evoprep.experiment.own_code import use_folder

# A module that is imported by its URL has no folder, and takes the installed package's files.
THIS_FILE = Path(inspect.getfile(inspect.currentframe()))
ROOT = THIS_FILE.resolve().parents[2] if THIS_FILE.is_file() else PIPELINE
RESOURCES = ROOT / "resources"
ENVIRONMENT = str(ROOT / "envs/evoprep.yaml")
CATALOGUE = read_catalogue()
DOWNLOADS = downloadable()
# Each SLURM job holds two Snakemake processes and srun, beside its script.
SNAKEMAKE_MB = 400

# Conda reads this file beside the user's own settings.
os.environ.setdefault("CONDARC", str(ROOT / "envs/condarc.yaml"))

# Snakemake does not quote the interpreter's path in the commands that start jobs, so an
# interpreter whose path has a space is found through PATH instead.
if shlex.quote(sys.executable) != sys.executable:
    folder, sys.executable = os.path.split(sys.executable)
    os.environ.update(PATH=os.pathsep.join([folder, os.getenv("PATH", "")]))


wildcard_constraints:
    dataset=r"\w+",
    study=r"[a-z]+",


def doubling(amount, overhead=0):
    """Make a resource, from a number or a function of wildcards, that doubles on each retry."""

    def resource(wildcards, attempt):
        first = amount(wildcards) if callable(amount) else amount
        return max(1, round(first + overhead)) * 2 ** (attempt - 1)

    return resource


def memory(script_mb):
    """Ask for what a rule's script needs, and for what surrounds it in a cluster's job."""
    return doubling(script_mb, overhead=SNAKEMAKE_MB)


minutes = doubling


include: "download.smk"


with plain_errors():
    # A module's prefix is put before every relative input, but the user's files are not under it.
    if RESULTS != Path("results") and not config.get("base_dir"):
        config = {**config, "base_dir": os.getcwd()}
    config = load_config(config)
    use_folder(config["base_dir"])
    DATASETS = requested_datasets(config, CATALOGUE)
    check_format(RESULTS)
    # A cluster's nodes need not see data_dir, so only the user's own command checks it.
    SUPPLIER = Supplier.from_config(config) if is_main_process() else None
