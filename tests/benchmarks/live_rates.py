#!/usr/bin/env python3
"""Measures the false alarms and the reach of `kerf ab` and `kerf compare BASE NEW` on a device.

The slower builds come from the tests' adjustable plugin, a chain of dependent integer steps.
"""

import argparse
import statistics
import tempfile
import time
from pathlib import Path

from harness import Kerf, Rate, parser_for, report

FOUR_CASES = (
    "^(atomic/counter/|compute/fma/type:float/threads:8192|fft/radix2/n:65536"
    "|reduce/grid_stride/op:sum/type:float/n:1048576)"
)


def measure_ab(kerf: Kerf, arguments: argparse.Namespace, check: str, *words: object) -> None:
    red = Rate()
    seconds = []
    for _ in range(arguments.trials):
        start = time.monotonic()
        outcome = kerf("ab", *words, *arguments.common, "--threshold", arguments.threshold)
        seconds.append(time.monotonic() - start)
        red.add(outcome.status == 1)
    base = format(outcome.document["comparisons"][0]["base"] / 1e3, ".0f")
    timing = f"median {statistics.median(seconds):.1f} s, longest {max(seconds):.1f} s"
    report(check, f"{red}; {timing}; the first case takes {base} us")


def measure_two_runs(kerf: Kerf, arguments: argparse.Namespace) -> None:
    same, heavier, slower_host = Rate(), Rate(), Rate()
    work = {"WORK": str(arguments.work)}
    for _ in range(arguments.trials):
        runs = [
            kerf("run", kerf.plugin("adjustable"), *arguments.common, env=env).document["run"]["id"]
            for env in (
                work,
                work,
                {"WORK": str(arguments.work * 5 // 2)},
                work | {"HOST_US": "1500"},
            )
        ]
        compared = [kerf("compare", runs[0], run, "--db", arguments.database) for run in runs[1:]]
        same.add(compared[0].status == 1)
        heavier.add(bool(compared[1].regressed()))
        slower_host.add(bool(compared[2].regressed("enqueue")))
    report("compare, unchanged: red", same)
    report("compare, 2.5x the work: flagged", heavier)
    report("compare, host 1.5 ms slower: flagged as enqueue", slower_host)


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("checks", nargs="+", choices=["four-cases", "same", "more", "two-runs"])
    parser.add_argument("--device", default="pocl")
    parser.add_argument("--trials", type=int, default=30)
    parser.add_argument("--threshold", default="5%")
    parser.add_argument("--work", type=int, default=2000, help="steps of the kernel")
    parser.add_argument("--more", type=float, default=10, help="percent more work on side b")
    arguments = parser.parse_args()
    kerf = Kerf(arguments.build)

    def sides(work_b: int) -> list[object]:
        plugin = kerf.plugin("adjustable")
        return [plugin, plugin, "--env-a", f"WORK={arguments.work}", "--env-b", f"WORK={work_b}"]

    with tempfile.TemporaryDirectory() as folder:
        arguments.database = Path(folder) / "kerf.db"
        arguments.common = ["--device", arguments.device, "--db", arguments.database]
        if "four-cases" in arguments.checks:
            words = ["built-in", "built-in", "--filter", FOUR_CASES]
            measure_ab(kerf, arguments, "ab, four unchanged built-in cases: red", *words)
        if "same" in arguments.checks:
            measure_ab(kerf, arguments, "ab, unchanged: red", *sides(arguments.work))
        if "more" in arguments.checks:
            heavier = sides(round(arguments.work * (1 + arguments.more / 100)))
            measure_ab(kerf, arguments, f"ab, {arguments.more:g}% more work: found", *heavier)
        if "two-runs" in arguments.checks:
            measure_two_runs(kerf, arguments)


if __name__ == "__main__":
    main()
