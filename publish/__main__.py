"""python -m publish [RESULTS [--run sensitivity]]: store a run, and write the docs' figures."""

import argparse
from pathlib import Path

from evoprep.reference.stored import RUNS
from publish.docs import write_docs
from publish.store import store

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("results", nargs="?", type=Path, help="the results/ of a full run")
parser.add_argument("--run", choices=list(RUNS), default="", help="if it is not the default one")
arguments = parser.parse_args()
if arguments.results:
    store(arguments.results, arguments.run)
write_docs()
