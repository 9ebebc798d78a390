#!/usr/bin/env bash
# Submits a night: an array of shards, and a job that then merges and judges them. It waits for that
# job, and exits with its status. The working folder must be one that all nodes share.
#
# Usage: submit.sh SHARDS [what `kerf run` takes]
#   SHARD_OPTIONS   sbatch's options for each shard (default: --gpus=1 --exclusive)
set -euo pipefail
here=$(dirname "$0")
shards=${1:?give the number of shards, and then the arguments of kerf run}
shift
read -ra shard_options <<<"${SHARD_OPTIONS---gpus=1 --exclusive}"

# The run's key and label, and the name of its folder.
night=$(date -u +%Y%m%dT%H%M%SZ)-$$
mkdir -p "nights/$night"

array=$(sbatch --parsable --array="1-$shards" --output="nights/$night/shard-%a.log" \
  "${shard_options[@]}" "$here/shard.sh" "$night" "$shards" "$@")

# afterany: a shard that fails must not keep the others from being judged.
sbatch --wait --dependency="afterany:${array%%;*}" --output="nights/$night/gate.log" \
  "$here/gate.sh" "$night" || status=$?
cat "nights/$night/gate.log"
exit "${status:-0}"
