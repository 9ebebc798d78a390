"""What `kerf.compare` returns, and how it prints and plots."""

import html
from collections.abc import Iterator
from typing import Any

from kerf import _native
from kerf._axes import label_of

Row = dict[str, Any]

FIGURES = ("status", "message", "time_ns", "speedup", "speedup_low", "speedup_high", "error")
COLUMNS = ("name", *FIGURES, "clock", "gb_per_s", "tflop_per_s")
ON_THE_HOST = "timed by the wall clock, as `run` issues no command"


class Table:
    """`rows` has a dict for each problem and function. `pandas.DataFrame(table)` takes them."""

    def __init__(self, axes: list[str]) -> None:
        self.axes = axes
        self.rows: list[Row] = []
        self.warnings: list[str] = []
        self._measured: list[Row] = []  # as the library takes them

    def _add(self, measured: Row, point: Row, warnings: list[str]) -> None:
        """For kerf's own use."""
        lines = [each for each in measured["message"].splitlines() if ON_THE_HOST not in each]
        if measured["status"] == "ok":
            measured["note"] = "wall time" if measured["clock"] == "wall" else ""
            own = [f"{measured['name']}: {each}" for each in lines]
            where = f"{measured['problem']}: " if measured["problem"] else ""
            self.warnings += [
                where + each for each in warnings if where + each not in self.warnings
            ]
            self.warnings += [where + each for each in own]
            lines += warnings
        else:
            measured["note"] = lines[0] if lines else ""
        measured["message"] = "\n".join(lines)

        def rate(key: str, unit: float) -> float | None:
            time, amount = measured["time_ns"], measured[key]
            return amount / time / unit if time and amount is not None else None

        self._measured.append(measured)
        self.rows.append(
            {"name": measured["name"], **point}
            | {key: measured[key] for key in (*FIGURES, "clock")}
            | {"gb_per_s": rate("bytes", 1), "tflop_per_s": rate("flops", 1000)}
        )

    def __getstate__(self) -> Row:
        return vars(self) | {"_measured": [row | {"_record": None} for row in self._measured]}

    @property
    def means(self) -> dict[str, float]:
        """The geometric mean of the speed-ups of each function that has one on every problem."""
        return dict(_native.tabulate(self._measured)[2])

    def __iter__(self) -> Iterator[Row]:
        return iter(self.rows)

    def __len__(self) -> int:
        return len(self.rows)

    def __repr__(self) -> str:
        notes = ["".join(c if c.isprintable() else "?" for c in each) for each in self.warnings]
        text = _native.tabulate(self._measured)[0] + "".join(f"warning: {n}\n" for n in notes)
        return text.rstrip("\n")

    def _repr_html_(self) -> str:
        def line(tag: str, cells: list[str]) -> str:
            return f"<tr>{''.join(f'<{tag}>{html.escape(each)}</{tag}>' for each in cells)}</tr>"

        headings, *rows = _native.tabulate(self._measured)[1]
        body = line("th", headings) + "".join(line("td", row) for row in rows)
        notes = "".join(f"<p>warning: {html.escape(each)}</p>" for each in self.warnings)
        return f"<div><table>{body}</table>{notes}</div>"

    def plot(self, x: str | None = None, y: str = "speedup") -> Any:
        """Gives a matplotlib figure of the column `y` over the axis `x`, by default the first.

        Each combination of the other axes has a panel.
        """
        try:
            from matplotlib import pyplot
        except ImportError:
            raise ImportError("a plot needs matplotlib; run `pip install matplotlib`") from None
        x = x or next(iter(self.axes), "name")
        if x not in (*self.axes, "name") or y not in COLUMNS:
            raise ValueError(f"`x` must be one of the axes, and `y` one of {', '.join(COLUMNS)}")
        panels: dict[str, list[Row]] = {}
        for row in self.rows:
            title = ", ".join(f"{name} {label_of(row[name])}" for name in self.axes if name != x)
            panels.setdefault(title, []).append(row)
        figure, grid = pyplot.subplots(
            len(panels), squeeze=False, figsize=(7, 3.5 * len(panels)), layout="constrained"
        )
        for panel, (title, rows) in zip(grid[:, 0], panels.items(), strict=True):
            _draw(panel, rows, x, y)
            panel.set_title(title, parse_math=False)
        return figure


def _draw(panel: Any, rows: list[Row], x: str, y: str) -> None:
    places = list(dict.fromkeys(label_of(row[x]) for row in rows))
    lines, names = [], list(dict.fromkeys(row["name"] for row in rows))
    for name in names:
        own = [row for row in rows if row["name"] == name and row[y] is not None]
        at = [places.index(label_of(row[x])) for row in own]
        lines += panel.plot(at, [row[y] for row in own], marker="o")
        if y == "speedup":
            low, high = ([row[f"{y}_{end}"] or row[y] for row in own] for end in ("low", "high"))
            panel.vlines(at, low, high, color=lines[-1].get_color())
    panel.set_xticks(range(len(places)), places, parse_math=False)
    panel.set(xlabel=x, ylabel=y)
    panel.set_ylim(bottom=0)
    for text in panel.legend(lines, names).get_texts():
        text.set_parse_math(False)
