// One case on one device: its verdicts, its history, and its launches.

function describeEvent(event) {
  if (event.kind === "accepted") return [html("b", {}, "✓ accepted"), `: ${event.reason ?? ""}`];
  if (event.kind === "driver")
    return [html("b", {}, "◆ driver"), ` ${event.from ?? "none"} → ${event.to ?? "none"}`];
  const { ratio, commit_before: before, commit_after: after, also } = event;
  return [
    stepLabel(ratio),
    " step",
    before &&
      after &&
      (before === after ? ", on the same commit" : `, commits ${before}..${after}`),
    also && `; also changed: ${also}`,
  ];
}

function historySection({ series, comparisons }, params) {
  if (!series)
    return html(
      "p",
      { class: "faint" },
      "It has no history yet: that takes a complete run on the main branch.",
    );
  const judged = comparisons
    .filter((each) => each.metric === "time" && each.new !== undefined)
    .map((each) => ({ run: sampledResults.get(each.result).run, time: each.new }));
  const spans = [30, 90].filter((span) => span < series.run_steps.length);
  const span = spans.find((each) => `${each}` === params.last);
  const { drift } = series;
  return [
    spans.length > 0 &&
      html(
        "div",
        { class: "controls" },
        spans.map((each) => chip(`${each} runs`, { last: each }, each === span)),
        chip("All", { last: "" }, !span),
      ),
    historyChart(series, judged, span ?? Infinity),
    html(
      "ul",
      { class: "events" },
      drift &&
        html(
          "li",
          {},
          stepLabel(drift.ratio),
          ` drift from run ${drift.first_run} to run ${drift.last_run}`,
        ),
      eventsOf(series)
        .reverse()
        .map((event) =>
          html(
            "li",
            {},
            describeEvent(event),
            html("small", {}, `at ${runs.get(event.run).title}`),
          ),
        ),
    ),
  ];
}

function verdictCard(each, hasTwoDrivers) {
  const values = present([formatValue(each.base, each.unit), formatValue(each.new, each.unit)]);
  const shared = report.also_changed.find(
    ({ device }) => device === deviceTitle(each.device, each.driver_version),
  );
  return html(
    "div",
    { class: "card" },
    html("small", {}, deviceTitle(each.metric, hasTwoDrivers && each.driver_version)),
    html(
      "div",
      { class: "figure" },
      each.ratio !== undefined && `${formatChange(each.ratio)} `,
      verdictLabel(each),
    ),
    values.join(" → "),
    each.ratio_low !== undefined &&
      html(
        "small",
        {},
        `interval ${formatChange(each.ratio_low)} to ${formatChange(each.ratio_high)}, threshold ${formatChange(1 + each.threshold).replace("+", "")}`,
      ),
    html("small", {}, each.note),
    shared && each.metric === "time" && html("small", {}, `also changed: ${shared.text}`),
  );
}

function caseView(params) {
  const subject = subjects.get(subjectKey(params.name, params.device, params.testbed ?? ""));
  if (!subject) {
    return [
      html("h1", {}, "This report has no such case"),
      html("p", {}, html("a", { href: linkTo("cases", { q: params.name }) }, "Search all cases")),
    ];
  }
  const places = new Map(
    subjectsByName.get(subject.name).map((each) => [subjectPlace(each), each]),
  );
  const timed = subject.comparisons.filter(({ metric }) => metric === "time");
  const sweep = sweepLinkOf(subject.name);
  const said = timed
    .map(({ result }) => sampledResults.get(result))
    .flatMap((result) => [result?.message, result?.output]);
  return [
    html("h1", {}, breakable(subject.name)),
    html(
      "div",
      { class: "controls" },
      places.size === 1
        ? html("span", { class: "faint" }, subjectPlace(subject))
        : chooser("On", [...places.keys()], subjectPlace(subject), (place) =>
            linkToSubject(places.get(place)),
          ),
      sweep && html("a", { href: sweep }, "Against its parameters"),
    ),
    html(
      "div",
      { class: "cards" },
      [...timed, ...subject.comparisons.filter((each) => !timed.includes(each))].map((each) =>
        verdictCard(each, timed.length > 1),
      ),
    ),
    present(said).map((text) => html("pre", {}, text)),
    (report.explanations ?? [])
      .filter(({ result }) => subject.comparisons.some((each) => each.result === result))
      .map(({ summary, details }) => [
        html("h2", {}, "What changed"),
        html("p", {}, summary),
        details && html("pre", {}, details),
      ]),
    html("h2", {}, "History"),
    historySection(subject, params),
    (timed.length > 0 ? timed : [subject.series]).map((ids) => {
      const section = present([launchesSection(ids)]);
      return (
        section.length > 0 && [
          html(
            "h2",
            {},
            deviceTitle("Launches and samples", timed.length > 1 && ids.driver_version),
          ),
          section,
        ]
      );
    }),
  ];
}
