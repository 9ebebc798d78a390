// A series over time, with its noise band and its events.

const eventStyles = {
  step: {
    dash: [],
    label: ({ ratio }) => `${arrowOf(ratio)} ${formatChange(ratio)}`,
    ink: ({ ratio }) => toneOf(ratio),
  },
  accepted: { dash: [2, 3], label: () => "✓ accepted", ink: () => "ink" },
  broken: { dash: [1, 3], label: ({ status }) => `✖ ${status}`, ink: () => "bad" },
  driver: { dash: [7, 4], label: ({ to = "" }) => `◆ ${to.slice(0, 16)}`, ink: () => "line3" },
};
const laneHeight = 16;

// Each kind of event has a lane above the plot. A label with no room keeps only its mark.
function eventMarkers(events, lanes) {
  function afterDatasetsDraw({ ctx, chartArea, scales, width }) {
    const taken = lanes.map(() => 0);
    ctx.save();
    ctx.lineWidth = 1.2;
    ctx.font = `600 12px ${Chart.defaults.font.family}`;
    for (const event of events) {
      const { dash, label, ink } = eventStyles[event.kind];
      const lane = lanes.indexOf(event.kind);
      const x = scales.x.getPixelForValue(event.x);
      ctx.strokeStyle = ctx.fillStyle = colour(ink(event));
      ctx.setLineDash(dash);
      ctx.beginPath();
      ctx.moveTo(x, chartArea.top);
      ctx.lineTo(x, chartArea.bottom);
      ctx.stroke();
      const next = events.find((other) => other.kind === event.kind && other.x > event.x);
      const full = ctx.measureText(label(event)).width;
      const start = Math.min(x - 5, width - full);
      const fits =
        start >= taken[lane] && (!next || start + full + 8 < scales.x.getPixelForValue(next.x));
      ctx.fillText(
        fits ? label(event) : label(event)[0],
        fits ? start : x - 5,
        12 + lane * laneHeight,
      );
      taken[lane] = fits ? start + full : x + 8;
    }
    ctx.restore();
  }
  return { id: "events", afterDatasetsDraw };
}

function bandDatasets({ points, bands }, xOf) {
  const edge = (power) =>
    bands.flatMap(([first, last, firstLevel, lastLevel, factor]) => [
      { x: xOf(points[first].run) - 0.5, y: firstLevel * factor ** power },
      { x: xOf(points[last].run) + 0.5, y: lastLevel * factor ** power },
      { x: xOf(points[last].run) + 0.5, y: null },
    ]);
  const unseen = { showLine: true, borderWidth: 0, pointRadius: 0, pointHoverRadius: 0, order: 1 };
  return [
    { ...unseen, label: "noise band", data: edge(1), fill: "+1", backgroundColor: colour("band") },
    { ...unseen, data: edge(-1) },
  ];
}

function lineName({ drivers, clock }, plotLines) {
  if (plotLines.length === 1)
    return ["device", "cupti"].includes(clock)
      ? "median of a run"
      : `median of a run, ${clock} time`;
  return deviceTitle(`${clock} time`, drivers.at(-1).version);
}

// Dragging across the plot puts those runs into the address.
function dragToZoom(order) {
  let [start, end] = [];
  function afterInit(plot) {
    const { canvas, scales } = plot;
    const placeOf = (pixel) =>
      Math.min(Math.max(Math.round(scales.x.getValueForPixel(pixel)), 0), order.length - 1);
    const listeners = {
      pointerdown: ({ offsetX }) => (start = end = offsetX),
      pointermove({ offsetX, buttons }) {
        if (start === undefined) return;
        [start, end] = buttons ? [start, offsetX] : [];
        plot.draw();
      },
      pointerup({ offsetX }) {
        const [from, to] = [start ?? offsetX, offsetX].sort((a, b) => a - b).map(placeOf);
        const hasDragged = Math.abs(offsetX - start) > 10 && from < to;
        [start, end] = [];
        if (hasDragged) location.hash = linkWith({ from: order[from], to: order[to], last: "" });
      },
    };
    for (const [name, listener] of Object.entries(listeners))
      canvas.addEventListener(name, listener);
  }
  function afterDraw({ ctx, chartArea }) {
    if (start === undefined) return;
    ctx.fillStyle = colour("band");
    ctx.fillRect(start, chartArea.top, end - start, chartArea.height);
  }
  return { id: "zoom", afterInit, afterDraw };
}

