// What changed for a case, and how to find the commit.

function diffLine(line) {
  const tone = /^(---|\+\+\+) /.test(line)
    ? "file"
    : { "+": "added", "-": "removed", "@": "faint" }[line[0]];
  return span(tone, `${line}\n`);
}

// A page that is not served over HTTPS has no clipboard, so the text is selected in any case.
function copyable(text) {
  const shown = html("pre", text);
  async function click({ currentTarget: button }) {
    getSelection().selectAllChildren(shown);
    await navigator.clipboard?.writeText(text);
    button.textContent = navigator.clipboard ? "Copied" : "Selected";
  }
  return box("command", shown, html("button", { class: "more", click }, "Copy"));
}

function explanationSection({ comparisons }) {
  const explanations = (report.explanations ?? []).filter(({ result }) =>
    comparisons.some((each) => each.result === result),
  );
  const searched = comparisons.find((each) => each.bisect);
  if (explanations.length === 0 && !searched) return [];
  return [
    html("h2", "What changed"),
    explanations.map(({ summary, diff, details }) => {
      const lines = diff?.trimEnd().split("\n");
      return [
        html("p", summary),
        lines &&
          fold(
            `The diff of its code, ${counted(lines.length, "line")}`,
            html("pre", { class: "diff" }, lines.map(diffLine)),
          ),
        details && fold("Options, driver, commits and figures", html("pre", details)),
      ];
    }),
    searched && [
      html(
        "p",
        "It was last good at ",
        commitLink(searched.last_good_commit),
        ", and first bad at ",
        commitLink(searched.first_bad_commit),
        `. ${report.bisect_advice}`,
      ),
      copyable(searched.bisect),
    ],
  ];
}
