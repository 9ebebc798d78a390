#!/usr/bin/env bash
#SBATCH --job-name=kerf-gate
#SBATCH --time=30:00
# Adds the night's shards to kerf.db and judges them. It needs no GPU. A shard that is missing,
# damaged or unfinished makes it exit with 3.
set -euo pipefail
night=$1
shift

# Each file holds a copy of the history and its builds, so it goes once it is merged.
take() {
  kerf merge "$@" || return
  rm -rf "$@" "${@/%/.builds}"
}

# One damaged file fails a whole merge. File by file, only its own shard goes missing.
shopt -s nullglob
files=("nights/$night"/shard-*.db)
if [ "${#files[@]}" -gt 0 ] && ! take "${files[@]}"; then
  for file in "${files[@]}"; do take "$file" || true; done
fi
kerf compare --run "$night" "$@" || status=$?
kerf report --run "$night" "$@" --out "nights/$night/report.html"
kerf prune --yes
echo "${status:-0}" >"nights/$night/status"
exit "${status:-0}"
