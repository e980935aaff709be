"""Running Snakemake for our commands, in their own process and behind a progress bar."""

import argparse
import codecs
import os
import re
import sys
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import yaml

from evoprep.cli.bar import showing_progress
from evoprep.cli.capture import output_into
from evoprep.cli.ending import Made, last_lines, shown, why_it_stopped
from evoprep.cli.watch import Watch, commands_watch
from evoprep.config.loading import read_config
from evoprep.core.errors import InputError
from evoprep.core.files import write_text
from evoprep.core.installation import PIPELINE

# Snakemake's options with which it runs no job, and those that ask for its own messages.
_LOOKS = re.compile(
    r"dryrun|unlock|lint|report|archive|containerize|print_compilation|generate_unit_tests"
    r"|(d3)?dag|\w+graph|\w*summary|list_\w+|delete_\w+|\w*cleanup_(metadata|shadow|envs|images)"
    r"|conda_create_envs_only"
)
_TALKS = re.compile("verbose|printshellcmds|quiet|logger|debug|debug_dag")
# The last words of a job that could not write them to its log.
_FAULT = re.compile(r"evoprep: (.*)|((?!Workflow|CalledProcess)[\w.]+Error: .*)")


class Launch:
    """One run of the workflow in ``folder``. ``extra`` holds the user's arguments to Snakemake."""

    def __init__(self, folder: Path, quick: bool, cores: int | None, extra: Sequence[str]) -> None:
        # Snakemake keeps only the last --configfile, so the user's must join ours.
        parser = argparse.ArgumentParser(prog="evoprep run --", add_help=False, allow_abbrev=False)
        parser.add_argument("--configfile", "--configfiles", nargs="+", action="extend", type=Path)
        # Snakemake's own word for --out, which we must know to find the results.
        parser.add_argument("--directory", "-d", type=Path, default=folder)
        known, self.extra = parser.parse_known_args(extra)
        if (folder := known.directory).exists() and not folder.is_dir():
            raise InputError(f"--out must name a folder, but '{folder}' is a file.")
        self.folder, self.cores = folder, cores
        for path in known.configfile or []:
            if not path.is_file():
                raise InputError(f"There is no config file '{path}'.")
            read_config(path)
            if path.read_bytes().startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
                raise InputError(
                    f"{path} is in UTF-16, which Snakemake cannot read: save it as UTF-8."
                )
        self.configs = [PIPELINE / "config/quick.yaml"] * quick + (known.configfile or [])

    def run(
        self, config: Mapping[str, Any] | None = None, target: str | None = None
    ) -> Made | None:
        """Run the workflow, or exit with its status. A mere look, such as -n, makes nothing."""
        options = _options_in(self.extra)
        if any(map(_LOOKS.fullmatch, options)) and "report_after_run" not in options:
            with TemporaryDirectory() as scratch, _leaving_no_trace(self.folder):
                status = _snakemake(self._arguments(config, target, Path(scratch)))
            if status:
                raise SystemExit(status)
            return None

        arguments = self._arguments(config, target, self.folder / "logs")
        watch, home, printed = Watch(), Path.cwd(), list[str]()
        log = self.folder.absolute() / "logs/snakemake.log"
        commands_watch.set(watch)
        talks = any(map(_TALKS.fullmatch, options))
        try:
            if talks:
                _snakemake(arguments)
            else:
                with output_into(log, printed) as terminal, showing_progress(watch, terminal):
                    _snakemake(arguments)
        except KeyboardInterrupt:
            watch.stop.interrupted = True
        if watch.made:
            return replace(watch.made, was_up_to_date=not watch.jobs)

        if not (talks or watch.stop.interrupted):
            _fill_in_causes(watch, printed, shown(log, home))
        print(*why_it_stopped(watch.stop, home, causes=not talks), sep="\n", file=sys.stderr)
        raise SystemExit(130 if watch.stop.interrupted else 1)

    def sum_up(self, made: Made, closing: Sequence[str] = ()) -> None:
        print(*last_lines(made, Path.cwd(), closing, "-- --config"), sep="\n")

    def _arguments(
        self, config: Mapping[str, Any] | None, target: str | None, config_folder: Path
    ) -> list[str]:
        configs = list(self.configs)
        if config:
            # Cluster jobs read it again later, so no other command may write to the same name.
            text = yaml.safe_dump(dict(config), sort_keys=False)
            configs.append(config_folder / f"config-{zlib.crc32(text.encode()):08x}.yaml")
            write_text(text, configs[-1])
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


def _fill_in_causes(watch: Watch, printed: list[str], log: Path) -> None:
    """Find in all that was ``printed`` the causes that neither a job's log nor Snakemake gave."""
    stop = watch.stop
    faults = [found[1] or found[2] for found in map(_FAULT.fullmatch, printed) if found]
    for job in [job for job, cause in stop.failures.items() if not cause]:
        stop.failures[job] = f"{''.join(faults[-1:])} There is more in {log}.".lstrip()
    if not (watch.jobs or stop.refusal):  # so running the same command again would not help
        stop.refusal = "evoprep: " + "\n".join(stop.errors or faults[-1:] or printed[-1:])


@contextmanager
def _leaving_no_trace(folder: Path) -> Iterator[None]:
    """Remove the empty folders and the list of file dates that Snakemake makes even to look."""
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
