"""All of the advice on a small table in one job, which loads and compiles everything once.

It writes the same files as the separate jobs that a large table gets.
"""

from collections.abc import Mapping
from typing import Any

from evoprep.advise.final import write_saved_model
from evoprep.advise.plan import part_settings, parts, reading_keys
from evoprep.advise.report import write_advice
from evoprep.advise.results import Results, read_results
from evoprep.advise.runs import Settings, run_parts
from evoprep.advise.sample import draw_sample, read_sample, read_sample_of, write_sample
from evoprep.core.files import PathLike, write_csv, write_json

_REPORT_IN_SPLITS = 1.5  # the time of the saved model and the report


def advise_at_once(
    table: PathLike,
    entry: Mapping[str, Any],
    name: str,
    settings: Settings,
    seed: int,
    paths: Mapping[str, Any],
    processes: int = 1,
) -> Results:
    """``paths`` are the rule's outputs, and ``entry`` has the path of any test file."""
    reading, sample_files = reading_keys(entry), (paths["rows"], paths["about"])
    everything = read_sample_of(table, reading, settings["folds"])
    write_sample(
        draw_sample(everything, settings["max_rows"], settings["folds"], seed), *sample_files
    )

    wanted = {part: part_settings(settings, entry, part) for part in parts(entry)}
    runs = run_parts(wanted, read_sample(*sample_files), seed, {}, processes, _REPORT_IN_SPLITS)
    run_files = paths["part_scores"], paths["finals"]
    for (scores, stored), csv, json in zip(runs.values(), *run_files, strict=True):
        write_csv(scores, csv)
        write_json(stored, json)

    results, files = read_results(*sample_files, *run_files, settings, seed, entry.get("terms")), []
    if results.supervised:
        write_saved_model(results, everything, reading, paths["model"], paths["formulas"])
        files = [paths["model"], paths["formulas"], *filter(None, [entry.get("test")])]
    write_advice(results, files, reading, name, paths)
    return results
