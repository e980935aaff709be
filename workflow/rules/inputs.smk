# The functions with which the experiments' rules name their inputs, params and resources.
# They are called while planning, when the rule files have set the constants that they read.

from evoprep.compare.plan import plan_comparison
from evoprep.core.errors import InputError, inside
from evoprep.experiment.jobs import retries


def planned_job(wildcards):
    with plain_errors():
        try:
            return JOB_OF[wildcards.study](wildcards)
        except LookupError:
            raise InputError(
                f"The config gives {wildcards.study} no job {wildcards.job}."
            ) from None


def design_of(wildcards):
    return f"evoprep.studies.{wildcards.study}.design"


def engine_fingerprint(wildcards):
    """Cover one estimator's code alone, so that an edit to another repeats none of its fits."""
    package = "classifier" if wildcards.engine == "paper" else wildcards.engine
    return code_fingerprint(f"evoprep.estimators.{package}.estimator")


def tidy_files(wildcards):
    with plain_errors():
        files = TIDY_FILES[wildcards.study]()
    return files | {"records": source_records(config[wildcards.study]["datasets"])}


def stored_folder(run, study=""):
    return STORED / STORED_RUNS[run] / study


def section_inputs(wildcards):
    if wildcards.run:
        published = SCALE_PUBLISHED if wildcards.study == "scale" else {}
        return stored_files(stored_folder(wildcards.run, wildcards.study)) | published
    verdicts = {name: f"results/{wildcards.study}/{name}.csv" for name in ("claims", "robustness")}
    return tidy_files(wildcards) | verdicts


def study_record(run, study):
    """Return the seed and the config of a study: the user's, or those that were stored."""
    if run:
        return record_of(stored_folder(run, study))
    return {"seed": config["seed"], "config": config[study]}


def studies_of(run):
    return RUNS[STORED_RUNS[run]] if run else config["studies"]


def report_inputs(wildcards):
    run, studies = wildcards.run, studies_of(wildcards.run)
    folder = stored_folder(run) if run else "results"
    return {
        "claims": [f"{folder}/{study}/claims.csv" for study in studies],
        "robustness": [f"{folder}/{study}/robustness.csv" for study in studies],
        "sections": [f"results/{run}{study}/section.json" for study in studies],
        "datasets": f"{folder}/datasets.csv",
    }


@once
def scale_jobs():
    return scale_plan.jobs(SCALE)


def scale_fits(wildcards):
    names = scale_plan.job_names(SCALE, available(SCALE["datasets"]))
    return {
        kind: [f"results/scale/jobs/{job}/fits.parquet" for job in jobs]
        for kind, jobs in names.items()
    }


def select_repeats(wildcards):
    with plain_errors():
        jobs = select_plan.repeats(SELECT, available(SELECT["datasets"]))
    return {
        "searches": [f"results/select/jobs/{job}/searches.parquet" for job in jobs],
        "columns": [f"results/select/jobs/{job}/columns.csv" for job in jobs],
        **{name: f"results/select/jobs/{jobs[0]}/{name}.csv" for name in select_plan.EXAMPLE_FILES},
    }


def project_datasets():
    """Return the data sets that can be run; a new sample stands in for Ripley's missing files."""
    names = available(PROJECT["datasets"])
    if "ripley" in names and available(RIPLEY_FILES) != RIPLEY_FILES:
        names[names.index("ripley")] = "ripley_drawn"
    return list(dict.fromkeys(names))


@once
def project_jobs(dataset):
    return project_plan.jobs(PROJECT, dataset)


def project_fits(wildcards):
    jobs = [name for dataset in project_datasets() for name in project_jobs(dataset)]
    baselines = [name for name in jobs if Path(name).name == "baselines"]
    return {
        "runs": expand(project_plan.FITS, job=[name for name in jobs if name not in baselines]),
        "baselines": expand(project_plan.FITS, job=baselines),
    }


def table_megabytes(wildcards):
    return TABLE_PATHS[wildcards.table].stat().st_size / 1e6


def advice_minutes(wildcards):
    return (
        10 + ADVICE_SPLITS * config["advise"]["max_rows"] / 1000 + table_megabytes(wildcards) / 10
    )


@once
def comparison_plan(name):
    with plain_errors(), inside(f"the comparison {name!r}"):
        return plan_comparison(COMPARISONS[name], config["tables"], COMPARE_BASE)


def table_file_of(source):
    if source.identity["kind"] == "catalogue":
        return clean_table(source.name)
    return source.path or SOURCE_RECORD.format(dataset=source.download)


def job_of_plan(plan, number):
    """Its settings identify the contents of the user's files, so their dates need not repeat it."""
    tables = plan.tables(supplied, number)
    job = plan.job(number, tables, [table_file_of(source) for source in tables.values()])
    records = source_records(plan.downloads(number))
    # A file that a job makes must not be ancient, or Snakemake could overlook changed params.
    inputs = [
        path if str(path).startswith("results/data/") else ancient(path) for path in job.inputs
    ]
    return job._replace(inputs=[*inputs, *records])


def scores_from_elsewhere(wildcards):
    return [str(COMPARE_BASE / name) for name in COMPARISONS[wildcards.comparison]["scores"]]


def comparison_fits(wildcards):
    plan = comparison_plan(wildcards.comparison)
    jobs = expand(COMPARE_JOB, comparison=wildcards.comparison, job=plan.jobs(supplied))
    return {
        "fits": [f"{job}.parquet" for job in jobs],
        "datasets": [f"{job}.datasets.csv" for job in jobs],
    }


@once
def suite_plans():
    with plain_errors():
        return suite_plan.plans(suite_plan.with_checked_methods(config["suite"]))


def suite_job(wildcards):
    question, number = wildcards.job.split("/")
    return job_of_plan(suite_plans()[question], int(number))


def suite_fits():
    """Return the files of each question's jobs, and the records of the tables' downloads."""
    fits = {
        question: [f"results/suite/jobs/{question}/{n}/fits.parquet" for n in plan.jobs(supplied)]
        for question, plan in suite_plans().items()
    }
    downloads = suite_plans()[suite_plan.TABLES].downloads()
    return fits | {"records": source_records(downloads)}


def papers_claims(wildcards):
    """Read the verdicts that other studies have left. As inputs they would be brought up to date."""
    paths = [RESULTS / name / "claims.csv" for name in ("scale", "select", "project")]
    return [path.read_text(encoding="utf-8") for path in paths if path.exists()]
