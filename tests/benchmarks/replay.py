#!/usr/bin/env python3
"""How close the tuner's search comes to the optimum of spaces in which every setting was measured.

A space is a JSON file, gzipped or not, with `axes`, a map from names to lists of values, and
`rows`: a value for each axis and then the cost, or null where the setting failed. A setting with no
row breaks a constraint. The figure is the optimum's cost over that of the best setting found.
"""

import gzip
import json
import subprocess
from pathlib import Path
from statistics import mean
from typing import Any

from harness import parser_for, report


def read_space(path: Path) -> dict[str, Any]:
    """With each row's values as their positions on the axes."""
    data = path.read_bytes()
    space = json.loads(gzip.decompress(data) if path.suffix == ".gz" else data)
    axes = [[str(value) for value in values] for values in space["axes"].values()]
    rows = [
        [[axis.index(str(value)) for axis, value in zip(axes, row[:-1], strict=True)], row[-1]]
        for row in space["rows"]
    ]
    return {"axes": axes, "rows": rows}


def closeness(optimum: float, costs: list[float | None]) -> float:
    return max((optimum / cost for cost in costs if cost is not None), default=0)


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("spaces", type=Path, nargs="+")
    parser.add_argument("--strategy", choices=["model", "random", "exhaustive"], default="model")
    parser.add_argument("--seeds", type=int, default=10, help="how many, from --seed on")
    parser.add_argument("--evaluations", type=int, nargs="+", default=[50, 200])
    options = parser.parse_args()
    most = max(options.evaluations)
    figures: dict[int, list[float]] = {count: [] for count in options.evaluations}
    choice_ms: list[float] = []
    for path in options.spaces:
        space = read_space(path)
        optimum = min(cost for _, cost in space["rows"] if cost is not None)
        seeds = list(range(options.seed, options.seed + options.seeds))
        order = {**space, "strategy": options.strategy, "evaluations": most, "seeds": seeds}
        lines = subprocess.check_output(
            [options.build / "tests" / "kerf_replay_search"], input=json.dumps(order), text=True
        )
        searches = [json.loads(line) for line in lines.splitlines()]
        for count, column in figures.items():
            column.append(mean(closeness(optimum, each["costs"][:count]) for each in searches))
            report(f"{path.name}, after {count} settings", f"{column[-1]:.3f}")
        choice_ms += [ms for each in searches for ms in each["choice_ms"][-20:]]
    for count, column in figures.items():
        report(f"all spaces, after {count} settings", f"{mean(column):.3f}")
    report("each of the last 20 choices", f"{mean(choice_ms):.1f} ms, {max(choice_ms):.1f} at most")


if __name__ == "__main__":
    main()
