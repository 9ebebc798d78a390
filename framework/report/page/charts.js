// What all charts share: Chart.js in the page's colours, with lines that differ without them too.

const colour = (name) =>
  getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

const lineShapes = [
  { pointStyle: "circle", mark: "●" },
  { pointStyle: "triangle", mark: "▲", pointRadius: 6 },
  { pointStyle: "rect", mark: "■" },
  { pointStyle: "rectRot", mark: "◆", pointRadius: 6 },
  { pointStyle: "crossRot", mark: "✕", pointRadius: 7 },
];
const lineDashes = [[], [7, 4], [2, 3], [10, 3, 2, 3]];

// Five shapes and four dashes give twenty unlike lines.
function lineStyle(index) {
  const ink = colour(`line${index % lineShapes.length}`);
  return {
    pointRadius: 4,
    ...lineShapes[index % lineShapes.length],
    borderDash: lineDashes[index % lineDashes.length],
    borderColor: ink,
    backgroundColor: ink,
    borderWidth: 1.7,
    showLine: true,
  };
}

// `entries` are [mark, colour, text], or false.
function chartKey(entries) {
  const item = ([mark, ink, text]) =>
    html("span", html("b", { style: `color: ${ink}` }, mark), text);
  return box("key", entries.filter(Boolean).map(item));
}

const lineKey = (index, text) => [lineStyle(index).mark, lineStyle(index).borderColor, text];

function extent(values) {
  return values.reduce(
    ([low, high], value) => [Math.min(low, value), Math.max(high, value)],
    [Infinity, -Infinity],
  );
}

// Logarithmic where the values span tenfold, and never so close that 1% of noise looks like a cliff.
function valueAxis(values, format, { fromZero = false } = {}) {
  const [low, high] = extent(values);
  if (low > 0 && high > 10 * low) {
    const leads = high > 1000 * low ? [1] : [1, 2, 5];
    const isRound = ({ value }) => leads.includes(Number(value.toExponential(3).split("e")[0]));
    return {
      type: "logarithmic",
      min: low / 1.3,
      max: high * 1.3,
      ticks: { callback: (value) => format(value) },
      afterBuildTicks: (axis) => (axis.ticks = axis.ticks.filter(isRound)),
    };
  }
  const margin = Math.max(0.1 * high - (high - low), 0) / 2;
  return {
    suggestedMin: fromZero ? 0 : Math.max(low - margin, 0),
    suggestedMax: high + margin,
    ticks: { maxTicksLimit: 7, callback: (value) => (value === 0 ? "0" : format(value)) },
  };
}

// Each point's `tip` is the lines of its tooltip. A chart is drawn once its box has a size.
function chart({ description, datasets, x, y, plugins = [], padding = 0, mode = "xy" }) {
  const canvas = html("canvas", { role: "img", "aria-label": description });
  queueMicrotask(() => {
    Chart.defaults.color = colour("faint");
    Chart.defaults.borderColor = colour("rule");
    Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
    new Chart(canvas, {
      type: "scatter",
      data: { datasets },
      plugins,
      options: {
        animation: false,
        maintainAspectRatio: false,
        layout: { padding },
        interaction: { mode: "nearest", axis: mode, intersect: false },
        scales: { x: { grid: { display: false }, ...x }, y },
        plugins: {
          legend: { display: false },
          tooltip: {
            displayColors: false,
            filter: (item) => item.raw.tip,
            callbacks: { title: () => "", label: (item) => item.raw.tip },
          },
        },
      },
    });
  });
  return box("chart", canvas);
}

const destroyCharts = () => Object.values(Chart.instances).forEach((each) => each.destroy());
