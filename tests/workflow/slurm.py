"""A real one-node SLURM in namespaces of its own, which leaves the machine as it was."""

import platform
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

from tests.workflow.harness import wait_until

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
JobAcctGatherType=jobacct_gather/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_Core
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0
ReturnToService=2
MinJobAge=600
NodeName={host} NodeAddr=127.0.0.1 CPUs=4 RealMemory=16000 State=UNKNOWN
PartitionName=main Nodes=ALL Default=YES MaxTime=INFINITE State=UP
"""

# SLURM cannot resolve any address while 127.0.0.1 is the only one. Its configuration has to lie
# in the default place, because the executor plugin hides SLURM_CONF from a job's srun.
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
slurmd -D &
wait
"""


def missing_programs():
    return [program for program in PROGRAMS if not shutil.which(program)]


@contextmanager
def private_slurm(folder):
    """Start the cluster, and yield the prefix that runs a command on its login node."""
    (folder / "slurm.conf").write_text(SLURM_CONF.format(host=platform.node().split(".")[0]))
    (folder / "cgroup.conf").write_text("CgroupPlugin=cgroup/v1\n")
    # The daemons and their jobs die with the first process of their PID namespace.
    unshare = ["unshare", "--net", "--mount", "--pid", "--mount-proc", "--kill-child"]
    with (folder / "daemons.log").open("w") as log:
        daemons = subprocess.Popen(
            [*unshare, "sh", "-c", START], cwd=folder, stdout=log, stderr=log
        )
    try:
        children = Path(f"/proc/{daemons.pid}/task/{daemons.pid}/children")
        first = wait_until(lambda: children.read_text().strip())
        login = ["nsenter", f"--target={first}", "--net", "--mount", "--pid"]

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
