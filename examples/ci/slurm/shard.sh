#!/usr/bin/env bash
#SBATCH --job-name=kerf-shard
#SBATCH --time=1:00:00
# One task of the array. It has a database of its own, as locks are unreliable on shared file systems.
set -euo pipefail
night=$1 shards=$2 shard=$SLURM_ARRAY_TASK_ID
shift 2

exec kerf run "$@" --shard "$shard/$shards" --run-key "$night" --label "$night" \
  --db "nights/$night/shard-$shard.db"
