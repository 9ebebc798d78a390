// Tables. A column is {title, cell(row), classes}; with {key, value(row)} it can be sorted.

const rowsInPage = 100;
const collator = new Intl.Collator("en", { numeric: true });

const tableRow = (columns, row) =>
  html(
    "tr",
    columns.map((column) => html("td", { class: column.classes }, column.cell(row))),
  );

const tableOf = (headings, body) =>
  box("scroll", html("table", html("thead", html("tr", headings)), body));

function plainTable(columns, rows) {
  const headings = columns.map((column) => html("th", { class: column.classes }, column.title));
  const lines = rows.map((row) => tableRow(columns, row));
  return tableOf(headings, html("tbody", lines));
}

// `sort` is a column's key, behind a minus for descending. Rows with no value come last either way.
function sortedRows(rows, columns, sort) {
  const column = columns.find(({ key }) => key && (sort === key || sort === `-${key}`));
  if (!column) return rows;
  const direction = sort === column.key ? 1 : -1;
  return rows
    .map((row) => [column.value(row), row])
    .sort(([left], [right]) => {
      if (left === undefined || right === undefined)
        return (left === undefined) - (right === undefined);
      return direction * (typeof left === "string" ? collator.compare(left, right) : left - right);
    })
    .map(([, row]) => row);
}

// Searched by the words in `textOf(row)`, and drawn a page at a time: there may be thousands.
function searchableTable({ columns, rows, textOf, controls = [] }) {
  let { q: query = "", sort = "" } = currentRoute().params;
  let found = [];
  const body = html("tbody");
  const count = html("span", { class: "faint", role: "status" });
  const more = html("button", { class: "more", click: addPage }, "Show more");

  function addPage() {
    const shown = body.children.length;
    body.append(...found.slice(shown, shown + rowsInPage).map((row) => tableRow(columns, row)));
    more.hidden = body.children.length === found.length;
  }

  function draw() {
    const words = query.toLowerCase().split(/\s+/);
    const matches = (text) => words.every((word) => text.includes(word));
    found = sortedRows(
      rows.filter((row) => matches(textOf(row).toLowerCase())),
      columns,
      sort,
    );
    count.textContent =
      (found.length < rows.length ? `${found.length} of ` : "") + counted(rows.length, "row");
    columns.forEach(({ key }, at) => {
      if (sort.replace(/^-/, "") !== key) headings[at].removeAttribute("aria-sort");
      else headings[at].setAttribute("aria-sort", sort === key ? "ascending" : "descending");
    });
    body.replaceChildren();
    addPage();
  }

  function change(newQuery, newSort) {
    [query, sort] = [newQuery, newSort];
    rememberInRoute({ q: query, sort });
    draw();
  }

  const headings = columns.map(({ key, title, classes }) =>
    html(
      "th",
      { class: classes },
      key
        ? html("button", { click: () => change(query, sort === key ? `-${key}` : key) }, title)
        : title,
    ),
  );
  const search = html("input", {
    type: "search",
    placeholder: "Search",
    "aria-label": "Search",
    value: query,
    input: () => change(search.value, sort),
  });
  draw();
  return [box("controls", search, controls, count), tableOf(headings, body), more];
}
