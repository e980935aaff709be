# What happens before and after the jobs.

import logging

from snakemake_interface_logger_plugins.common import LogEvent

from evoprep.cli.ending import Outcome
from evoprep.cli.slurm import watch_for_forgotten_jobs
from evoprep.cli.watch import ClosingLines, commands_watch
from evoprep.config.loading import refuse_repeated_keys
from evoprep.core.files import write_json
from evoprep.core.folder import claim_folder, write_format
from evoprep.core.lock import note_cluster_jobs
from evoprep.core.provenance import provenance
from evoprep.datasets.records import describe_sources
from evoprep.datasets.sources import retry_missing
from evoprep.experiment.jobs import announce_forced


class StartOfRun(logging.Handler):
    """Prepare the folder for a run, on Snakemake's event that one starts.

    `onstart` cannot do this: it comes after planning, and --no-hooks skips it.
    """

    def emit(self, record):
        event = getattr(record, "event", None)
        with plain_errors():
            if event == LogEvent.WORKFLOW_STARTED:
                refuse_repeated_keys(record.configfiles)
            if event == LogEvent.WORKFLOW_STARTED and not is_dry_run():
                claim_folder(RESULTS)
                retry_missing(RECORDS, config)
            if event == LogEvent.JOB_STARTED:
                write_format(RESULTS)
                announce_forced(forced_names())
            if event == LogEvent.RESOURCES_INFO and hasattr(record, "nodes"):
                note_cluster_jobs()


def outcome():
    """Name the reports that the targets rest on, and the data sets that they had to do without."""
    outputs = [Path(path) for job in planned_jobs() for path in job.output]
    downloads = sorted(path.stem for path in outputs if path.parent == RECORDS)
    reports = [path.absolute() for path in outputs if path.name == "report.html"]
    return Outcome(
        folder=Path.cwd(),
        # The papers' report, which lies highest, comes last.
        reports=sorted(reports, key=lambda path: (-len(path.parts), path)),
        missing={name: DOWNLOADS[name].how_to_supply for name in downloads if not supplied(name)},
    )


def print_closing_lines():
    """Add the result, or the cause of a failure, to the end of Snakemake's own messages."""
    if is_main_process() and not is_dry_run():
        # Our own commands bring a watch, and print those lines themselves.
        watch = commands_watch.get() or ClosingLines()
        watch.find_outcome = outcome
        logger.addHandler(watch)


if is_main_process():
    pass_cache_to_cluster()
    watch_for_forgotten_jobs()
    logger.addHandler(StartOfRun())


onstart:
    lift_rate_limit()


# This is a handler and not a rule, so that it covers every target, and so that its time stamp
# never makes a second run do anything.
onsuccess:
    # A report of stored results is no run, so it leaves the last run's record as it is.
    own = [job for job in planned_jobs() if job.log and not job.wildcards.get("run")]
    jobs = [(job.name, job.log[0], job.params.get("code")) for job in own]
    if jobs:
        with plain_errors():
            record = provenance(config, describe_sources(RECORDS, DATASETS), jobs)
            write_json(record, RESULTS / "provenance.json")
