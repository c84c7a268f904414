# snakemake --profile profiles/cluster. Needs the `cluster` extra; see docs/clusters.md.
# The three commands are Slurm's, as a working example: replace them with your scheduler's.
executor: cluster-generic
jobs: 100  # queued or running at once
local-cores: 2  # for the tiny rules, which stay on the login node
retries: 2  # each doubles the job's memory and time limit
latency-wait: 60  # seconds for a node's output to show on a shared file system

# Is given the job's script, and prints the job's id.
cluster-generic-submit-cmd: >-
  mkdir -p logs/cluster &&
  sbatch --parsable --job-name {rule} --cpus-per-task {threads}
  --mem {resources.mem_mb} --time {resources.runtime} --output logs/cluster/%j.log
# Is given the id, and prints success, failed or running. Without it, Snakemake would wait for
# ever for a job that the scheduler has killed. A job that Slurm has forgotten has failed; after
# any other error of squeue it may well be running, and must not be submitted twice.
# Snakemake refuses a command of over 255 characters, so put a longer one in a script.
cluster-generic-status-cmd: >-
  sh -c 'case $(squeue -h -t all -o %T -j "$1" 2>&1 && echo .) in
  COMPLETED*) echo success;;
  *FAIL*|CANCEL*|DEADLINE*|OUT_OF*|PREEMPT*|TIMEOUT*|.|*"Invalid job"*) echo failed;;
  *) echo running;; esac' status
cluster-generic-cancel-cmd: scancel
