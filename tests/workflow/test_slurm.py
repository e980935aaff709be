"""Runs on a real SLURM, which kills a job that holds more memory than it asked for."""

import os
import shlex
import signal
import sys
import time
from dataclasses import replace

import pandas as pd
import pytest

from tests.advise.examples import SETTINGS
from tests.compare.examples import entry, table, write_tables
from tests.workflow.harness import RUNS, Folder, wait_until
from tests.workflow.own_methods import assert_each_reached_its_study, own_folder
from tests.workflow.slurm import ask, child_of, history, needs_slurm, on_slurm, private_slurm


def requested(job):
    return [int(job.memory.removesuffix("M")), int(job.time_limit.removesuffix(":00"))]


@pytest.mark.slow
@needs_slurm
def test_the_cluster_enforces_memory_on_the_sum_of_a_jobs_steps(tmp_path):
    step = shlex.join([sys.executable, "-c", "import time; x = b'x' * 10**8; time.sleep(60)"])
    with private_slurm(tmp_path) as login:
        options = ["--mem=180", "--output=/dev/null", f"--wrap={step} & srun {step}"]
        ask(login, "sbatch", *options)
        wait_until(lambda: "exceeded memory limit" in (tmp_path / "daemons.log").read_text())
        wait_until(lambda: history(login)[0].state == "CANCELLED", seconds=30)


@pytest.mark.slow
@needs_slurm
def test_the_same_bytes_though_snakemake_is_killed_and_a_job_cancelled(fresh, reference, tmp_path):
    arguments = [RUNS, *on_slurm(fresh)]
    # Lists and text from the command line have to reach the jobs intact.
    methods = fresh.config["scale"]["methods"]
    fresh.configure(scale={"methods": ["original"]})
    arguments += ["--config", f"scale={{methods: {methods}}}"]

    with private_slurm(tmp_path / "cluster") as login:
        fresh.prefix = login
        ask(login, "scontrol", "update", "partition=main", "state=down")
        with fresh.start(*arguments, cores=2) as killed:
            wait_until(lambda: "submitted" in killed.transcript.read_text() or killed.poll())
        (partial := fresh.path / "results/.partial-1-runs.csv").touch()
        assert "cancel them: scancel 1\n" in fresh.run(*arguments, succeeds=False).output
        assert partial.exists()
        ask(login, "scancel", "1")
        ask(login, "scontrol", "update", "partition=main", "state=up")

        with fresh.start(*arguments, cores=2) as process:
            fresh.wait_for("logs/scale_evolve/monks/II.log", process)
            (victim,) = [job for job in history(login) if job.name.endswith("monks_II")]
            ask(login, "scancel", str(victim.number))
            assert process.wait(timeout=600) == 0, process.transcript.read_text()
        jobs = history(login)

    assert RUNS in fresh.results()
    assert fresh.results().items() <= reference.results().items()
    assert [job.number for job in jobs if job.state != "COMPLETED"] == [1, victim.number]
    assert jobs[-1].name == victim.name
    assert requested(jobs[-1]) == [2 * amount for amount in requested(victim)]
    assert {job.name.partition("/")[0] for job in jobs} == {"compile", "scale_evolve"}
    assert not any((fresh.path / ".snakemake/locks").iterdir())


@pytest.mark.slow
@needs_slurm
def test_a_cluster_compares_and_advises_and_a_laptop_takes_that_from_the_cache(tmp_path):
    write_tables(tmp_path, one=table())
    methods = {"none": None, "mine": "mine.py:Mine"}
    config = {
        "base_dir": str(tmp_path),
        "tables": [{"name": "one", "path": "data/one.csv", "target": "class"}],
        "advise": SETTINGS,
        "compare": [entry(datasets=["monks", "one"], methods=methods, fits_per_job=6)],
    }
    (cache := tmp_path / "my cache").mkdir()
    cluster = Folder(tmp_path / "run", config, environment={"SNAKEMAKE_OUTPUT_CACHE": str(cache)})
    laptop = replace(cluster, path=tmp_path / "laptop")
    targets = ["results/compare/trial/scores.csv", "results/tables/one/runs.csv"]

    with private_slurm(tmp_path / "cluster") as cluster.prefix:
        cluster.run(*targets, *on_slurm(cluster), "--cache", cores=2)
        jobs = sorted((job.name.partition("/")[0], job.state) for job in history(cluster.prefix))
    rules = ["advise_run", "compare_fit", "compare_fit"]
    assert jobs == [(rule, "COMPLETED") for rule in rules]

    computed = {job.partition("/")[0] for job in laptop.run(*targets, "--cache").jobs}
    assert computed == {"download", "clean", "compare_score"}
    assert list(map(laptop.read, targets)) == list(map(cluster.read, targets))
    assert len(pd.read_csv(laptop.path / targets[0])) == 2 * 2 * 3


@needs_slurm
@pytest.mark.slow
def test_a_job_that_the_cluster_has_forgotten_is_judged_by_its_files(tmp_path):
    write_tables(tmp_path, one=table())
    config = {"base_dir": str(tmp_path), "compare": [entry(methods={"mine": "mine.py:Mine"})]}
    folder, fits = Folder(tmp_path / "run", config), "results/compare/trial/fits/jobs/0.parquet"
    folder.run(fits)

    with private_slurm(tmp_path / "cluster", min_job_age=2) as login:
        folder.prefix = login
        ask(login, "scontrol", "update", "partition=main", "state=down")
        with folder.start(fits, "--forceall", *on_slurm(folder)) as process:
            # The first job is cancelled before it can remove the old files. The second succeeds.
            for number, action in enumerate(
                ["scancel 1", "scontrol update partition=main state=up"]
            ):
                wait_until(lambda n=number: process.transcript.read_text().count("submitted w") > n)
                # nsenter stops itself when its child stops. Had it been stopped too, it would do so
                # only on waking, and then stay stopped.
                os.kill(child_of(process), signal.SIGSTOP)
                ask(login, *action.split())
                wait_until(lambda: time.sleep(1) or not history(login))
                os.killpg(process.pid, signal.SIGCONT)
            assert process.wait(timeout=120) == 0, process.transcript.read_text()

    assert process.transcript.read_text().count("SLURM forgot the job") == 1
    assert len((tmp_path / "mine.py.fits").read_text().splitlines()) == 2 * 3


@needs_slurm
@pytest.mark.slow
def test_a_users_methods_reach_their_studies_on_a_cluster(tmp_path):
    folder = own_folder(tmp_path / "my study")
    with private_slurm(tmp_path / "cluster") as folder.prefix:
        folder.run(*on_slurm(folder), cores=2)
        jobs = history(folder.prefix)
    assert {job.state for job in jobs} == {"COMPLETED"}
    rules = {job.name.partition("/")[0] for job in jobs}
    assert rules >= {"scale_evolve", "select_search", "project_evolve"}
    assert_each_reached_its_study(folder)
