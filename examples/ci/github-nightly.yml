# Copy to .github/workflows/. It needs a runner with a GPU and with kerf installed, and plugins in
# benchmarks/, such as `kerf new benchmarks` makes. Set runs-on and DEVICE. The repository's variables
# KERF_PAGE and KERF_ISSUE, set to true, switch on the last two jobs.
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
          kerf compare --run "$NIGHT" --format markdown > kerf.md || test -s kerf.md
          cat kerf.md >> "$GITHUB_STEP_SUMMARY"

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

      - name: Hand the report to the other jobs
        if: always()
        uses: actions/upload-artifact@v4
        with:
          name: kerf-report
          overwrite: true
          retention-days: 1
          path: |
            kerf.html
            kerf.md

  # The page shows your kernels' diffs, and GitHub Pages is public even for most private
  # repositories. In the settings of Pages, choose GitHub Actions as the source.
  page:
    needs: nightly
    if: ${{ !cancelled() && vars.KERF_PAGE == 'true' }}
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: kerf-report
      - run: mkdir site && mv kerf.html site/index.html
      - uses: actions/upload-pages-artifact@v3
        with:
          path: site
      - id: deploy
        uses: actions/deploy-pages@v4

  # One issue stands for all red nights in a row, and a green night closes it.
  issue:
    needs: nightly
    if: ${{ !cancelled() && vars.KERF_ISSUE == 'true' }}
    runs-on: ubuntu-latest
    permissions:
      issues: write
    steps:
      - uses: actions/download-artifact@v4
        continue-on-error: true # a night that broke early has no report
        with:
          name: kerf-report
      - env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
          RESULT: ${{ needs.nightly.result }}
          LOG: ${{ github.server_url }}/${{ github.repository }}/actions/runs/${{ github.run_id }}
        run: |
          gh label create kerf-nightly --force
          open=$(gh issue list --label kerf-nightly --json number --jq '.[0].number // empty')
          printf '\n[The log of this night](%s)\n' "$LOG" >> kerf.md
          if [ "$RESULT" = success ]; then
            test -z "$open" || gh issue close "$open" --comment "The night is green: $LOG"
          elif [ -n "$open" ]; then
            gh issue edit "$open" --body-file kerf.md
          else
            gh issue create --label kerf-nightly --title "The kerf night is red" --body-file kerf.md
          fi
