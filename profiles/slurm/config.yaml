# snakemake --profile profiles/slurm; docs/running.md has the details.

executor: slurm
jobs: 100
# For the small rules, which run on the submitting host.
local-cores: 2
# The advice can use a core for each split, but a small job waits less in the queue.
set-threads:
  advise_run: 2
  advise_run_unlabelled: 2
# Each retry asks for twice the memory and time.
retries: 2
# One failed job does not hold up those that do not depend on it.
keep-going: true
# A shared file system can take a while to show a file that another host wrote.
latency-wait: 60

# With sacct, the plugin waits for ever on a cancelled job, and on a cluster without accounting.
# With squeue, the workflow also sees the end of a job that the cluster has forgotten (MinJobAge).
slurm-status-command: squeue
# Jobs take minutes, so the default of 40 seconds between checks would be felt.
slurm-init-seconds-before-status-checks: 10
