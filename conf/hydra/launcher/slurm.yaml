# One array task a job. Add your site's keys on the command line, as in hydra.launcher.partition=short.
defaults:
  - submitit_slurm

cpus_per_task: 1
mem_gb: 4
timeout_min: 240
array_parallelism: 100
