// One case on one device: its verdicts, its history, and its launches.

function describeEvent(event) {
  if (event.kind === "accepted") return [html("b", "✓ accepted"), `: ${event.reason ?? ""}`];
  if (event.kind === "driver")
    return [html("b", "◆ driver"), ` ${event.from ?? "none"} → ${event.to ?? "none"}`];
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
    return remark("It has no history yet: that takes a complete run on the main branch.");
  const judged = comparisons
    .filter((each) => each.metric === "time" && each.new !== undefined)
    .map((each) => ({ run: sampledResults.get(each.result).run, time: each.new }));
  const lengths = [30, 90].filter((each) => each < series.run_steps.length);
  const length = lengths.find((each) => `${each}` === params.last);
  const { drift } = series;
  return [
    lengths.length > 0 &&
      box(
        "controls",
        lengths.map((each) => chip(`${each} runs`, { last: each }, each === length)),
        chip("All", { last: "" }, !length),
      ),
    historyChart(series, judged, length ?? Infinity),
    html(
      "ul",
      { class: "events" },
      drift &&
        html(
          "li",
          stepLabel(drift.ratio),
          ` drift from run ${drift.first_run} to run ${drift.last_run}`,
        ),
      eventsOf(series)
        .reverse()
        .map((event) => html("li", describeEvent(event), small(`at ${runs.get(event.run).title}`))),
    ),
  ];
}

function verdictCard(each, hasTwoDrivers) {
  const values = present([formatValue(each.base, each.unit), formatValue(each.new, each.unit)]);
  const shared = report.also_changed.find(
    ({ device }) => device === deviceTitle(each.device, each.driver_version),
  );
  return box(
    "card",
    small(deviceTitle(each.metric, hasTwoDrivers && each.driver_version)),
    box("figure", each.ratio !== undefined && `${formatChange(each.ratio)} `, verdictLabel(each)),
    values.join(" → "),
    each.ratio_low !== undefined &&
      small(
        `interval ${formatChange(each.ratio_low)} to ${formatChange(each.ratio_high)}, threshold ${formatChange(1 + each.threshold).replace("+", "")}`,
      ),
    small(each.note),
    shared && each.metric === "time" && small(`also changed: ${shared.text}`),
  );
}

function caseView(params) {
  const subject = subjects.get(subjectKey(params.name, params.device, params.testbed ?? ""));
  if (!subject) {
    return [
      html("h1", "This report has no such case"),
      html("p", link(linkTo("cases", { q: params.name }), "Search all cases")),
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
    html("h1", breakable(subject.name)),
    box(
      "controls",
      places.size === 1
        ? span("faint", subjectPlace(subject))
        : chooser("On", [...places.keys()], subjectPlace(subject), (place) =>
            linkToSubject(places.get(place)),
          ),
      sweep && link(sweep, "Against its parameters"),
    ),
    box(
      "cards",
      [...timed, ...subject.comparisons.filter((each) => !timed.includes(each))].map((each) =>
        verdictCard(each, timed.length > 1),
      ),
    ),
    present(said).map((text) => html("pre", text)),
    (report.explanations ?? [])
      .filter(({ result }) => subject.comparisons.some((each) => each.result === result))
      .map(({ summary, details }) => [
        html("h2", "What changed"),
        html("p", summary),
        details && html("pre", details),
      ]),
    html("h2", "History"),
    historySection(subject, params),
    (timed.length > 0 ? timed : [subject.series]).map((ids) =>
      launchesSection(ids, timed.length > 1),
    ),
  ];
}
