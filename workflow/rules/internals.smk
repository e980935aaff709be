# All that the workflow needs from Snakemake beyond its documented interface. pyproject.toml bounds
# Snakemake's version for the sake of this file; tests/workflow shows whether a newer one works.

# Snakemake forgets this once it has read the module.
PATH_MODIFIER = workflow.modifier.path_modifier
# An importing workflow whose first rule stands before the import keeps it as its default.
IS_FIRST = not workflow.default_target


def located(path):
    """Return where a rule's file really lies, which differs in a module with a prefix."""
    return PATH_MODIFIER.replace_prefix(path)


def start_from(rule):
    """Set the default target, which an included file cannot do."""
    workflow.default_target = rule


def config_files():
    return workflow.overwrite_configfiles


def is_main_process():
    """Tell the user's command from the copies of it that start jobs on a cluster."""
    return workflow.is_main_process


def is_real_run():
    """Tell a run from a dry run, --dag, --summary and the like. Call it in an input function."""
    return is_main_process() and workflow.execution_settings is not None and not workflow.dryrun


def executor_name():
    """Return "local", "slurm" and so on. Call it in a handler."""
    return "local" if workflow.local_exec else workflow.executor_plugin.name


def may_use_cluster():
    """Call it in a resource's function. A dry run does not know where its jobs would go."""
    return workflow.non_local_exec_or_dryrun or workflow.remote_exec


def force(path):
    """Have the job that makes ``path`` run, as --forcerun does. Call it in an input function."""
    workflow.dag.forcefiles.add(path)


def planned_jobs():
    """Return each job's rule, log and code fingerprint."""
    jobs = [job for job in workflow.dag.jobs if job.log]
    return [(job.rule.name, job.log[0], job.params.get("code")) for job in jobs]


def uses_cache():
    return workflow.workflow_settings.cache is not None


def pass_cache_to_cluster():
    """Snakemake passes --cache on to a cluster's jobs only if it names rules."""
    if workflow.workflow_settings.cache == []:
        workflow.workflow_settings.cache = [
            each.name for each in workflow.rules if each.cache.output
        ]


def stop_polling():
    """Lift Snakemake's usual limit of 100 jobs a second, which we never reach. Call it in onstart.

    To keep it, Snakemake plans anew each second, once for every job that has ever run.
    """
    limiter = workflow.scheduler.job_rate_limiter
    if limiter and (limiter.max_jobs, limiter.timespan) == (100, 1):
        workflow.scheduler.job_rate_limiter = None


def owns_terminal():
    """Tell the user's own command from a dry run, a module and a cluster's job."""
    return (
        is_main_process()
        and workflow.modifier.is_main_snakefile()
        and not workflow.output_settings.dryrun
    )


def take_terminal():
    """Detach and return Snakemake's handler for the terminal, unless the user asks for detail."""
    settings = workflow.output_settings
    if not (settings.verbose or settings.printshellcmds or settings.quiet):
        for handler in logger.handlers:
            if handler.name == "DefaultStreamHandler":
                logger.removeHandler(handler)
                return handler


def starting_folder():
    """Return the folder of the user's shell, which -d has left."""
    return Path(workflow.rundir)


def unfinished_jobs():
    """Return each one's rule, log and minutes, or None while a checkpoint can still add jobs."""
    jobs = [job for job in workflow.dag.needrun_jobs() if job.log]
    if not any(job.is_checkpoint for job in jobs):
        return [(job.rule.name, job.log[0], job.resources.get("runtime")) for job in jobs]


def is_complete():
    return not list(workflow.dag.needrun_jobs())


def planned_outputs():
    """Return the rule of each file that the targets rest on."""
    return {str(path): job.rule.name for job in workflow.dag.jobs for path in job.output}
