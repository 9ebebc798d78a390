// Cases against devices, or against the driver versions of one device.

const matrixName = ({ by, columns }) =>
  by === "device" ? "devices" : `drivers of ${columns[0].device}`;
const columnName = ({ by }, { device, driver_version: version }) =>
  by === "device" ? deviceTitle(device, version) : `driver ${version ?? "unknown"}`;

function caseLink(name, device) {
  const known = subjectsByName.get(name) ?? [];
  const subject = known.find((each) => each.device === device) ?? known[0];
  return subject ? link(linkToSubject(subject), breakable(name)) : breakable(name);
}

const caseColumn = (device) => ({
  key: "case",
  title: "Case",
  classes: "name",
  value: (row) => row.case,
  cell: (row) => caseLink(row.case, device),
});

function absentCell(cell) {
  if (!cell) return span("faint", "not run");
  const isSkip = cell.status === "skipped";
  return [
    span(isSkip ? "faint" : "bad", isSkip ? cell.status : `✖ ${cell.status}`),
    html("small", { title: cell.message }, cell.message?.split("\n")[0].slice(0, 80)),
  ];
}

// It has an arrow only if its interval leaves no doubt of the direction.
function ratioLabel(ratio, low, high) {
  const isClear = low > 1 || high < 1;
  return span(isClear && toneOf(ratio), isClear && `${arrowOf(ratio)} `, `${formatNumber(ratio)}×`);
}

const ratioRange = (low, high) =>
  low !== undefined && `${formatNumber(low)} to ${formatNumber(high)}`;

function matrixCell(cell) {
  if (cell?.status !== "ok") return absentCell(cell);
  const { ratio, ratio_low: low, ratio_high: high, note } = cell;
  const time = formatValue(cell.time_ns, "ns");
  if (ratio === undefined) return [html("span", time), small(note)];
  return [
    span("faint wide", `${time} · `),
    ratioLabel(ratio, low, high),
    html("small", { class: "word" }, ratioRange(low, high)),
    small(note),
  ];
}

function meanCard(matrix, column, at) {
  const { mean, mean_low: low, mean_high: high, context_changes: changes = [] } = column;
  return box(
    "card",
    box(
      "figure",
      at === 0 ? "reference" : mean === undefined ? "no mean" : ratioLabel(mean, low, high),
    ),
    `${at + 1}. ${columnName(matrix, column)}`,
    small(
      present([ratioRange(low, high), column.code_changed && "the code changed too"]).join(", "),
    ),
    changes.length > 0 && small(`also changed: ${changes.map(({ key }) => key).join(", ")}`),
  );
}

function matrixSection(matrix) {
  const { columns, rows, shared_cases: shared } = matrix;
  const means =
    shared > 0
      ? `The geometric means are over the ${shared} of ${counted(rows.length, "case")} that all ran.`
      : "No case has a ratio in every column, so there is no mean.";
  return [
    remark(
      columns.length === 1
        ? "There is only one device, and so no ratio."
        : `Times over the reference's, with their intervals: ▼ is faster, and ▲ slower. ${means}`,
    ),
    box(
      "cards means",
      columns.map((column, at) => meanCard(matrix, column, at)),
    ),
    box(
      "matrix",
      searchableTable({
        rows,
        textOf: (row) =>
          present([row.case, row.cells.map((cell) => [cell?.status, cell?.note])]).join(" "),
        columns: [
          caseColumn(columns[0].device),
          ...columns.map((column, at) => ({
            key: `${at + 1}`,
            classes: "cell",
            title: [`${at + 1}`, span("wide", `. ${columnName(matrix, column)}`)],
            value: (row) => row.cells[at]?.[at === 0 ? "time_ns" : "ratio"],
            cell: (row) => matrixCell(row.cells[at]),
          })),
        ],
      }),
    ),
  ];
}

function devicesView() {
  const matrix = report.matrices.find(({ by }) => by === "device");
  return [html("h1", "Devices"), matrix ? matrixSection(matrix) : remark("There is no result.")];
}

// What the newest `kerf ab` of drivers has found.
function triedDrivers() {
  if (!report.tried_drivers) return [];
  const { heading, advice, findings } = report.tried_drivers;
  const marks = { take: ["good", "✓ "], hold: ["bad", "✖ "], measure_again: ["wary", "? "] };
  return [
    remark(heading.trim()),
    advice.map(({ counsel, text }) => box("notice", span(...marks[counsel]), text)),
    findings && html("pre", { class: "columns" }, findings),
  ];
}

function driversView(params) {
  const matrices = new Map(
    report.matrices
      .filter(({ by }) => by === "driver")
      .map((each) => [each.columns[0].device, each]),
  );
  const device = pickFrom(matrices, params.device);
  const heading = [html("h1", "Driver versions"), triedDrivers()];
  if (matrices.size === 0)
    return [heading, remark("No device has results under two driver versions.")];
  const choice = chooser("Of", [...matrices.keys()], device, (name) =>
    linkTo("drivers", { device: name }),
  );
  return [heading, box("controls", choice), matrixSection(matrices.get(device))];
}
