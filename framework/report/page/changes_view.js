// The first view: the verdicts on the run, the worst first, and the latest steps of all series.

const stepsListed = 8;

function notices() {
  return [
    report.faults.map(({ subject, status, message }) =>
      box("notice", span("bad", `✖ ${subject}: ${status}`), small(message)),
    ),
    report.also_changed.length > 0 &&
      box(
        "notice",
        report.also_changed.map(({ device, text }) =>
          html("p", `Also changed: ${text}`, small(`for every case on ${device}`)),
        ),
      ),
  ];
}

function latestSteps() {
  const steps = [...subjects.values()].flatMap((subject) =>
    (subject.series?.changes ?? []).map((change) => ({ ...change, subject })),
  );
  steps.sort(
    (left, right) =>
      runs.get(right.run).position - runs.get(left.run).position || right.ratio - left.ratio,
  );
  if (steps.length === 0) return [];
  return [
    html("h2", "Latest steps in the history"),
    plainTable(
      [
        nameColumn(
          (step) => step.subject,
          ({ also }) => also && `also changed: ${also}`,
        ),
        { title: "Step", classes: "number", cell: ({ ratio }) => stepLabel(ratio) },
        {
          title: "Since",
          classes: "number",
          cell: ({ run }) => [`run ${run}`, small(runs.get(run).started_at.slice(0, 10))],
        },
        { title: "History", classes: "wide", cell: ({ subject }) => sparkline(subject.series) },
      ],
      steps.slice(0, stepsListed),
    ),
    steps.length > stepsListed &&
      html("p", link(linkTo("cases", { sort: "-since" }), "All cases, by their last step")),
  ];
}

function changesView(params) {
  const all = report.comparisons.filter((each) => each.stands_out);
  const changed = all.filter((each) => verdictStyles[verdictWord(each)].isNotable);
  const isUnchanged =
    changed.length === 0 && report.faults.length === 0 && all.some(({ ratio }) => ratio);
  const showsAll = changed.length === 0 || params.show === "all";
  const hasTwoDrivers = ({ subject }) =>
    new Set(subject.comparisons.map((each) => each.driver_version)).size > 1;
  const noteOf = (each) =>
    present([hasTwoDrivers(each) && `driver ${each.driver_version}`, each.note]).join("; ");
  return [
    html("h1", isUnchanged ? `No change found: ${report.tally}` : report.tally),
    report.heading
      .trim()
      .split("\n")
      .map((line) => remark(line)),
    notices(),
    all.length > 0 &&
      searchableTable({
        rows: showsAll ? all : changed,
        textOf: (each) =>
          [each.case, each.device, verdictWord(each), each.metric, noteOf(each)].join(" "),
        controls: changed.length > 0 && [
          chip("Changed", { show: "" }, !showsAll),
          chip("All", { show: "all" }, showsAll),
        ],
        columns: [
          nameColumn((each) => each.subject, noteOf),
          ...verdictColumns,
          { title: "History", classes: "wide", cell: ({ subject }) => sparkline(subject.series) },
        ],
      }),
    report.unseen && remark(report.unseen),
    latestSteps(),
  ];
}
