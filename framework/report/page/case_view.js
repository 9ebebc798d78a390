// One case on one device: its history, its verdicts, and its launches.

function describeEvent(event) {
  if (event.kind === "accepted") return [html("b", "✓ accepted"), `: ${event.reason ?? ""}`];
  if (event.kind === "broken") return span("bad", `✖ ${event.status}`);
  if (event.kind === "driver")
    return [html("b", "◆ driver"), ` ${event.from ?? "none"} → ${event.to ?? "none"}`];
  const { ratio, commit_before: before, commit_after: after, also } = event;
  return [
    stepLabel(ratio),
    " step",
    before &&
      after &&
      (before === after
        ? ", on the same commit"
        : [", commits ", commitLink(before), "..", commitLink(after)]),
    also && `; also changed: ${also}`,
  ];
}

function runsTable(series, shown) {
  const times = groupBy(pointsOf(series), ({ run }) => run);
  const broken = new Map(series.broken.map((night) => [night.run, { kind: "broken", ...night }]));
  return plainTable(
    [
      { title: "Run", cell: ({ id }) => `${id}` },
      { title: "Started (UTC)", cell: (run) => run.started_at.slice(0, 16).replace("T", " ") },
      { title: "Commit", cell: ({ commit }) => commit && commitLink(commit) },
      {
        title: "Time",
        classes: "number",
        cell: ({ id }) =>
          broken.has(id)
            ? describeEvent(broken.get(id))
            : (times.get(id) ?? []).map(({ time }) => formatTime(time)).join(", "),
      },
    ],
    shown.map((id) => runs.get(id)).reverse(),
  );
}

// The first and last place in `order` that the address asks for.
function rangeOf(order, params) {
  const [from, to] = [params.from, params.to].map((id) => order.indexOf(Number(id)));
  if (from >= 0 && to >= from) return [from, to];
  const length = Number(params.last) >= 1 ? Math.floor(params.last) : Infinity;
  return [Math.max(order.length - length, 0), order.length - 1];
}

function historySection({ series, comparisons }, params) {
  if (!series)
    return remark("It has no history yet: that takes a complete run on the main branch.");
  const judged = comparisons
    .filter((each) => each.metric === "time" && each.new !== undefined)
    .map((each) => ({ run: sampledResults.get(each.result).run, time: each.new }));
  const order = runOrder(series, judged);
  const [first, last] = rangeOf(order, params);
  const shown = order.slice(first, last + 1);
  const lengthChip = (text, length) =>
    chip(
      text,
      { last: length < order.length && length, from: "", to: "" },
      last === order.length - 1 && shown.length === length,
    );
  const { drift } = series;
  return [
    order.length > 2 &&
      box(
        "controls",
        [30, 90].map((each) => each < order.length && lengthChip(`${each} runs`, each)),
        lengthChip("All", order.length),
        small("Drag across the chart to zoom."),
      ),
    historyChart(series, judged, order, [first, last]),
    fold(`The ${counted(shown.length, "run")} in view`, runsTable(series, shown)),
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
      timed.length === 1 &&
        html("span", timed[0].ratio && `${formatChange(timed[0].ratio)} `, verdictLabel(timed[0])),
      sweep && link(sweep, "Against its parameters"),
    ),
    historySection(subject, params),
    box(
      "cards",
      [...timed, ...subject.comparisons.filter((each) => !timed.includes(each))].map((each) =>
        verdictCard(each, timed.length > 1),
      ),
    ),
    present(said).map((text) => html("pre", text)),
    explanationSection(subject),
    (timed.length > 0 ? timed : [subject.series]).map((ids) =>
      launchesSection(ids, timed.length > 1),
    ),
  ];
}
