// For one search of `kerf tune`: its winner, how it converged, and which axes matter.

const settingText = (setting) =>
  Object.entries(setting)
    .map(([name, value]) => `${name}=${value}`)
    .join(" ");

function convergenceChart({ evaluations }) {
  const points = evaluations
    .map(({ time_ns: time, setting }, at) => ({
      x: at + 1,
      y: time,
      tip: time !== undefined && [formatTime(time), settingText(setting)],
    }))
    .filter(({ tip }) => tip);
  if (points.length === 0) return [];
  let least = Infinity;
  const best = points.map(({ x, y }) => ({ x, y: (least = Math.min(least, y)) }));
  const failed = evaluations.length - points.length;
  return [
    html("h2", "How the search converged"),
    chartKey([
      lineKey(0, "one launch of a setting"),
      ["—", colour("line1"), "the lowest time so far"],
      failed > 0 && ["", colour("faint"), `${counted(failed, "setting")} did not work`],
    ]),
    chart({
      description: "Each setting's time, in the order of the search",
      datasets: [
        { ...lineStyle(0), label: "settings", showLine: false, pointRadius: 3, data: points },
        {
          ...lineStyle(1),
          label: "best",
          pointRadius: 0,
          borderDash: [],
          stepped: true,
          data: best,
        },
      ],
      x: { min: 0, ticks: { precision: 0 }, title: { display: true, text: "evaluation" } },
      y: valueAxis(
        points.map(({ y }) => y),
        formatTime,
      ),
    }),
  ];
}

function finalRound(best) {
  if (!best) return remark("It has no winner: it was stopped, or no setting works.");
  const range = `${formatTime(best.time_low_ns)} to ${formatTime(best.time_high_ns)}`;
  const role = (each) => (each === best ? "winner" : each.level ? "level" : "slower");
  return [
    html("p", `The winner takes ${formatTime(best.time_ns)} (${range}) in fresh launches.`),
    plainTable(
      [
        { title: "Setting", classes: "name", cell: ({ setting }) => settingText(setting) },
        {
          title: "Is",
          classes: "word",
          cell: (each) => [role(each), each.default && small("the default")],
        },
        { title: "Against the winner", classes: "number", cell: changeCell },
      ],
      [best, ...(best.finalists ?? [])],
    ),
  ];
}

function tuningView(params) {
  const searches = new Map(
    report.searches.map((each) => [`${each.problem} on ${each.device}`, each]),
  );
  const name = pickFrom(searches, params.search);
  const search = searches.get(name);
  return [
    html("h1", `Tuning of ${name}`),
    searches.size > 1 && box("controls", routeChooser("Search", searches, "search", name)),
    finalRound(search.best),
    convergenceChart(search),
    search.axes && [
      html("h2", "Which axes matter"),
      plainTable(
        [
          { title: "Axis", classes: "name", cell: ({ axis }) => axis },
          {
            title: "Share in the differences",
            classes: "number",
            cell: ({ share }) => `${Math.round(100 * share)}%`,
          },
        ],
        search.axes,
      ),
    ],
  ];
}
