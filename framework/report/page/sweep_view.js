// Time and throughput against one parameter of a family, with a line for each column of a matrix.

const paramOf = (row, name) => new Map(Object.entries(row.params ?? {})).get(name) ?? "";
const paramNames = (rows) => [...new Set(rows.flatMap((row) => Object.keys(row.params ?? {})))];
const valuesOf = (rows, name) => [...new Set(rows.map((row) => paramOf(row, name)))];
const isNumeric = (texts) => texts.every((text) => Number.isFinite(Number(text)));

// Numbers lead, as they give the more telling chart.
const sweptParams = (rows) =>
  paramNames(rows)
    .filter((name) => present(valuesOf(rows, name)).length > 1)
    .sort((left, right) => isNumeric(valuesOf(rows, right)) - isNumeric(valuesOf(rows, left)));

const sweptFamilies = (matrix) =>
  new Map(
    [...groupBy(matrix.rows, (row) => row.family)].filter(
      ([, rows]) => sweptParams(rows).length > 0,
    ),
  );

function sweepLinkOf(name) {
  const [matrix] = report.matrices;
  const family = matrix?.rows.find((row) => row.case === name)?.family;
  return (
    family !== undefined && sweptFamilies(matrix).has(family) && linkTo("parameters", { family })
  );
}

// By the values of the other parameters, the longest first. One that steps together with `param`
// does not part them.
function slicesOf(rows, param) {
  const along = rows.filter((row) => paramOf(row, param));
  const atEachValue = [...groupBy(along, (row) => paramOf(row, param)).values()];
  const free = paramNames(along).filter((name) =>
    atEachValue.some((same) => valuesOf(same, name).length > 1),
  );
  const nameOf = (row) =>
    free.map((name) => `${name}:${paramOf(row, name) || "(none)"}`).join(", ");
  const slices = [...groupBy(along, nameOf)]
    .filter(([name, own]) => name && own.length > 1)
    .sort(([, left], [, right]) => right.length - left.length);
  return new Map([...slices, ["any values", along]]);
}

// Numbers keep their distances, and words their order.
function parameterAxis(rows, param) {
  const texts = rows.map((row) => paramOf(row, param));
  const values = valuesOf(rows, param);
  const hasNumbers = isNumeric(values);
  const places = texts.map((text) => (hasNumbers ? Number(text) : values.indexOf(text)));
  const [low, high] = extent(places);
  const isLogarithmic = hasNumbers && low > 0 && high >= 8 * low;
  const margin = (high - low) / 20 || 1;
  const axis = {
    ...(isLogarithmic
      ? { type: "logarithmic", min: low / 1.2, max: high * 1.2 }
      : { min: low - margin, max: high + margin }),
    title: { display: true, text: param },
    ticks: { callback: (x) => texts[places.indexOf(x)] },
    afterBuildTicks: (scale) =>
      (scale.ticks = [...new Set(places)]
        .sort((left, right) => left - right)
        .map((value) => ({ value }))),
  };
  return { places, axis };
}

const sweptFigures = [
  { key: "time_ns", title: "Time", format: formatTime },
  { key: "gb_per_s", title: "GB/s", format: formatNumber },
  { key: "gflop_per_s", title: "GFLOP/s", format: formatNumber },
];

function sweepChart({ key, title, format }, lines, rows, param) {
  const { places, axis } = parameterAxis(rows, param);
  const datasets = lines.map(({ column, name }) => ({
    ...lineStyle(column),
    label: name,
    showLine: new Set(places).size === rows.length,
    data: rows
      .flatMap((row, at) => {
        const { [key]: y, note } = row.cells[column] ?? {};
        return y === undefined
          ? []
          : { x: places[at], y, tip: present([format(y), row.case, name, note]) };
      })
      .sort((left, right) => left.x - right.x),
  }));
  const values = datasets.flatMap(({ data }) => data.map(({ y }) => y));
  if (values.length === 0) return [];
  return html(
    "div",
    html("h2", title),
    chart({
      description: `${title} against ${param}`,
      datasets,
      x: axis,
      y: valueAxis(values, format, { fromZero: true }),
    }),
  );
}

function sweepCell(cell) {
  if (cell?.status !== "ok") return absentCell(cell);
  const rates = sweptFigures
    .slice(1)
    .filter(({ key }) => key in cell)
    .map(({ key, title }) => `${formatNumber(cell[key])} ${title}`);
  return [
    html("span", formatValue(cell.time_ns, "ns")),
    rates.map((rate) => html("small", { class: "word" }, rate)),
    small(cell.note),
  ];
}

function sweepView(params) {
  const matrices = new Map(report.matrices.map((matrix) => [matrixName(matrix), matrix]));
  const across = pickFrom(matrices, params.across);
  const matrix = matrices.get(across);
  const families = matrix ? sweptFamilies(matrix) : new Map();
  if (families.size === 0) {
    return [html("h1", "Parameters"), remark("No case here has a parameter with several values.")];
  }
  const family = pickFrom(families, params.family);
  const swept = new Set(sweptParams(families.get(family)));
  const param = pickFrom(swept, params.param);
  const slices = slicesOf(families.get(family), param);
  const slice = pickFrom(slices, params.with);
  const rows = slices.get(slice);
  const lines = matrix.columns
    .map((each, column) => ({ column, name: columnName(matrix, each) }))
    .filter(({ column }) => rows.some((row) => row.cells[column]));
  const choice = (label, options, key, current) =>
    (options.size > 1 || key === "family") && routeChooser(label, options, key, current);
  return [
    html("h1", `${family} against ${param}`),
    box(
      "controls",
      choice("Family", families, "family", family),
      choice("Against", swept, "param", param),
      choice("With", slices, "with", slice),
      choice("Across", matrices, "across", across),
    ),
    chartKey(lines.map(({ column, name }) => lineKey(column, name))),
    box(
      "charts",
      sweptFigures.map((figure) => sweepChart(figure, lines, rows, param)),
    ),
    box(
      "matrix",
      plainTable(
        [
          caseColumn(matrix.columns[0].device),
          ...lines.map(({ column, name }) => ({
            title: [lineStyle(column).mark, span("wide", ` ${name}`)],
            classes: "cell",
            cell: (row) => sweepCell(row.cells[column]),
          })),
        ],
        rows,
      ),
    ),
  ];
}
