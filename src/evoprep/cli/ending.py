"""The last lines of a run: the result, what was left out and the report's path; or the cause."""

import csv
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from evoprep.core.jobs import job_name, memory_limit_note
from evoprep.core.names import count, listing, tidy

MOST_LINES = 15
_MOST_OF_A_KIND = 4
_RESUME = "Finished jobs are kept: run the same command again to go on."
_NO_CAUSE = (
    "Its log names no cause, so see what Snakemake printed. "
    "If the job was killed for lack of memory, try fewer --cores."
)


@dataclass(frozen=True)
class Outcome:
    """What a successful run has to show. Its paths are absolute."""

    folder: Path
    reports: Sequence[Path] = ()
    missing: Mapping[str, str] = field(default_factory=dict)  # each data set, and how to supply it
    was_up_to_date: bool = False


@dataclass
class Failure:
    """Why a run did not finish."""

    jobs: dict[Path, str] = field(default_factory=dict)  # each failed job's log, and its cause
    error: str = ""  # the last that Snakemake reported
    refusal: str = ""  # one of our own messages about the user's input
    interrupted: bool = False


def shown(path: Path, home: Path) -> Path:
    """Shorten a path for a user whose shell is in ``home``."""
    return path.relative_to(home) if path.is_relative_to(home) else path


def last_lines(
    outcome: Outcome, home: Path, closing: Sequence[str] = (), options: str = "--config"
) -> list[str]:
    """Sum up a run. ``closing`` replaces the reports' paths; ``options`` precedes a config key."""
    end = [*_left_out(outcome, home, options), *(closing or _paths(outcome, home))]
    lines = ["No job had to run: the results were up to date."] * outcome.was_up_to_date
    room = (MOST_LINES - len(lines) - len(end)) // max(1, len(outcome.reports))
    several = len(outcome.reports) > 1
    for folder in [report.parent for report in outcome.reports] if room > 1 + several else []:
        lines += [f"In {shown(folder, home)}:"] * several + _result(folder, room - several)
    return [*lines, *end]


def _paths(outcome: Outcome, home: Path) -> list[str]:
    paths = [f"Report: {shown(report, home)}" for report in outcome.reports]
    if (rest := len(paths) - _MOST_OF_A_KIND) > 1:
        paths[:rest] = [f"{rest} more reports are under {shown(outcome.folder / 'results', home)}."]
    return paths or [f"Results: {shown(outcome.folder / 'results', home)}"]


def _left_out(outcome: Outcome, home: Path, options: str) -> Iterator[str]:
    if not outcome.missing:
        return
    logs = shown(outcome.folder / "logs/download", home)
    if len(outcome.missing) <= _MOST_OF_A_KIND:
        for name, remedy in outcome.missing.items():
            yield f"The results lack the data set '{name}'. {remedy}"
        yield f"Then run again with {options} data_dir=FOLDER. The logs in {logs} say what failed."
    else:
        names = listing(outcome.missing, 15)
        yield f"The results lack {len(outcome.missing)} data sets: {names}."
        yield f"The logs in {logs} say what failed, and where to get each file."
        yield f"Put the files in a folder, and run again with {options} data_dir=FOLDER."


def _result(folder: Path, room: int) -> list[str]:
    for name in ("recommendation.txt", "summary.txt"):
        if (folder / name).exists():
            return _shortened((folder / name).read_text(encoding="utf-8"), room)
    return _shortened("\n".join(_verdicts(folder / "claims.csv")), room)


def _shortened(text: str, room: int) -> list[str]:
    """Fit a text into ``room`` lines, by taking lines from the end of its longest paragraphs."""
    paragraphs = [list(map(tidy, each.splitlines())) for each in text.strip().split("\n\n")]
    cut = sum(map(len, paragraphs)) - room
    if cut > 0:
        for _ in range(cut + 1):
            max(paragraphs, key=len).pop()
        paragraphs.append([f"({count(cut + 1, 'more line')} in the report)"])
    return [line for paragraph in paragraphs for line in paragraph]


def _verdicts(claims: Path) -> Iterator[str]:
    """Name each study's claims by their outcome."""
    from evoprep.report.overview import ADDED, OUTCOMES
    from evoprep.report.overview import outcome as claim_outcome

    if not claims.exists():
        return
    studies: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    with claims.open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            name = row["id"].partition("/")[0]
            claim = f"“{row['claim']}”" if name == ADDED else name
            studies[row["study"]][claim].add(row["verdict"])
    for study, verdicts in studies.items():
        named = {
            key: [name for name in verdicts if claim_outcome(verdicts[name]) == key]
            for key in OUTCOMES
        }
        parts = [f"{', '.join(names)} {key}" for key, names in named.items() if names]
        yield f"Claims of the {study} study: {'; '.join(parts)}."


def why_it_stopped(failure: Failure, home: Path) -> list[str]:
    """Give each cause once, with the log of one job that failed for it."""
    if failure.refusal:
        return [failure.refusal]
    if failure.interrupted:
        return [f"The run was interrupted. {_RESUME}"]
    logs = defaultdict(list)
    for log, cause in failure.jobs.items():
        logs[cause or _NO_CAUSE].append(log)
    lines = []
    for cause, (log, *others) in [*logs.items()][:_MOST_OF_A_KIND]:
        more = f" and {len(others)} more" * bool(others)
        lines += [f"evoprep: The job {job_name(log)}{more} failed. {cause}"]
        lines += [f"Its log: {shown(log, home)}"]
    if len(logs) > _MOST_OF_A_KIND:
        lines += [f"Jobs failed for {count(len(logs) - _MOST_OF_A_KIND, 'more reason')}."]
    return [*lines, *filter(None, [memory_limit_note()]), f"The run did not finish. {_RESUME}"]