// A tick has its run's date, or within three days its time too, and its commit.
function runAxis(order, [first, last]) {
  const dateOf = (x) => runs.get(order[x]).started_at;
  const isShort = Math.abs(Date.parse(dateOf(last)) - Date.parse(dateOf(first))) < 3 * 86_400_000;
  const label = (x) => [
    isShort ? dateOf(x).slice(5, 16).replace("T", " ") : dateOf(x).slice(0, 10),
    shortCommit(runs.get(order[x]).commit, 7)?.slice(0, 12) ?? `run ${order[x]}`,
  ];
  return {
    min: first - 0.5,
    max: last + 0.5,
    ticks: {
      precision: 0,
      includeBounds: false,
      maxRotation: 0,
      autoSkipPadding: 24,
      callback: (x) => (order[x] ? label(x) : ""),
    },
  };
}

// The runs along the axis. The points may follow the commits, and a broken night goes by its date.
function runOrder(series, judged) {
  const order = [...new Set([...pointsOf(series), ...judged].map(({ run }) => run))];
  for (const { run } of series.broken) {
    if (order.includes(run)) continue;
    const later = order.findIndex((other) => runs.get(other).position > runs.get(run).position);
    order.splice(later < 0 ? order.length : later, 0, run);
  }
  return order;
}

// `judged` is the {run, time} of the report's own run, which need not be part of the history.
function historyChart(series, judged, order, [first, last]) {
  const plotLines = linesOf(series);
  const places = new Map(order.map((run, x) => [run, x]));
  // An accepted run may have no point of its own.
  const xOf = (run) =>
    places.get(run) ??
    order.filter((other) => runs.get(other).position < runs.get(run).position).length;
  const dataOf = (points) =>
    points
      .map(({ run, time }) => ({
        x: xOf(run),
        y: time,
        tip: [formatTime(time), runs.get(run).title],
      }))
      .filter(({ x }) => x >= first && x <= last);

  const lines = plotLines.map((line, at) => ({
    ...lineStyle(at),
    label: lineName(line, plotLines),
    data: dataOf(line.points),
    pointRadius: last - first >= 120 ? 0 : 3,
    borderWidth: 1.2,
  }));
  const ring = {
    label: "this run",
    data: dataOf(judged),
    pointRadius: 7,
    pointHoverRadius: 8,
    pointBorderWidth: 2,
    borderColor: colour("ink"),
    backgroundColor: "transparent",
    clip: false,
  };
  const bands = plotLines.flatMap((line) => bandDatasets(line, xOf));
  const datasets = [...lines, ring, ...bands];
  const events = eventsOf(series)
    .map((event) => ({ ...event, x: xOf(event.run) - (event.kind === "broken" ? 0 : 0.5) }))
    .filter(({ x }) => x > first - 1 && x <= last)
    .sort((left, right) => left.x - right.x);
  const lanes = Object.keys(eventStyles).filter((kind) =>
    events.some((event) => event.kind === kind),
  );
  const inView = datasets
    .flatMap(({ data }) => data)
    .filter(({ x, y }) => x >= first && x <= last && y !== null);
  return [
    chart({
      description: `The time of ${series.case} over ${counted(last - first + 1, "run")}`,
      datasets,
      x: runAxis(order, [first, last]),
      y: valueAxis(
        inView.map(({ y }) => y),
        formatTime,
      ),
      plugins: [eventMarkers(events, lanes), dragToZoom(order)],
      padding: { top: 4 + lanes.length * laneHeight, right: 8 },
      mode: "x",
    }),
    chartKey([
      ...lines.map((line) => [line.mark, line.borderColor, line.label]),
      bands.some(({ data }) => data.length) && ["██", colour("band"), "noise band: 19 runs in 20"],
      judged.length > 0 && ["◯", colour("ink"), ring.label],
    ]),
  ];
}
