#!/usr/bin/env bash
# Submits a night: an array of shards, and a job that then merges and judges them. It waits for that
# job, and exits with its verdict, or with 2 if it gave none. The working folder must be one that all
# nodes share.
#
# Usage: submit.sh SHARDS [what `kerf run` takes]
#   SHARD_OPTIONS   sbatch's options for each shard (default: --gpus=1 --exclusive)
set -euo pipefail
here=$(dirname "$0")
shards=${1:?give the number of shards, and then the arguments of kerf run}
shift
read -ra shard_options <<<"${SHARD_OPTIONS---gpus=1 --exclusive}"

# The final job gives the verdicts, so it needs the options that decide them.
verdict_options=() previous=
for word in "$@"; do
  for option in --threshold --enqueue-threshold --policy --main-branch; do
    [[ $previous != "$option" && ${word%%=*} != "$option" ]] || verdict_options+=("$word")
  done
  previous=$word
done

# The run's key and label, and the name of its folder.
night=$(date -u +%Y%m%dT%H%M%SZ)-$$
mkdir -p "nights/$night"

array=$(sbatch --parsable --array="1-$shards" --output="nights/$night/shard-%a.log" \
  "${shard_options[@]}" "$here/shard.sh" "$night" "$shards" "$@")

# afterany: a shard that fails must not keep the others from being judged.
sbatch --wait --dependency="afterany:${array%%;*}" --output="nights/$night/gate.log" \
  "$here/gate.sh" "$night" "${verdict_options[@]}" || true
cat "nights/$night/gate.log" || true

# sbatch exits with 1 for a job that was killed, which would read as a regression.
if [ ! -s "nights/$night/status" ]; then
  echo "The final job ended before its verdict; see nights/$night." >&2
  exit 2
fi
exit "$(cat "nights/$night/status")"
