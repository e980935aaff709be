"""Running Snakemake for our commands, in their own process and behind a progress bar."""

import argparse
import os
import re
import sys
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import yaml

from evoprep.cli.bar import showing_progress
from evoprep.cli.capture import output_into
from evoprep.cli.ending import Failure, Outcome, last_lines, why_it_stopped
from evoprep.cli.ownership import check_results
from evoprep.cli.surroundings import ensure_cache, usable_cores
from evoprep.cli.watch import Watch, commands_watch
from evoprep.config.loading import read_config
from evoprep.core.errors import InputError
from evoprep.core.files import as_text, write_text
from evoprep.core.installation import PIPELINE

# With these options Snakemake only inspects or cleans the folder, and runs no job.
_RUNS_NO_JOB = re.compile(
    r"dryrun|unlock|lint|report|archive|containerize|print_compilation|generate_unit_tests"
    r"|(d3)?dag|\w+graph|\w*summary|list_\w+|delete_\w+|\w*cleanup_(metadata|shadow|envs|images)"
    r"|conda_create_envs_only"
)
# These options ask for Snakemake's own messages, so they turn the bar off.
_VERBOSE = re.compile("verbose|printshellcmds|quiet|logger|debug|debug_dag")


class Launch:
    """One run of the workflow in ``folder``. ``extra`` holds the user's arguments to Snakemake."""

    def __init__(self, folder: Path, quick: bool, cores: int | None, extra: Sequence[str]) -> None:
        # Snakemake keeps only the last --configfile, so the user's must join ours.
        parser = argparse.ArgumentParser(prog="evoprep run --", add_help=False, allow_abbrev=False)
        parser.add_argument("--configfile", "--configfiles", nargs="+", action="extend", type=Path)
        # Snakemake's -d does what --out does, and we need the folder to find the results.
        parser.add_argument("--directory", "-d", type=Path, default=folder)
        known, self.extra = parser.parse_known_args(extra)
        if (folder := known.directory).exists() and not folder.is_dir():
            raise InputError(f"--out must name a folder, but '{folder}' is a file.")
        self.folder, self.cores = folder, usable_cores(cores)
        for path in known.configfile or []:
            if not path.is_file():
                raise InputError(f"There is no config file '{path}'.")
            read_config(path)
        self.configs = [PIPELINE / "config/quick.yaml"] * quick + (known.configfile or [])

    def run(
        self, config: Mapping[str, Any] | None = None, target: str | None = None
    ) -> Outcome | None:
        """Run the workflow, or exit with its status. A dry run and the like return None."""
        options = _options_in(self.extra)
        if any(map(_RUNS_NO_JOB.fullmatch, options)) and "report_after_run" not in options:
            with TemporaryDirectory() as scratch, _leaving_no_trace(self.folder):
                ensure_cache(Path(scratch))
                status = _snakemake(self._arguments(config, target, Path(scratch)))
            if status:
                raise SystemExit(status)
            return None

        check_results(self.folder)
        ensure_cache(self.folder / ".snakemake/cache")
        arguments = self._arguments(config, target, self.folder / "logs")
        watch, home, printed = Watch(), Path.cwd(), list[str]()
        commands_watch.set(watch)
        try:
            if any(map(_VERBOSE.fullmatch, options)):
                _snakemake(arguments)
            else:
                log = self.folder.absolute() / "logs/snakemake.log"
                with output_into(log, printed) as terminal, showing_progress(watch, terminal):
                    _snakemake(arguments)
        except KeyboardInterrupt:
            watch.failure.interrupted = True
        if watch.outcome:
            return watch.outcome
        _add_printed_causes(watch.failure, printed)
        print(*why_it_stopped(watch.failure, home), sep="\n", file=sys.stderr)
        raise SystemExit(130 if watch.failure.interrupted else 1)

    def sum_up(self, outcome: Outcome, closing: Sequence[str] = ()) -> None:
        print(*last_lines(outcome, Path.cwd(), closing, "-- --config"), sep="\n")

    def _arguments(
        self, config: Mapping[str, Any] | None, target: str | None, config_folder: Path
    ) -> list[str]:
        # Snakemake reads only UTF-8, so it gets a copy of each file.
        texts = [as_text(path.read_bytes()) for path in self.configs]
        texts += [yaml.safe_dump(dict(config), sort_keys=False)] if config else []
        # Cluster jobs read the copies again later, so no other command may write to the same names.
        configs = [config_folder / f"config-{zlib.crc32(text.encode()):08x}.yaml" for text in texts]
        for text, path in zip(texts, configs, strict=True):
            write_text(text, path)
        arguments = [target] if target else []
        if configs:
            arguments += ["--configfile", *(str(path.absolute()) for path in configs)]
        return [
            *arguments,
            f"--snakefile={PIPELINE / 'Snakefile'}",
            f"--workflow-profile={PIPELINE / 'profiles/default/config.yaml'}",
            f"--directory={self.folder.absolute()}",
            f"--cores={self.cores or 'all'}",
            *self.extra,
        ]


def _options_in(extra: Sequence[str]) -> list[str]:
    """Name the options that Snakemake finds in these arguments, however they are abbreviated."""
    if not extra:
        return []
    from snakemake.cli import get_argument_parser

    parser = get_argument_parser()
    parser.prog, parser.usage = "snakemake", "evoprep ... -- [Snakemake's arguments]"
    given, usual = vars(parser.parse_args(extra)), vars(parser.parse_args([]))
    return [name for name in given if given[name] != usual[name]]


def _snakemake(arguments: list[str]) -> int:
    from snakemake.cli import main

    try:
        main(arguments)
    except SystemExit as stop:
        if isinstance(stop.code, str):  # one of our own messages
            raise
        return stop.code or 0
    return 0


def _add_printed_causes(failure: Failure, printed: list[str]) -> None:
    """Fill in the causes that reached no job's log, as on a full disk or before the first job."""
    ours = [line.removeprefix("evoprep: ") for line in printed if line.startswith("evoprep: ")]
    failure.jobs = {log: cause or "".join(ours[-1:]) for log, cause in failure.jobs.items()}
    if not (failure.jobs or failure.refusal or failure.interrupted):
        last_line = next(filter(None, reversed(printed)), "Snakemake stopped.")
        failure.refusal = f"evoprep: {failure.error or last_line}"


@contextmanager
def _leaving_no_trace(folder: Path) -> Iterator[None]:
    """Remove the empty folders and the list of file dates that even a dry run makes."""
    own = folder.absolute() / ".snakemake"
    new = [path for path in (own, *own.parents) if not path.exists()]
    try:
        yield
    finally:
        with suppress(OSError):
            (own / "iocache/latest.pkl").unlink()
        inner = [Path(path) for path, _, _ in os.walk(own, topdown=False)] if new else []
        for path in [*inner, *new]:
            with suppress(OSError):
                path.rmdir()
