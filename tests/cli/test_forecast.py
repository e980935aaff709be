import heapq
import io
import time
from pathlib import Path

import numpy as np
import pytest

from evoprep.cli import bar
from evoprep.cli.forecast import Job, in_words, seconds_left
from evoprep.cli.watch import Started, Watch


def replayed_run(cores):
    """Return each job's rule, start and end."""
    free, jobs = [0.0] * cores, []
    for line in Path(__file__).with_name("quick_run.txt").read_text().splitlines()[1:]:
        rule, *lengths = line.split()
        for length in lengths:
            start = heapq.heappop(free)
            heapq.heappush(free, end := start + float(length))
            jobs.append((rule, start, end))
    return jobs


@pytest.mark.parametrize("cores", [1, 4])
def test_the_range_mostly_holds_the_time_that_a_real_run_had_left(cores):
    run, held, widths = replayed_run(cores), [], []
    last = max(end for *_, end in run)
    for now in np.linspace(0.05, 0.95, 19) * last:
        jobs = [
            Job(rule, Path(), 1, max(0, min(now, end) - start), float(end <= now))
            for rule, start, end in run
        ]
        least, most = seconds_left(jobs, cores)
        held.append(least <= last - now <= most)
        widths.append(most / least)
    assert np.mean(held) > 0.75
    assert np.median(widths) < 7


def test_there_is_no_estimate_before_there_is_evidence():
    assert seconds_left([Job("a", Path(), seconds=0.2, share=1), Job("b", Path())], 1) is None
    assert seconds_left([Job("a", Path(), seconds=600)], 1) is None


@pytest.mark.parametrize(
    ("least", "most", "words"),
    [
        (0, 0, "up to 5 s"),
        (12, 41, "10 to 45 s"),
        (59, 61, "55 s to 2 min"),
        (130, 400, "2 to 7 min"),
    ],
)
def test_a_range_is_rounded_outwards(least, most, words):
    assert in_words(least, most) == f"{words} left"


def test_off_a_terminal_a_line_gives_a_single_jobs_own_stage_and_pace(tmp_path, monkeypatch):
    # The first step, which compiled, took ten minutes; the others take one each.
    reports = ["00:00,000 0.0% done: ", "10:00,000 25.0% done: ", "11:00,000 50.0% done: [bold]"]
    (log := tmp_path / "job.log").write_text("".join(f"2026-01-01 12:{r}\n" for r in reports))
    watch, stream = Watch(), io.StringIO()
    watch.jobs, watch.knows_all_jobs = {log: Job("advise_table", log)}, True
    watch.running[1] = Started(watch.jobs[log], True, time.monotonic() - 660)
    monkeypatch.setattr(bar, "SECONDS_BETWEEN_LINES", 0.01)
    with bar.showing_progress(watch, stream):
        while not stream.getvalue():
            time.sleep(0.01)
    line = stream.getvalue().splitlines()[0]
    assert line.startswith("[bold]: 50%, 0:0") and line.endswith(", 1 to 4 min left")
