# snakemake --profile profiles/slurm. Needs the `slurm` extra; see docs/clusters.md.
executor: slurm
jobs: 100  # queued or running at once
local-cores: 2  # for the tiny rules, which stay on the login node
retries: 2  # each doubles the job's memory and time limit
latency-wait: 60  # seconds for a node's output to show on a shared file system
slurm-logdir: logs/slurm
slurm-jobname-prefix: cityshift
# squeue works without accounting too. The plugin turns to sacct where Slurm forgets jobs quickly.
slurm-status-command: squeue
# Unlike `sbatch --wrap`, a script keeps quotes and dollar signs in paths and --config intact.
slurm-pass-command-as-script: true

# If your site needs them:
# default-resources:
#   slurm_account: my_account
#   slurm_partition: short
