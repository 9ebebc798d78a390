# Include this in .gitlab-ci.yml, and add a nightly pipeline schedule. It needs a runner with a GPU
# and with kerf installed, and plugins in benchmarks/, such as `kerf new benchmarks` makes. Set tags
# and DEVICE. The variables KERF_PAGE and KERF_ISSUE_TOKEN switch on the jobs pages and kerf-issue.

kerf-nightly:
  # A cache stays on its runner. So these must name one runner, or several with a distributed cache.
  tags: [gpu]
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule" || $CI_PIPELINE_SOURCE == "web"
  # Two at once would each save a database that lacks the other's run.
  resource_group: kerf-nightly
  variables:
    DEVICE: nvidia
    GIT_DEPTH: "0" # kerf orders history by commit
  cache:
    key: kerf-db
    paths: [kerf.db, kerf.db.builds]
    when: on_success # or a job that restored nothing would save an empty cache over the history
  script:
    # A missing cache fails no job, and a new database would take the history's place. So run the
    # first pipeline with START set to "afresh", or to the path of a kerf.db on the runner.
    - |
      if [ "${START:-afresh}" != afresh ]; then
        kerf merge "$START"
      elif [ ! -f kerf.db ] && [ -z "$START" ]; then
        echo "No history was restored. On the first night, or if the cache is gone, set START."
        exit 2
      fi
    # To accept the last night's regressions and removed cases, run a pipeline with ACCEPT set to why.
    - test -z "$ACCEPT" || kerf accept --reason "$ACCEPT"
    - cmake -S benchmarks -B build
    - cmake --build build --parallel
    # A red night is saved too, or its regression would not stand. So it fails the next job.
    - status=0
    - kerf run build --require-device "$DEVICE" --label "night-$CI_JOB_ID" --compare || status=$?
    - echo "$status" > kerf.status
    - test -f kerf.db
  after_script:
    - test -f kerf.db || exit 0
    - kerf prune --yes
    - kerf report --run "night-$CI_JOB_ID" --out kerf.html
    - kerf compare --run "night-$CI_JOB_ID" --format junit > kerf.xml || test -s kerf.xml
    - kerf compare --run "night-$CI_JOB_ID" --format markdown > kerf.md || test -s kerf.md
  artifacts:
    when: always
    expire_in: 30 days
    # A cache may be lost, so this is the backup.
    paths: [kerf.html, kerf.md, kerf.status, kerf.db, kerf.db.builds]
    reports:
      junit: kerf.xml

kerf-verdict:
  tags: [gpu]
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule" || $CI_PIPELINE_SOURCE == "web"
  needs: [kerf-nightly]
  script:
    - echo "The verdicts are in the log of kerf-nightly and in the test tab."
    - exit "$(cat kerf.status)"

# The page shows your kernels' diffs, so see who may read the project's Pages.
pages:
  tags: [gpu]
  rules:
    - if: $KERF_PAGE == "true" && ($CI_PIPELINE_SOURCE == "schedule" || $CI_PIPELINE_SOURCE == "web")
  needs: [kerf-nightly]
  script:
    - mkdir -p public
    - cp kerf.html public/index.html
  artifacts:
    paths: [public]

# One issue stands for all red nights in a row, and a green night closes it. It needs curl and jq,
# and a project access token with the scope api.
kerf-issue:
  tags: [gpu]
  rules:
    - if: $KERF_ISSUE_TOKEN && ($CI_PIPELINE_SOURCE == "schedule" || $CI_PIPELINE_SOURCE == "web")
      when: always
  needs: [kerf-nightly]
  script:
    - |
      issues=$CI_API_V4_URL/projects/$CI_PROJECT_ID/issues
      api() { printf 'PRIVATE-TOKEN: %s' "$KERF_ISSUE_TOKEN" | curl -fsS --header @- "$@"; }
      api --output open.json "$issues?labels=kerf-nightly&state=opened"
      open=$(jq -r '.[0].iid // empty' open.json)
      printf '\n[The log of this night](%s)\n' "$CI_PIPELINE_URL" >> kerf.md
      if grep -qsx 0 kerf.status; then
        test -z "$open" || api -X PUT "$issues/$open" -d state_event=close
      elif [ -n "$open" ]; then
        api -X PUT "$issues/$open" --data-urlencode description@kerf.md
      else
        api "$issues" -d labels=kerf-nightly -d title=The+kerf+night+is+red \
          --data-urlencode description@kerf.md
      fi

kerf-merge-request:
  tags: [gpu]
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  interruptible: true
  variables:
    DEVICE: nvidia
    GIT_DEPTH: "0"
    GIT_SUBMODULE_STRATEGY: recursive
  script:
    - cmake -S benchmarks -B build
    - cmake --build build --parallel
    # A merged-results pipeline builds on the target's tip, and only there is that variable set.
    - base=${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}
    - git worktree add --force --detach base "$base"
    - git -C base submodule update --init --recursive
    - test -d base/benchmarks || { echo "The base has no benchmarks to compare with."; exit 0; }
    - cmake -S base/benchmarks -B base/build
    - cmake --build base/build --parallel
    - kerf ab base/build build --require-device "$DEVICE" --format junit > kerf.xml
  artifacts:
    when: always
    reports:
      junit: kerf.xml
