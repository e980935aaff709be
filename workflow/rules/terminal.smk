# What the terminal shows. As a module, the workflow leaves that to the one that imports it.

from evoprep.cli.brief import Brief
from evoprep.cli.ending import Made
from evoprep.cli.forecast import Job
from evoprep.cli.watch import Workflow, commands_watch


def jobs_left():
    jobs = unfinished_jobs()
    return jobs and [Job(rule, Path(log).absolute(), size) for rule, log, size in jobs]


def what_was_made():
    outputs = planned_outputs()
    # A study forgets the data sets that it left out, so its target no longer names them.
    studied = any(rule.partition("_")[0] in config["studies"] for rule in outputs.values())
    missing = {
        name: DOWNLOADS[name].how_to_supply
        for name, record in zip(DOWNLOADS, expand(SOURCE_RECORD, dataset=DOWNLOADS))
        if record in outputs or (studied and name in DATASETS)
        if os.path.exists(record) and not is_supplied(record)
    }
    reports = [Path(path).absolute() for path in outputs if Path(path).name == "report.html"]
    # The papers' report, which lies highest, comes last.
    return Made(Path.cwd(), sorted(reports, key=lambda path: (-len(path.parts), path)), missing)


if owns_terminal():
    WATCH = commands_watch.get() or Brief(take_terminal(), starting_folder())
    WATCH.workflow = Workflow(jobs_left, is_complete, what_was_made)
    logger.addHandler(WATCH)
