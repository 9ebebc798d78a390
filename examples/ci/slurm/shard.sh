#!/usr/bin/env bash
#SBATCH --job-name=kerf-shard
#SBATCH --time=1:00:00
# One task of the array. It has a database of its own, as locks are unreliable on shared file systems.
set -euo pipefail
night=$1 shards=$2 shard=$SLURM_ARRAY_TASK_ID
shift 2

# With --exclusive a job gets every card of its node, however few it asked for.
if [ -n "${SLURM_GPUS:-}" ]; then
  for cards in CUDA_VISIBLE_DEVICES ROCR_VISIBLE_DEVICES GPU_DEVICE_ORDINAL ZE_AFFINITY_MASK; do
    [ -z "${!cards:-}" ] || export "$cards=$(cut -d, -f "1-${SLURM_GPUS##*:}" <<<"${!cards}")"
  done
fi

# It starts as a copy of the history and its builds, which tonight is measured against.
database=nights/$night/shard-$shard.db
rm -rf "$database" "$database-journal" "$database.builds"
[ ! -f kerf.db ] || cp kerf.db "$database"
[ ! -d kerf.db.builds ] || cp -R kerf.db.builds "$database.builds"

exec kerf run "$@" --shard "$shard/$shards" --run-key "$night" --label "$night" \
  --db "$database" --builds "$database.builds"
