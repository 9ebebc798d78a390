// Unpacks what page.cpp wrote. There, a member that is null, false or empty is left out.

const report = {
  comparisons: [],
  series: [],
  sampled: [],
  matrices: [],
  searches: [],
  runs: [],
  faults: [],
  also_changed: [],
  testbed: "",
  ...JSON.parse(document.getElementById("data").textContent),
};

const runs = new Map(report.runs.map((run, position) => [run.id, { ...run, position }]));
const sampledResults = new Map(report.sampled.map((result) => [result.id, result]));

// A subject is one case on one device in one testbed, with all that the page knows of it.
const subjects = new Map();
const subjectKey = (name, device, testbed) => JSON.stringify([name, device, testbed]);

function subjectOf(name, device, testbed) {
  const key = subjectKey(name, device, testbed);
  if (!subjects.has(key)) subjects.set(key, { name, device, testbed, comparisons: [] });
  return subjects.get(key);
}

for (const series of report.series) {
  Object.assign(series, {
    changes: series.changes ?? [],
    accepted: series.accepted ?? [],
    broken: series.broken ?? [],
  });
  subjectOf(series.case, series.device, series.testbed ?? "").series = series;
}
for (const comparison of report.comparisons) {
  comparison.subject = subjectOf(comparison.case, comparison.device, report.testbed);
  comparison.subject.comparisons.push(comparison);
}

function groupBy(elements, keyOf) {
  const groups = new Map();
  for (const element of elements) {
    const key = keyOf(element);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(element);
  }
  return groups;
}

const subjectsByName = groupBy(subjects.values(), ({ name }) => name);

const unpackTimes = (packed) => packed?.counts.map((count) => count * packed.unit) ?? [];

function pointsOf(series) {
  let run = 0;
  return unpackTimes(series.times).map((time, at) => ({
    run: (run += series.run_steps[at]),
    time,
  }));
}

function linesOf(series) {
  const points = pointsOf(series);
  return series.lines.map((line) => ({
    ...line,
    points: line.points?.map((at) => points[at]) ?? points,
    bands: line.bands ?? [],
  }));
}

const launchesOf = (result) =>
  (result?.launches ?? []).map(([median, taken, again, samples]) => ({
    median,
    taken,
    again: again === 1,
    samples: unpackTimes(samples),
  }));

// Steps, accepted changes, broken nights and driver changes, oldest first.
function eventsOf(series) {
  const events = [
    ...series.changes.map((change) => ({ kind: "step", ...change })),
    ...series.accepted.map((accepted) => ({ kind: "accepted", ...accepted })),
    ...series.broken.map((night) => ({ kind: "broken", ...night })),
    ...linesOf(series).flatMap(({ drivers, points }) =>
      drivers.slice(1).map((driver, at) => ({
        kind: "driver",
        run: points[driver.first].run,
        from: drivers[at].version,
        to: driver.version,
      })),
    ),
  ];
  return events.sort((left, right) => runs.get(left.run).position - runs.get(right.run).position);
}
