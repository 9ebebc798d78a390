// The small parts that several views share.

const subjectPlace = ({ device, testbed }) => (testbed ? `${device}, testbed ${testbed}` : device);

// The address is read on the click, as a search may have changed it since the drawing.
function chip(text, changes, isCurrent) {
  const click = (event) => (event.currentTarget.href = linkWith(changes));
  return html(
    "a",
    { class: "chip", href: linkWith(changes), "aria-current": isCurrent && "true", click },
    text,
  );
}

// `options` are texts, and `linkOf` gives the address of one.
function chooser(label, options, current, linkOf) {
  const select = html(
    "select",
    { change: () => (location.hash = linkOf(options[select.selectedIndex])) },
    options.map((option) => html("option", { selected: option === current && "" }, option)),
  );
  return html("label", label, select);
}

// Chooses among the keys of `options`, and puts the choice into the address under `key`.
const routeChooser = (label, options, key, current) =>
  chooser(label, [...options.keys()], current, (option) => linkWith({ [key]: option }));

// A long name breaks after a slash, and not inside a number.
const breakable = (name) => name.split(/(?<=\/)/).map((part) => [part, html("wbr")]);

const nameColumn = (subjectOfRow, noteOf = () => "") => ({
  key: "case",
  title: "Case",
  classes: "name",
  value: (row) => subjectOfRow(row).name,
  cell: (row) => [
    link(linkToSubject(subjectOfRow(row)), breakable(subjectOfRow(row).name)),
    small(subjectPlace(subjectOfRow(row))),
    small(noteOf(row)),
  ],
});

// The address comes from a database, so it must be a web page's.
function commitLink(commit) {
  const pages = report.commit_pages ?? "";
  return /^https?:\/\//.test(pages) && /^[0-9a-f]{7,}$/.test(commit)
    ? html("a", { href: pages + commit, rel: "noreferrer" }, shortCommit(commit))
    : shortCommit(commit);
}

const stepLabel = (ratio) => span(toneOf(ratio), `${arrowOf(ratio)} ${formatChange(ratio)}`);

function verdictLabel(each) {
  const [verdict, muted] = [verdictWord(each), each.muted];
  const { mark, tone } = verdictStyles[verdict];
  return span(`word ${muted ? "faint" : tone}`, `${mark} ${verdict}`, muted && small("muted"));
}

// The last 60 nights of the newest line, at least 10% from floor to ceiling so that flat looks flat.
function sparkline(series) {
  if (!series) return "";
  const [width, height] = [110, 24];
  const position = ({ points }) => runs.get(points.at(-1).run).position;
  const newest = linesOf(series).reduce((left, right) =>
    position(right) > position(left) ? right : left,
  );
  const times = newest.points.slice(-60).map(({ time }) => time);
  const [low, high] = [Math.min(...times), Math.max(...times)];
  const range = Math.max(high - low, low / 10) || 1;
  const places = times.map((time, at) => [
    (times.length > 1 ? at / (times.length - 1) : 1) * width,
    (0.5 - (time - (low + high) / 2) / range) * height,
  ]);
  const [cx, cy] = places.at(-1);
  return svg(
    "svg",
    { class: "spark", width, height, "aria-hidden": "true" },
    svg("polyline", { points: places.join(" ") }),
    svg("circle", { cx, cy, r: 2.5 }),
  );
}

// The interval against the threshold. The scale is even near no change, and reaches tenfold.
function intervalBar({
  ratio,
  ratio_low: low = ratio,
  ratio_high: high = ratio,
  threshold,
  verdict,
  suspect,
}) {
  if (ratio === undefined) return "";
  const half = 65;
  const stretch = (value) => Math.asinh(Math.log(value) / 0.1);
  const x = (value) => half * (1 + Math.min(Math.max(stretch(value) / stretch(10), -1), 1));
  const edge = x(1 / (1 + threshold));
  return svg(
    "svg",
    {
      class: `range ${verdictStyles[verdictWord({ verdict, suspect })].tone}`,
      width: 2 * half,
      height: 18,
      "aria-hidden": "true",
    },
    svg("rect", { x: edge, y: 0, width: 2 * (half - edge), height: 18 }),
    svg("line", { x1: half, x2: half, y1: 0, y2: 18 }),
    svg("path", { d: `M${x(low)} 3v12m0 -6H${x(high)}m0 -6v12` }),
    svg("circle", { cx: x(ratio), cy: 9, r: 2.5 }),
  );
}

const changeCell = ({ ratio, ratio_low: low, ratio_high: high }) =>
  ratio !== undefined && [
    formatChange(ratio),
    low !== undefined &&
      html("small", { class: "wide" }, `${formatChange(low)} to ${formatChange(high)}`),
  ];

const verdictColumns = [
  {
    key: "verdict",
    title: "Verdict",
    classes: "word",
    value: (each) => Object.keys(verdictStyles).indexOf(verdictWord(each)),
    cell: (each) => [verdictLabel(each), each.metric !== "time" && small(each.metric)],
  },
  {
    key: "change",
    title: "Change",
    classes: "number",
    value: ({ ratio }) => ratio,
    cell: changeCell,
  },
  { title: "Interval", classes: "wide", cell: intervalBar },
  {
    key: "new",
    title: "New",
    classes: "number wide",
    value: (each) => each.new,
    cell: (each) => [
      formatValue(each.new, each.unit),
      each.base !== undefined && small(`was ${formatValue(each.base, each.unit)}`),
    ],
  },
];
