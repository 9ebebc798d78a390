# Copy to .github/workflows/. It needs a runner with a GPU and with kerf installed, and plugins in
# benchmarks/, such as `kerf new benchmarks` makes. Set runs-on and DEVICE.
name: kerf nightly

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:
    inputs:
      accept:
        description: To accept the last night's regressions and removed cases first, say why
      start:
        description: If the cache is gone, the path of a kerf.db on the runner to go on from, or "afresh"

permissions:
  contents: read

# Two at once would each save a database that lacks the other's run.
concurrency: kerf-nightly

env:
  DEVICE: nvidia
  NIGHT: night-${{ github.run_id }}-${{ github.run_attempt }}

jobs:
  nightly:
    runs-on: [self-hosted, linux]
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # kerf orders history by commit

      - name: Restore the database and its builds
        uses: actions/cache/restore@v4
        with:
          path: |
            kerf.db
            kerf.db.builds
          key: kerf-db-${{ env.NIGHT }}
          restore-keys: kerf-db-

      # A failed download fails no step, and a new database would take the history's place.
      - name: Require the history
        env:
          START: ${{ inputs.start }}
        run: |
          if [ "${START:-afresh}" != afresh ]; then
            kerf merge "$START"
          elif [ ! -f kerf.db ] && [ -z "$START" ] && [ "$GITHUB_RUN_NUMBER" != 1 ]; then
            echo "No history was restored. Run the job again; if its cache is gone, set 'start'."
            exit 2
          fi

      - name: Accept
        env:
          ACCEPT: ${{ inputs.accept }}
        run: test -z "$ACCEPT" || kerf accept --reason "$ACCEPT"

      - name: Build
        run: |
          cmake -S benchmarks -B build
          cmake --build build --parallel

      - name: Measure and judge
        run: kerf run build --require-device "$DEVICE" --label "$NIGHT" --compare

      - name: Summarise
        if: ${{ !cancelled() }}
        run: |
          kerf report --run "$NIGHT" --out kerf.html
          kerf compare --run "$NIGHT" --format markdown >> "$GITHUB_STEP_SUMMARY"

      # This also undoes a write that a cancelled job left half done.
      - name: Prune
        if: always()
        run: kerf prune --yes

      # A red night is saved too, or its regression would not stand.
      - name: Save the database and its builds
        if: always() && hashFiles('kerf.db') != ''
        uses: actions/cache/save@v4
        with:
          path: |
            kerf.db
            kerf.db.builds
          key: kerf-db-${{ env.NIGHT }}

      # GitHub drops a cache that is unused for a week, so this is the backup.
      - name: Publish
        if: always()
        uses: actions/upload-artifact@v4
        with:
          name: kerf-${{ env.NIGHT }}
          retention-days: 30
          include-hidden-files: true
          path: |
            kerf.html
            kerf.db
            kerf.db.builds
