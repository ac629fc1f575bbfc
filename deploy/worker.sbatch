#!/bin/sh
# Usage: sbatch [--array 1-N] deploy/worker.sbatch MODEL --nats tls://HOST:4222 --credentials FILE --tls-ca FILE
#SBATCH --job-name=cogfront-worker
#SBATCH --ntasks=1
#SBATCH --cpus-per-task=8
#SBATCH --mem-per-cpu=1G
#SBATCH --time=12:00:00
#SBATCH --requeue
#SBATCH --signal=B:TERM@300

# Slurm sends that signal up to a minute early, to this process alone: exec makes it the worker, which drains.
exec cogfront worker --slots "${SLURM_CPUS_PER_TASK:-1}" --drain 240 "$@"
