// Every case on every device.

function latestTime({ series, comparisons }) {
  return (
    comparisons.find(({ metric }) => metric === "time")?.new ??
    (series && series.times.counts.at(-1) * series.times.unit)
  );
}

function casesView() {
  const lastStep = ({ series }) => series?.changes.at(-1);
  const worstOf = ({ comparisons }) => comparisons.find((each) => each.stands_out);
  const runCount = ({ series }) => series?.run_steps.filter((step) => step !== 0).length ?? 0;
  const rows = [...subjects.values()].sort((left, right) =>
    collator.compare(left.name, right.name),
  );
  return [
    html("h1", "Cases"),
    searchableTable({
      rows,
      textOf: (subject) => `${subject.name} ${subjectPlace(subject)}`,
      columns: [
        nameColumn((subject) => subject),
        {
          key: "time",
          title: "Time",
          classes: "number",
          value: latestTime,
          cell: (subject) => formatValue(latestTime(subject), "ns"),
        },
        {
          ...verdictColumns[0],
          classes: "word wide",
          value: (subject) => worstOf(subject) && verdictColumns[0].value(worstOf(subject)),
          cell: (subject) => worstOf(subject) && verdictColumns[0].cell(worstOf(subject)),
        },
        {
          key: "step",
          title: "Last step",
          classes: "number",
          value: (subject) => lastStep(subject)?.ratio,
          cell: (subject) => lastStep(subject) && stepLabel(lastStep(subject).ratio),
        },
        {
          key: "since",
          title: "Since",
          classes: "number wide",
          value: (subject) => runs.get(lastStep(subject)?.run)?.position,
          cell: (subject) => lastStep(subject) && `run ${lastStep(subject).run}`,
        },
        {
          key: "runs",
          title: "Runs",
          classes: "number wide",
          value: runCount,
          cell: (subject) => `${runCount(subject)}`,
        },
        { title: "History", classes: "wide", cell: ({ series }) => sparkline(series) },
      ],
    }),
  ];
}
