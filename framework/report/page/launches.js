// The launches and samples of a base and a new result, side by side.

const launchesListed = 60; // of a side

// Samples fan out by their rank, so that equal ones do not hide each other.
const sampleOffset = (rank) => (((rank * 0.618034) % 1) - 0.5) * 0.6;

function launchDatasets(side, index) {
  const style = { ...lineStyle(index), showLine: false };
  const samples = side.launches.flatMap(({ x, samples: times }) =>
    times.map((y, rank) => ({ x: x + sampleOffset(rank), y })),
  );
  const medians = side.launches.flatMap(({ x, median, name, taken }) =>
    [-0.4, 0, 0.4, 0.4].map((offset, at) => ({
      x: x + offset,
      y: at < 3 ? median : null,
      tip: at < 3 && [`${name}: median ${formatTime(median)}`, counted(taken, "sample")],
    })),
  );
  return [
    {
      label: `${side.name} medians`,
      data: medians,
      showLine: true,
      borderColor: colour("ink"),
      borderWidth: 2,
      pointRadius: 0,
    },
    {
      ...style,
      label: `${side.name} samples`,
      data: samples,
      pointRadius: 2.2,
      borderWidth: 0,
      backgroundColor: `${style.borderColor}99`,
    },
  ];
}

// A few samples far above the rest would flatten them all.
function visibleCeiling(launches) {
  const samples = launches.flatMap((launch) => launch.samples).sort((left, right) => left - right);
  const usual = samples[Math.floor(samples.length * 0.9)] ?? 0;
  return 1.5 * Math.max(usual, extent(launches.map(({ median }) => median))[1]);
}

function launchesChart(sides) {
  const launches = sides.flatMap((side) => side.launches);
  const ceiling = visibleCeiling(launches);
  const datasets = sides.flatMap(launchDatasets);
  const above = launches.flatMap(({ samples }) => samples).filter((time) => time > ceiling).length;
  for (const dataset of datasets) dataset.data = dataset.data.filter(({ y }) => y <= ceiling);
  const middles = new Map(
    sides.map(({ name, launches: own }) => [(own[0].x + own.at(-1).x) / 2, name]),
  );
  const times = datasets.flatMap(({ data }) => data.map(({ y }) => y)).filter((y) => y !== null);
  return [
    chart({
      description: "The samples of each launch",
      datasets,
      y: valueAxis(times, formatTime),
      x: {
        min: -0.7,
        max: launches.at(-1).x + 0.7,
        ticks: { callback: (x) => middles.get(x) },
        afterBuildTicks: (axis) => (axis.ticks = [...middles.keys()].map((value) => ({ value }))),
      },
    }),
    chartKey([
      ...sides.map(({ name, result }, at) =>
        lineKey(at, `${name}: ${runs.get(result.run).title}, ${result.clock} time`),
      ),
      ["━", colour("ink"), "median of a launch"],
      above > 0 && ["↑", colour("ink"), `${counted(above, "slower sample")} not drawn`],
    ]),
  ];
}

function samplesCell({ samples, taken }) {
  if (samples.length === 0) return `${taken}, not kept`;
  return samples.length < taken ? `${samples.length} of ${taken} drawn` : `${taken}`;
}

const launchColumns = [
  {
    title: "Launch",
    classes: "word",
    cell: ({ name, again }) => [name, again && small("measured again")],
  },
  { title: "Median", classes: "number", cell: ({ median }) => formatTime(median) },
  { title: "Fastest", classes: "number", cell: ({ samples }) => formatValue(samples[0], "ns") },
  { title: "Slowest", classes: "number", cell: ({ samples }) => formatValue(samples.at(-1), "ns") },
  { title: "Samples", classes: "number wide", cell: samplesCell },
];

// `ids` has `result` and `base_result`, as a comparison and a series do.
function launchesSection(ids, hasTwoDrivers) {
  let x = -1;
  const sides = [
    ["base", ids.base_result],
    ["new", ids.result],
  ]
    .map(([name, id]) => {
      const result = sampledResults.get(id);
      const launches = launchesOf(result).map((launch, at) => ({
        ...launch,
        name: `${name} ${at + 1}`,
        x: ++x,
      }));
      x += launches.length > 0 ? 1 : 0;
      return { name, result, launches };
    })
    .filter(({ launches }) => launches.length > 0);
  if (sides.length === 0) return [];
  const listed = sides.flatMap(({ launches }) => launches.slice(0, launchesListed));
  return [
    html("h2", deviceTitle("Launches and samples", hasTwoDrivers && ids.driver_version)),
    box("charts", html("div", launchesChart(sides)), plainTable(launchColumns, listed)),
  ];
}
