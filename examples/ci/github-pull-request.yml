# Copy to .github/workflows/. It needs what github-nightly.yml needs, but no history.
name: kerf pull request

on: pull_request

permissions:
  contents: read

concurrency:
  group: kerf-${{ github.ref }}
  cancel-in-progress: true

env:
  DEVICE: nvidia

jobs:
  ab:
    # A fork's code must not run on your own machine.
    if: github.event.pull_request.head.repo.full_name == github.repository
    runs-on: [self-hosted, linux]
    steps:
      # HEAD is the pull request merged into its target, and HEAD^ is that target.
      - uses: actions/checkout@v4
        with:
          fetch-depth: 2
          submodules: recursive

      - name: Build the change
        run: |
          cmake -S benchmarks -B build
          cmake --build build --parallel

      - name: Build its base, and measure both in turns
        shell: bash
        run: |
          git worktree add --force --detach base HEAD^
          git -C base submodule update --init --recursive
          if [ ! -d base/benchmarks ]; then
            echo "The base has no benchmarks to compare with." | tee -a "$GITHUB_STEP_SUMMARY"
            exit 0
          fi
          cmake -S base/benchmarks -B base/build
          cmake --build base/build --parallel
          kerf ab base/build build --require-device "$DEVICE" --format markdown |
            tee -a "$GITHUB_STEP_SUMMARY"
