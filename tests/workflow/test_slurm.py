from dataclasses import replace

import pytest

from tests.workflow.harness import RUNS, needs_namespaces
from tests.workflow.slurm import ask, missing_programs, private_slurm


def requested(memory, time_limit):
    return [int(memory.removesuffix("M")), int(time_limit.removesuffix(":00"))]


@needs_namespaces("net", "mount", "pid")
@pytest.mark.skipif(bool(missing_programs()), reason=f"needs the programs {missing_programs()}")
def test_a_cluster_gives_the_same_bytes_though_a_job_is_cancelled(fresh, reference, tmp_path):
    (cluster := tmp_path / "cluster").mkdir()
    (cache := tmp_path / "cache").mkdir()
    fresh.environment["SNAKEMAKE_OUTPUT_CACHE"] = str(cache)
    laptop = replace(fresh, path=tmp_path / "laptop")
    profile = fresh.installation / "profiles/slurm"
    arguments = [f"--profile={profile}", "--cache", "--slurm-init-seconds-before-status-checks=2"]
    # Lists and text from the command line have to reach the jobs intact.
    methods = fresh.config["scale"]["methods"]
    fresh.configure(scale={"methods": ["original"]})
    arguments += ["--config", f"scale={{methods: {methods}}}"]

    with private_slurm(cluster) as login:
        fresh.prefix = login

        def jobs(*options):
            lines = ask(login, "squeue", "--noheader", "--format=%i %k %T %m %l", *options)
            return [line.split() for line in lines]

        with fresh.start(*arguments, cores=2) as process:
            fresh.wait_for("logs/scale_evolve/monks/II.log", process)
            (victim,) = [job for job in jobs() if job[1].endswith("monks_II")]
            ask(login, "scancel", victim[0])
            assert process.wait(timeout=600) == 0, process.transcript.read_text()
        history = sorted(jobs("--states=all"), key=lambda job: int(job[0]))

    assert fresh.differences(reference) == []
    cancelled, retried = [job[2:] for job in history if job[1] == victim[1]]
    assert (cancelled[0], retried[0]) == ("CANCELLED", "COMPLETED")
    assert requested(*retried[1:]) == [2 * amount for amount in requested(*cancelled[1:])]
    submitted = {job[1].removeprefix("rule_").partition("_wildcards")[0] for job in history}
    assert submitted == {"scale_compile", "scale_evolve"}
    assert laptop.run(RUNS, "--cache").evolved == set()
