import os
import signal
import subprocess
from dataclasses import replace

import pytest

from tests.datasets.servers import serve
from tests.workflow.conftest import TOY
from tests.workflow.harness import RUNS, needs_namespaces, wait_until


@pytest.mark.slow
def test_a_run_killed_again_and_again_resumes_to_the_same_bytes(fresh, reference):
    def kill_when(happened):
        with fresh.start() as process:
            wait_until(lambda: happened() or process.poll() is not None)
            assert process.poll() is None, process.transcript.read_text()

    def evolutions():
        return list(fresh.path.glob("logs/scale_evolve/*/*"))

    kill_when(lambda: (fresh.path / "logs/download/monks.log").exists())
    kill_when(lambda: len(evolutions()) == 2)
    first = min(evolutions(), key=os.path.getmtime)
    finished_at = first.stat().st_mtime_ns
    kill_when(lambda: any(fresh.path.glob("results/scale/figures/*.png")))
    (fresh.path / "results/scale/.partial-1-runs.csv").write_text("dataset,met")

    assert fresh.run().evolved == set()
    assert first.stat().st_mtime_ns == finished_at
    assert fresh.differences(reference) == []


@pytest.mark.slow
def test_a_second_run_in_the_folder_is_refused_and_ctrl_c_ends_the_first(fresh, reference):
    with fresh.start(RUNS, "--no-hooks") as first:
        fresh.wait_for("logs/scale_evolve/monks/I.log", first)
        os.killpg(first.pid, signal.SIGSTOP)
        (alias := fresh.path.with_name("alias")).symlink_to(fresh.path)
        second = replace(fresh, path=alias).run(RUNS, "--no-hooks", succeeds=False)
        os.killpg(first.pid, signal.SIGINT)
        os.killpg(first.pid, signal.SIGCONT)
        assert first.wait(timeout=120) != 0
    assert "locked by another run" in second.output
    assert second.jobs == set()
    assert "run the same command again" in first.transcript.read_text()
    assert "Traceback" not in second.output + first.transcript.read_text()

    assert "split/scale/monks" not in fresh.run(RUNS).jobs
    assert fresh.read(RUNS) == reference.read(RUNS)


@pytest.mark.slow
@needs_namespaces("mount")
def test_a_read_only_installation_names_a_full_disk_and_goes_on_with_room(fresh, reference):
    fresh.path.mkdir()
    mounts = """
        mount -t tmpfs -o size=4m tmpfs "$0" && mount --bind -o ro "$1" "$1" &&
        ! touch "$1/probe" && echo mounted && exec cat
    """
    command = ["unshare", "--mount", "sh", "-c", mounts, fresh.path, fresh.installation]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, **pipes) as disk:
        assert disk.stdout.readline() == b"mounted\n"
        fresh.prefix = ["nsenter", f"--target={disk.pid}", "--mount"]
        inside = replace(fresh, path=f"/proc/{disk.pid}/root" / fresh.path.relative_to("/"))
        with fresh.start(RUNS) as process:
            inside.wait_for("logs/scale_evolve/monks/I.log", process)
            filler = inside.path / "filler"
            subprocess.run(["dd", "if=/dev/zero", f"of={filler}", "bs=4k"], capture_output=True)
            assert process.wait(timeout=120) != 0
        assert "No space left on device" in process.transcript.read_text()
        assert "Free some space" in process.transcript.read_text()

        filler.unlink()
        fresh.run(RUNS)
        assert inside.results().items() <= reference.results().items()
        assert RUNS in inside.results()


@pytest.mark.slow
def test_a_corrupt_download_is_refused_and_the_next_run_gets_a_good_one(fresh):
    table = "results/data/clean/toy.csv"
    with serve({"toy.data": TOY.encode()}, "wrong checksum") as server:
        fresh.configure(data_sources=["upstream"], data_mirror=server.url, missing_data="fail")
        refused = fresh.run(table, succeeds=False)
        assert "toy.data is not the published file" in refused.output
        assert "Traceback" not in refused.output
        assert list(fresh.results()) == ["results/format.json"]

        server.fault = None
        fresh.run(table)
    assert len(fresh.read(table).splitlines()) == 1 + 40


@pytest.mark.slow
def test_a_mistyped_config_is_refused_before_any_job(fresh):
    fresh.configure(scale={"datasets": ["sonnar"]})
    refused = fresh.run(succeeds=False)
    assert refused.output.splitlines()[-1].endswith("Did you mean 'sonar'?")
    assert "Traceback" not in refused.output
    assert not (fresh.path / "results").exists()


@pytest.mark.slow
def test_results_in_another_format_are_refused_and_left_alone(finished, reference):
    (finished.path / "results/format.json").write_text('{"format": 99}')
    finished.configure(seed=1)
    assert "have format 99" in finished.run(succeeds=False).output
    assert finished.differences(reference) == ["results/format.json"]
