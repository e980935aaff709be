"""Run the benchmarks, and print a Markdown table for each."""

import argparse
from importlib import import_module
from os.path import abspath

from threadpoolctl import threadpool_limits

# Each module's main() takes these options.
BENCHMARKS = {
    "release": ["data_dir", "long"],
    "engine": ["data_dir"],
    "rows": [],
    "objectives": [],
    "perceptron": [],
    "projection": ["data_dir"],
    "reading": [],
    "classifiers": ["data_dir"],
    "accuracy": ["data_dir"],
    "selection": ["data_dir"],
    "noise": ["data_dir"],
    "constraints": ["data_dir"],
    "terms": ["data_dir"],
    "long_table": [],
    "compare": ["data_dir"],
    "advice": ["data_dir"],
    "calibration": ["data_dir"],
    "dry_run": ["data_dir"],
    "pipeline": ["data_dir", "configfile"],
}


def main():
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", help=f"any of {', '.join(BENCHMARKS)}; default: all")
    parser.add_argument("--data-dir", type=abspath, help="a folder with the published data files")
    parser.add_argument("--configfile", type=abspath, help="a config for the pipeline benchmark")
    parser.add_argument(
        "--long", action="store_true", help="release: add the studies and the suite"
    )
    options = parser.parse_args()
    if unknown := set(options.names) - set(BENCHMARKS):
        parser.error(f"no such benchmark: {', '.join(sorted(unknown))}")
    for name in options.names or BENCHMARKS:
        print(f"\n## {name}\n", flush=True)
        benchmark = import_module(f"benchmarks.{name}")
        with threadpool_limits(1):
            benchmark.main(*(getattr(options, option) for option in BENCHMARKS[name]))


if __name__ == "__main__":
    main()
