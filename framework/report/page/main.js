// Draws the view that the address names.

const views = new Map([
  ["changes", { title: "Changes", draw: changesView }],
  ["cases", { title: "Cases", draw: casesView }],
  ["case", { tab: "cases", draw: caseView }],
  ["parameters", { title: "Parameters", draw: sweepView }],
  ["roofline", { title: "Roofline", draw: rooflineView }],
  ["devices", { title: "Devices", draw: devicesView }],
  ["drivers", { title: "Drivers", draw: driversView }],
]);
if (report.runs.length === 0) views.clear();
if (report.searches.length > 0) views.set("tuning", { title: "Tuning", draw: tuningView });

function drawView() {
  const { view, params } = currentRoute();
  const name = pickFrom(views, view);
  const { tab = name, draw } = views.get(name);
  const tabs = [...views]
    .filter(([, { title }]) => title)
    .map(([each, { title }]) =>
      html("a", { href: linkTo(each), "aria-current": each === tab && "page" }, title),
    );
  document.querySelector("nav").replaceChildren(...tabs);
  destroyCharts();
  const main = document.querySelector("main");
  main.replaceChildren(...present(draw(params)));
  document.title = `${main.querySelector("h1").textContent} · kerf`;
}

// A choice within a view keeps the reader's place; another view starts at its top.
addEventListener("hashchange", ({ oldURL, newURL }) => {
  const place = oldURL.split("?")[0] === newURL.split("?")[0] ? scrollY : 0;
  drawView();
  document.querySelector("main").focus({ preventScroll: true });
  scrollTo(0, place);
});
// A canvas does not follow the style sheet.
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawView);
document.getElementById("version").textContent = report.kerf_version;
drawView();
