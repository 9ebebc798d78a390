#!/usr/bin/env bash
#SBATCH --job-name=kerf-gate
#SBATCH --time=30:00
# Adds the night's shards to kerf.db and judges them. It needs no GPU. A shard that is missing,
# damaged or unfinished makes it exit with 3.
set -euo pipefail
night=$1

# One damaged file fails a whole merge. File by file, only its own shard goes missing.
files=("nights/$night"/shard-*.db)
if ! kerf merge "${files[@]}"; then
  for file in "${files[@]}"; do kerf merge "$file" || true; done
fi
kerf compare --run "$night" || status=$?
kerf report --run "$night" --out "nights/$night/report.html"
kerf prune --yes
exit "${status:-0}"
