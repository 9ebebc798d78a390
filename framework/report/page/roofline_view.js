// For one device: what bounds each case, and its rate against its arithmetic for each byte.

const hasRates = (cell) => cell.gb_per_s > 0 && cell.gflop_per_s > 0;
const intensityOf = (cell) => cell.gflop_per_s / cell.gb_per_s;
const boundText = ({ bound, share_of_bound: share }) =>
  bound && `${bound} ${Math.round(100 * share)}%`;

// Logarithmic, from one power of ten to another.
function decadeAxis(values, title) {
  const [low, high] = extent(values).map(Math.log10);
  const [first, last] = [Math.floor(low - 0.1), Math.ceil(high + 0.1)];
  const ticks = Array.from({ length: last - first + 1 }, (_, at) => ({
    value: 10 ** (first + at),
  }));
  return {
    type: "logarithmic",
    min: 10 ** first,
    max: 10 ** last,
    title: { display: true, text: title },
    ticks: { callback: (value) => formatNumber(value, 1) },
    afterBuildTicks: (axis) => (axis.ticks = ticks),
  };
}

function rooflineChart(entries, { limit_gb_per_s: bandwidth, limit_gflop_per_s: arithmetic }) {
  const points = entries
    .filter(({ cell }) => hasRates(cell))
    .map(({ case: name, cell }) => ({
      x: intensityOf(cell),
      y: cell.gflop_per_s,
      tip: present([name, `${formatNumber(cell.gflop_per_s)} GFLOP/s`, boundText(cell)]),
    }));
  const ridge = arithmetic / bandwidth;
  const x = decadeAxis([ridge, ...points.map((point) => point.x)], "FLOPs for each byte");
  const roof = [x.min, ridge, x.max].map((at) => ({ x: at, y: Math.min(at, ridge) * bandwidth }));
  const rates = [...roof, ...points].map((point) => point.y);
  const peaks = `${formatNumber(bandwidth)} GB/s and ${formatNumber(arithmetic)} GFLOP/s in fp32`;
  return [
    chartKey([
      ["—", colour("line1"), `the device's limits: ${peaks}`],
      lineKey(0, "a case that declares its bytes and FLOPs"),
    ]),
    chart({
      description: "GFLOP/s against FLOPs for each byte",
      datasets: [
        { ...lineStyle(0), label: "cases", showLine: false, data: points },
        { ...lineStyle(1), label: "roof", pointRadius: 0, borderDash: [], data: roof },
      ],
      x,
      y: decadeAxis(rates, "GFLOP/s"),
    }),
  ];
}

const rateColumn = (title, classes, rateOf) => ({
  title,
  classes,
  cell: ({ cell }) => rateOf(cell) > 0 && formatNumber(rateOf(cell)),
});

function rooflineView(params) {
  const [matrix] = report.matrices;
  if (!matrix) return [html("h1", "Roofline"), remark("No result yet.")];
  const columns = new Map(matrix.columns.map((each, at) => [columnName(matrix, each), at]));
  const device = pickFrom(columns, params.device);
  const column = columns.get(device);
  const entries = matrix.rows
    .map((row) => ({ case: row.case, cell: row.cells[column] }))
    .filter(({ cell }) => cell?.status === "ok" && (cell.bound || hasRates(cell)));
  const peaks = entries
    .map(({ cell }) => cell)
    .filter((cell) => cell.limit_gb_per_s && cell.limit_gflop_per_s)
    .sort((left, right) => right.run - left.run)[0];
  return [
    html("h1", `Roofline of ${device}`),
    columns.size > 1 && box("controls", routeChooser("Device", columns, "device", device)),
    peaks
      ? rooflineChart(entries, peaks)
      : remark(
          "This device's limits are not known. A run measures them once a case declares its bytes or FLOPs.",
        ),
    entries.length > 0 &&
      plainTable(
        [
          caseColumn(matrix.columns[column].device),
          { title: "Bound by", classes: "word", cell: ({ cell }) => boundText(cell) },
          rateColumn("FLOPs for each byte", "number wide", intensityOf),
          rateColumn("GB/s", "number wide", (cell) => cell.gb_per_s),
          rateColumn("GFLOP/s", "number wide", (cell) => cell.gflop_per_s),
        ],
        entries,
      ),
  ];
}
