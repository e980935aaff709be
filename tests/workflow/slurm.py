"""A real one-node SLURM in namespaces of its own, which leaves the machine as it was."""

import platform
import shutil
import subprocess
from collections import namedtuple
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.workflow.harness import needs_namespaces, wait_until

Job = namedtuple("Job", "number name state memory time_limit")

PROGRAMS = ["slurmctld", "slurmd", "sbatch", "munged", "mungekey", "ip", "nsenter"]

SLURM_CONF = """\
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmUser=root
AuthType=auth/munge
StateSaveLocation=/run/state
SlurmdSpoolDir=/run/spool
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
# Each second, compare the memory of all of a job's processes with what the job asked for.
JobAcctGatherType=jobacct_gather/linux
JobAcctGatherFrequency=task=1
JobAcctGatherParams=OverMemoryKill
HealthCheckProgram=/bin/true
HealthCheckInterval=1
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0
ReturnToService=2
MinJobAge={min_job_age}
NodeName={host} NodeAddr=127.0.0.1 CPUs=4 RealMemory=16000 State=UNKNOWN
PartitionName=main Nodes=ALL Default=YES MaxTime=INFINITE State=UP
"""

# SLURM cannot resolve any address while 127.0.0.1 is the only one. Its configuration has to lie
# in the default place, because the executor plugin hides SLURM_CONF from a job's srun.
# Without cgroups, SLURM 22.05 notices that a job's steps together are over its limit, but its
# signal does not end them. So the last loop cancels such a job.
START = """\
set -e
ip link set lo up
ip address add 127.0.0.2/8 dev lo
mount --bind . /etc/slurm
mount -t tmpfs -o mode=755 tmpfs /run
mkdir /run/munge /run/state /run/spool
mungekey --create --keyfile=/run/munge/key
munged --force --key-file=/run/munge/key --log-file=/run/munge/log --seed-file=/run/munge/seed
slurmctld -D &
slurmd -D 2>&1 | while read -r line; do
    printf '%s\\n' "$line"
    case $line in *" Job "*" exceeded memory limit"*)
        job=${line#* Job }
        scancel --quiet "${job%% *}"
    esac
done
"""


def missing_programs():
    return [program for program in PROGRAMS if not shutil.which(program)]


def needs_slurm(test):
    missing = missing_programs()
    test = pytest.mark.skipif(bool(missing), reason=f"needs the programs {missing}")(test)
    return needs_namespaces("net", "mount", "pid")(test)


def on_slurm(folder):
    """Return the arguments that send a folder's jobs to the cluster."""
    profile = folder.installation / "profiles/slurm"
    return [f"--profile={profile}", "--slurm-init-seconds-before-status-checks=1"]


def child_of(process):
    children = Path(f"/proc/{process.pid}/task/{process.pid}/children")
    return int(wait_until(children.read_text))


@contextmanager
def private_slurm(folder, min_job_age=600):
    """Start the cluster, and yield the prefix that runs a command on its login node."""
    folder.mkdir(exist_ok=True)
    host = platform.node().split(".")[0]
    (folder / "slurm.conf").write_text(SLURM_CONF.format(host=host, min_job_age=min_job_age))
    (folder / "cgroup.conf").write_text("CgroupPlugin=cgroup/v1\n")
    # The daemons and their jobs die with the first process of their PID namespace.
    unshare = ["unshare", "--net", "--mount", "--pid", "--mount-proc", "--kill-child"]
    with (folder / "daemons.log").open("w") as log:
        daemons = subprocess.Popen(
            [*unshare, "sh", "-c", START], cwd=folder, stdout=log, stderr=log
        )
    try:
        login = ["nsenter", f"--target={child_of(daemons)}", "--net", "--mount", "--pid"]

        def is_idle():
            assert daemons.poll() is None, (folder / "daemons.log").read_text()
            # Until then, /etc/slurm may still be the machine's own.
            started = "slurmd version" in (folder / "daemons.log").read_text()
            return started and ask(login, "sinfo", "--noheader", "--format=%t") == ["idle"]

        wait_until(is_idle)
        yield login
    finally:
        daemons.kill()
        daemons.wait()


def ask(login, *command):
    """Run a SLURM client, and return the lines of its answer."""
    return subprocess.run([*login, *command], capture_output=True, text=True).stdout.splitlines()


def history(login):
    """Return all jobs so far, the oldest first, with names such as scale_evolve/monks_II."""
    jobs = []
    for line in ask(login, "squeue", "--noheader", "--states=all", "--format=%i %k %T %m %l"):
        number, comment, state, memory, time_limit = line.split()
        name = comment.removeprefix("rule_").replace("_wildcards_", "/")
        jobs.append(Job(int(number), name, state, memory, time_limit))
    return sorted(jobs)
