"""Data, clocks and tables for the benchmarks."""

import io
import resource
import sys
import time

import yaml

from evoprep.config.loading import load_config, read_config
from evoprep.core.installation import PIPELINE
from evoprep.datasets.catalogue import read_catalogue
from evoprep.datasets.clean import clean_text, read_clean
from evoprep.datasets.records import MISSING
from evoprep.datasets.sources import Supplier

CONFIG = yaml.safe_load((PIPELINE / "config/config.yaml").read_text(encoding="utf-8"))
SNAKEMAKE = [sys.executable, "-m", "snakemake", "--snakefile", PIPELINE / "Snakefile"]


def quick_advice_settings():
    return load_config(read_config(PIPELINE / "config/quick.yaml"))["advise"]


def load_tables(names, data_dir):
    """Return the features and classes of those data sets that some source supplies."""
    supplier, catalogue = Supplier.from_config(CONFIG | {"data_dir": data_dir}), read_catalogue()
    tables = {}
    for name in names:
        record = supplier.supply(catalogue[name])
        if record.source != MISSING:
            X, y = read_clean(io.StringIO(clean_text(catalogue[name], record)))
            tables[name] = X.to_numpy(), y
    return tables


def timed(function, *arguments):
    """Return the CPU seconds of a call, over all threads, and its result."""
    start = time.process_time()
    result = function(*arguments)
    return time.process_time() - start, result


def children_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def show(frame, digits=".3g"):
    print(frame.to_markdown(floatfmt=digits), end="\n\n", flush=True)
