#!/bin/sh
# Runs one study as a Slurm array, a shard to a task. From the checkout, after `make build`:
#
#   sbatch --array=1-8 cluster/study.sbatch cifar100-94 --seeds 1,2,3
#
# The arguments are those of `l2d run`. For GPUs, add --gres=gpu:1 before the script's name.
#
#SBATCH --job-name=l2d
#SBATCH --array=1-4
#SBATCH --cpus-per-task=4
#SBATCH --mem=3G
#SBATCH --time=4:00:00
#SBATCH --requeue
set -eu

count=$SLURM_ARRAY_TASK_COUNT
if [ $((SLURM_ARRAY_TASK_MAX - SLURM_ARRAY_TASK_MIN + 1)) -ne "$count" ]; then
  echo "study.sbatch: --array must be one unbroken range, such as 1-8" >&2
  exit 2
fi

# Not every cluster confines a task to its cores.
export GOMAXPROCS="$SLURM_CPUS_PER_TASK"
exec "${L2D:-bin/l2d}" run "$@" --shard "$((SLURM_ARRAY_TASK_ID - SLURM_ARRAY_TASK_MIN + 1))/$count"
