#!/usr/bin/env bash
# Tests the links between the hosts of an allocation: sbatch --nodes=16 check-links.sbatch
# The job fails with status 1 if a link is bad.
#SBATCH --job-name=commprobe
#SBATCH --nodes=4
#SBATCH --ntasks-per-node=1
#SBATCH --exclusive
#SBATCH --time=00:10:00
set -euo pipefail

# Load your site's MPI, and commprobe unless it is already on PATH:
# module load openmpi commprobe

srun --mpi=pmix --cpu-bind=cores --kill-on-bad-exit commprobe links \
  --output "links-$SLURM_JOB_ID.json" --output "links-$SLURM_JOB_ID.html"
