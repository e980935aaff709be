"""The last lines of a run: the result, what was left out and the report's path; or the cause."""

import csv
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from evoprep.core.jobs import job_name
from evoprep.core.names import count, listing, tidy

MOST_LINES = 15
_MOST_OF_A_KIND = 4
_RESUME = "Finished jobs are kept: run the same command again to go on."


@dataclass(frozen=True)
class Made:
    """What a finished run has to show. Its paths are absolute."""

    folder: Path
    reports: Sequence[Path] = ()
    missing: Mapping[str, str] = field(default_factory=dict)  # each data set, and how to supply it
    was_up_to_date: bool = False


@dataclass
class Stop:
    """Why a run did not finish."""

    failures: dict[Path, str] = field(default_factory=dict)  # each job's log, and its cause
    errors: list[str] = field(default_factory=list)  # Snakemake's own
    refusal: str = ""
    interrupted: bool = False


def shown(path: Path, home: Path) -> Path:
    """Shorten a path for a user whose shell is in ``home``."""
    return path.relative_to(home) if path.is_relative_to(home) else path


def last_lines(
    made: Made, home: Path, closing: Sequence[str] = (), options: str = "--config"
) -> list[str]:
    """Sum up a run. ``closing`` replaces the reports' paths; ``options`` precedes a config key."""
    end = [*_left_out(made, home, options), *(closing or _paths(made, home))]
    lines = ["No job had to run: the results were up to date."] * made.was_up_to_date
    room = (MOST_LINES - len(lines) - len(end)) // max(1, len(made.reports))
    several = len(made.reports) > 1
    for folder in [report.parent for report in made.reports] if room > 1 + several else []:
        lines += [f"In {shown(folder, home)}:"] * several + _result(folder, room - several)
    return [*lines, *end]


def _paths(made: Made, home: Path) -> list[str]:
    paths = [f"Report: {shown(report, home)}" for report in made.reports]
    if (rest := len(paths) - _MOST_OF_A_KIND) > 1:
        paths[:rest] = [f"{rest} more reports are under {shown(made.folder / 'results', home)}."]
    return paths or [f"Results: {shown(made.folder / 'results', home)}"]


def _left_out(made: Made, home: Path, options: str) -> Iterator[str]:
    if not made.missing:
        return
    logs = shown(made.folder / "logs/download", home)
    if len(made.missing) <= _MOST_OF_A_KIND:
        for name, remedy in made.missing.items():
            yield f"The results lack the data set '{name}'. {remedy}"
        yield f"Then run again with {options} data_dir=FOLDER. The logs in {logs} say what failed."
    else:
        names = listing(made.missing, 15)
        yield f"The results lack {len(made.missing)} data sets: {names}."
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
    from evoprep.report.overview import OUTCOMES, outcome

    if not claims.exists():
        return
    studies: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    with claims.open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            studies[row["study"]][row["id"].partition("/")[0]].add(row["verdict"])
    for study, verdicts in studies.items():
        named = {
            key: [name for name in verdicts if outcome(verdicts[name]) == key] for key in OUTCOMES
        }
        parts = [f"{', '.join(names)} {key}" for key, names in named.items() if names]
        yield f"Claims of the {study} study: {'; '.join(parts)}."


def why_it_stopped(stop: Stop, home: Path, causes: bool = True) -> list[str]:
    """Give each cause once, unless the terminal has shown the ``causes`` already."""
    if stop.refusal:
        return [stop.refusal]
    logs = defaultdict(list)
    for log, cause in stop.failures.items():
        if cause or not stop.interrupted:
            logs[cause].append(log)
    lines = []
    for cause, (log, *others) in [*logs.items()][:_MOST_OF_A_KIND]:
        more = f" and {len(others)} more" * bool(others)
        lines += [f"evoprep: The job {job_name(log)}{more} failed. {cause}".strip()]
        lines += [f"Its log: {shown(log, home)}"]
    if len(logs) > _MOST_OF_A_KIND:
        lines += [f"Jobs failed for {count(len(logs) - _MOST_OF_A_KIND, 'more reason')}."]
    lines += "\n".join(stop.errors).splitlines()
    last = "The run was interrupted." if stop.interrupted else "The run did not finish."
    return [*(lines[: MOST_LINES - 1] if causes else []), f"{last} {_RESUME}"]
