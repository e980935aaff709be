"""Run the workflow as a user does, and see what it did."""

import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import pytest
import yaml

from evoprep.config.loading import merged

CHECKOUT = Path(__file__).parents[2]
RUNS = "results/scale/runs.csv"


def tiny(study):
    return yaml.safe_load((CHECKOUT / f"tests/studies/{study}/tiny.yaml").read_text())


def scenarios(*names):
    """Scenarios that differ in name alone, so that only their seeds tell them apart."""
    return [{"name": name, "population": 20, "generations": 5} for name in names]


def copy_installation(source, destination):
    for folder in ["config", "envs", "profiles", "resources", "scripts", "src", "workflow"]:
        shutil.copytree(source / folder, destination / folder)
    shutil.copy2(source / "Snakefile", destination)
    return destination


def wait_until(condition, seconds=300):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)
    return result


def needs_namespaces(*kinds):
    """Skip a test on a machine that cannot give it these namespaces."""
    command = ["unshare", *(f"--{kind}" for kind in kinds), "--fork", "true"]
    allowed = (
        shutil.which("unshare") and not subprocess.run(command, capture_output=True).returncode
    )
    reason = f"needs root on Linux, for private namespaces ({', '.join(kinds)})"
    return pytest.mark.skipif(not allowed, reason=reason)


@dataclass
class Outcome:
    status: int
    output: str
    jobs: set[str]  # those that ran, named after their logs, such as "scale_evolve/monks/I"

    @property
    def evolved(self):
        return {job.partition("/")[2] for job in self.jobs if job.startswith("scale_evolve/")}


@dataclass
class Folder:
    """A working folder, with the installation and the config that are run in it."""

    path: Path
    config: dict
    installation: Path = CHECKOUT
    python: Path = Path(sys.executable)
    environment: dict = field(default_factory=dict)
    prefix: list = field(default_factory=list)
    snakefile: Path | None = None  # of a workflow that imports the installation's

    def configure(self, **changes):
        self.config = merged(self.config, changes)

    @contextmanager
    def start(self, *arguments, cores=1):
        """Start a run in a process group of its own; ``process.transcript`` is what it prints."""
        self.path.mkdir(exist_ok=True)
        # Not under the folder, whose disk a test may fill.
        config, transcript = (self.path.with_suffix(suffix) for suffix in (".yaml", ".txt"))
        config.write_text(yaml.safe_dump({"data_sources": [], **self.config}))
        command = [*self.prefix, self.python, "-m", "snakemake", *arguments, f"--cores={cores}"]
        command += ["--snakefile", self.snakefile or self.installation / "Snakefile"]
        command += ["--directory", self.path, "--configfile", config]
        library = {"PYTHONPATH": str(self.installation / "src"), "no_proxy": "127.0.0.1"}
        library["PYTHONDONTWRITEBYTECODE"] = ""  # or every job would compile the library again
        with transcript.open("w") as output:
            process = subprocess.Popen(
                command,
                cwd=self.path,
                env=os.environ | library | self.environment,
                stdout=output,
                stderr=output,
                start_new_session=True,
                # A test runner in the background ignores Ctrl-C, and its children would too.
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            )
        process.transcript = transcript
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()

    def run(self, *arguments, cores=1, succeeds=True):
        before = self._logs()
        with self.start(*arguments, cores=cores) as process:
            status = process.wait(timeout=900)
        output = process.transcript.read_text()
        assert (status == 0) == succeeds, output
        return Outcome(status, output, {job for job, _ in self._logs() - before})

    def dry_run(self, *arguments):
        """Return what a dry run prints. It must leave every file as it was."""
        before = self._files()
        output = self.run("--dry-run", *arguments).output
        assert self._files() == before
        return output

    def planned(self, *arguments):
        """Return the rules that a run would start."""
        lines = self.dry_run(*arguments).splitlines()
        starts = ("rule ", "localrule ", "checkpoint ", "localcheckpoint ")
        return {line.split()[1].rstrip(":") for line in lines if line.startswith(starts)}

    def wait_for(self, name, process):
        """Wait until the running ``process`` has made a file."""
        wait_until(lambda: (self.path / name).exists() or process.poll() is not None)
        assert process.poll() is None, process.transcript.read_text()

    def read(self, name):
        return (self.path / name).read_bytes()

    def results(self):
        """Return every result but the provenance, which holds times."""
        files = [path for path in (self.path / "results").rglob("*") if path.is_file()]
        names = {str(path.relative_to(self.path)) for path in files} - {"results/provenance.json"}
        return {name: self.read(name) for name in names}

    def differences(self, other):
        ours, theirs = self.results(), other.results()
        return sorted(name for name in ours | theirs if ours.get(name) != theirs.get(name))

    def _files(self):
        """Return each file's time of change, but for what Snakemake notes on any start."""
        notes = [self.path / ".snakemake" / name for name in ("log", "iocache")]
        files = [path for path in self.path.rglob("*") if not path.is_dir()]
        return {path: path.lstat().st_ctime_ns for path in files if path.parent not in notes}

    def _logs(self):
        logs = self.path / "logs"
        return {
            (str(log.relative_to(logs).with_suffix("")), log.stat().st_mtime_ns)
            for log in logs.rglob("*.log")
            if log.stat().st_size  # a job that comes from the cache leaves an empty log
        }
