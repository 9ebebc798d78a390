// Numbers and verdicts, in the words of kerf's terminal output.

function formatNumber(value, digits = 3) {
  const whole = value === 0 ? 1 : Math.floor(Math.log10(Math.abs(value.toPrecision(digits)))) + 1;
  return value.toFixed(Math.min(Math.max(digits - whole, 0), 9));
}

function formatTime(nanoseconds, digits = 3) {
  const units = ["ns", "µs", "ms", "s"];
  let value = nanoseconds;
  while (units.length > 1 && value >= 999.5) {
    value /= 1000;
    units.shift();
  }
  return `${formatNumber(value, digits)} ${units[0]}`;
}

function formatValue(value, unit = "") {
  if (value === undefined) return "";
  if (unit === "ns" && value >= 0) return formatTime(value);
  return `${Number.isInteger(value) ? value : formatNumber(value)} ${unit}`.trim();
}

function formatChange(ratio) {
  if (ratio >= 2) return `${formatNumber(ratio)}×`;
  const percent = Math.abs(ratio - 1) * 100;
  return `${ratio < 1 ? "−" : "+"}${percent.toFixed(percent < 1 ? 2 : 1)}%`;
}

const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const deviceTitle = (name, version) => (version ? `${name}, driver ${version}` : name);
const shortCommit = (commit, digits = 10) =>
  /^[0-9a-f]{40,}$/.test(commit) ? commit.slice(0, digits) : commit;
const arrowOf = (ratio) => (ratio > 1 ? "▲" : "▼");
const toneOf = (ratio) => (ratio > 1 ? "bad" : "good");

const verdictStyles = {
  broken: { mark: "✖", tone: "bad", isNotable: true },
  missing: { mark: "∅", tone: "bad", isNotable: true },
  regression: { mark: "▲", tone: "bad", isNotable: true },
  improvement: { mark: "▼", tone: "good", isNotable: true },
  suspect: { mark: "△", tone: "wary", isNotable: true },
  inconclusive: { mark: "?", tone: "faint" },
  new: { mark: "+", tone: "faint" },
  unchanged: { mark: "=", tone: "faint" },
};
const verdictWord = ({ verdict, suspect }) => (suspect ? "suspect" : verdict);
