#!/usr/bin/env bash
#SBATCH --job-name=kerf-gate
#SBATCH --time=30:00
# Adds the night's shards to kerf.db and judges them. It needs no GPU. A shard that is missing or
# unfinished makes it exit with 3.
set -euo pipefail
night=$1

kerf merge "nights/$night"/shard-*.db
kerf compare --run "$night" || status=$?
kerf report --run "$night" --out "nights/$night/report.html"
kerf prune --yes
exit "${status:-0}"
