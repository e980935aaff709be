# The five attributes of Snakemake's `workflow` object that we use although they are undocumented.
# No other file may touch that object; tests/workflow/test_rules.py sees to it.


def is_main_process():
    """Tell the user's command from the copies of it that start jobs on a cluster."""
    return workflow.is_main_process


def is_dry_run():
    return workflow.output_settings.dryrun


def planned_jobs():
    """Return every job that the targets rest on, also those that were up to date."""
    return list(workflow.dag.jobs)


def forced_names():
    """Name the rules and files that --forceall, --forcerun or --force asks for."""
    return [*(rule.name for rule in workflow.dag.forcerules), *workflow.dag.forcefiles]


def pass_cache_to_cluster():
    """Work around Snakemake passing --cache on to a cluster's jobs only if it names a rule.

    A name that no rule has is enough, since the option covers all rules that allow caching.
    """
    if workflow.workflow_settings.cache == []:
        workflow.workflow_settings.cache = ["no_such_rule"]


def lift_rate_limit():
    """Lift Snakemake's default limit of 100 jobs a second, which we never reach.

    To enforce it, Snakemake schedules anew each second, once for every job that has ever run.
    No option turns it off.
    """
    limiter = workflow.scheduler.job_rate_limiter
    if limiter and (limiter.max_jobs, limiter.timespan) == (100, 1):
        workflow.scheduler.job_rate_limiter = None
