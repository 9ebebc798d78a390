"""What `time` and `ab` return, and how it prints."""

import html
from dataclasses import dataclass
from typing import Any, ClassVar

from kerf._native import format_time

MOST_SHARES_SHOWN = 8


def _brief(kernel: str) -> str:
    """A library's templates have names of hundreds of letters."""
    return kernel if len(kernel) <= 40 else kernel.partition("<")[0].rpartition("::")[2]


def _as_text(title: str, rows: list[tuple[str, str]], sentences: list[str]) -> str:
    width = max(len(name) for name, _ in rows)
    lines = [title, *(f"  {name:<{width}}  {value}" for name, value in rows), *sentences]
    return "\n".join("".join(c if c.isprintable() else "?" for c in line) for line in lines)


def _as_html(title: str, rows: list[tuple[str, str]], sentences: list[str]) -> str:
    cells = "".join(
        f'<tr><th align="left">{html.escape(name)}</th><td>{html.escape(value)}</td></tr>'
        for name, value in rows
    )
    notes = "".join(f"<p>{html.escape(sentence)}</p>" for sentence in sentences)
    return f"<div><p><b>{html.escape(title)}</b></p><table>{cells}</table>{notes}</div>"


@dataclass(frozen=True, repr=False)
class Result:
    """The medians over the iterations. A time that is unknown is None."""

    time_ns: float  # the one that `clock` names
    device_ns: float | None  # for which the device was busy
    span_ns: float | None  # from the first command's start to the last one's end
    wall_ns: float  # from the call until the device is idle
    enqueue_ns: float  # inside the call, less its waits for the device
    clock: str  # device, span or wall; or on CUDA the name of the records that gave the device time
    commands: int  # in one iteration
    shares: dict[str, float]  # each kernel's part of the device time, from 0 to 1, largest first
    metrics: dict[str, float]
    samples_ns: list[float]
    quartiles_ns: tuple[float, float]
    throttled_samples: int  # taken while the card held its clocks down
    has_tracer_cost: bool  # the wall and enqueue times hold what CUPTI leaves in a process
    devices: list[str]
    verified: bool
    summary: str  # what dominates
    warnings: list[str]
    _record: ClassVar[Any] = None  # for storing it; no field, as it cannot be copied

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_record": None}

    def _parts(self) -> tuple[str, list[tuple[str, str]], list[str]]:
        low, high = map(format_time, self.quartiles_ns)
        title = f"{format_time(self.time_ns)} by the {self.clock} clock"
        if self.devices:
            title += f" on {' and '.join(self.devices)}"
        times = {
            "device": self.device_ns,
            "span": self.span_ns,
            "wall": self.wall_ns,
            "enqueue": self.enqueue_ns,
        }
        rows = [(name, format_time(time)) for name, time in times.items() if time is not None]
        if self.has_tracer_cost:
            rows[-2:] = [(name, f"at most {time}") for name, time in rows[-2:]]
        shares = [f"{_brief(name)} {share:.0%}" for name, share in self.shares.items()]
        if len(shares) > MOST_SHARES_SHOWN:
            shares[MOST_SHARES_SHOWN:] = [f"and {len(shares) - MOST_SHARES_SHOWN} more"]
        rows.append(("commands", f"{self.commands}: {', '.join(shares)}".removesuffix(": ")))
        rows.append(("samples", f"{len(self.samples_ns)}, half of them from {low} to {high}"))
        if clock := self.metrics.get("gpu_clock"):
            throttled = f", {self.throttled_samples} samples throttled"
            rows.append(("card", f"{clock:.0f} MHz{throttled if self.throttled_samples else ''}"))
        return title, rows, [self.summary, *(f"warning: {each}" for each in self.warnings)]

    def __repr__(self) -> str:
        return _as_text(*self._parts())

    def _repr_html_(self) -> str:
        return _as_html(*self._parts())


def result_of(fields: dict[str, Any]) -> Result:
    shares = {
        name.removeprefix("share:"): percent / 100
        for name, percent in sorted(fields["metrics"].items(), key=lambda entry: -entry[1])
        if name.startswith("share:")
    }
    warnings = fields.pop("message").splitlines()
    record = fields.pop("_record")
    result = Result(**fields, shares=shares, warnings=warnings)
    vars(result)["_record"] = record
    return result


@dataclass(frozen=True, repr=False)
class Comparison:
    """The verdict on `new` against `old`. A ratio above 1 is slower."""

    verdict: str  # regression, improvement, unchanged or inconclusive
    ratio: float | None
    ratio_low: float | None
    ratio_high: float | None
    pairs: int
    message: str
    old: Result
    new: Result
    enqueue: "Comparison | None"  # the same for the enqueue time

    def _headline(self) -> str:
        if self.ratio is None:
            return self.verdict
        headline = f"{self.verdict}: {self.ratio:.3f} times as long"
        if self.ratio_low is None or self.ratio_high is None:
            return headline
        return f"{headline} ({self.ratio_low:.3f} to {self.ratio_high:.3f})"

    def _parts(self) -> tuple[str, list[tuple[str, str]], list[str]]:
        sides = {"old": self.old, "new": self.new}
        rows = [
            (name, f"{format_time(side.time_ns)}, enqueue {format_time(side.enqueue_ns)}")
            for name, side in sides.items()
        ]
        rows.append(("pairs", str(self.pairs)))
        notes = [self.message] if self.message else []
        if self.enqueue and self.enqueue.verdict in ("regression", "improvement"):
            notes.append(f"The host's enqueue time shows a change, {self.enqueue._headline()}.")
        for name, side in sides.items():
            notes += [f"warning on {name}: {each}" for each in side.warnings]
        return self._headline(), rows, notes

    def __repr__(self) -> str:
        return _as_text(*self._parts())

    def _repr_html_(self) -> str:
        return _as_html(*self._parts())
