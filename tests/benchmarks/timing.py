#!/usr/bin/env python3
"""Holds kerf's figures on CUDA against those of programs that share only the kernels.

It needs an NVIDIA GPU, nvcc and Nsight Compute.
"""

import csv
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from harness import Kerf, parser_for, report

SHORT_PAIR = ("agreement/spin/steps:160", "agreement/spin/steps:320")
LARGE_COPY = "agreement/copy/bytes:1073741824"


def metric(result: dict[str, Any], name: str) -> float:
    return float(next(each["value"] for each in result["metrics"] if each["name"] == name))


def profiled(command: Sequence[object], kernel: str, counters: str) -> float:
    """Nsight Compute's counters for the kernel's first call, summed, at the card's own clocks."""
    options = ["--clock-control", "none", "--cache-control", "none", "--print-units", "base"]
    options += ["--csv", "--target-processes", "all", "-k", kernel, "-c", "1"]
    words = ["ncu", *options, "--metrics", counters, *map(str, command)]
    rows = csv.reader(subprocess.check_output(words, text=True).splitlines())
    wanted = counters.split(",")
    return sum(float(row[-1].replace(",", "")) for row in rows if row[-3:-2] and row[-3] in wanted)


def main() -> None:
    kerf = Kerf(parser_for(__doc__).parse_args().build)
    with tempfile.TemporaryDirectory() as folder:
        program = f"{folder}/independent"
        source = Path(__file__).with_name("independent.cu")
        subprocess.run(["nvcc", "-std=c++17", "-arch=native", source, "-o", program], check=True)
        lines = subprocess.check_output([program], text=True).splitlines()
        theirs = {name: float(time) for name, time in map(str.split, lines)}
        run = ["run", "built-in", kerf.plugin("instruments"), "--backend", "cuda"]
        run += ["--db", f"{folder}/db", "--filter"]
        cases = "^agreement|launch/empty|atomic/counter"
        results = kerf(*run, cases).document["results"]
        event_results = kerf(*run, cases, env={"KERF_CUPTI": "off"}).document["results"]
        counted = kerf(*run, LARGE_COPY, "--counters").document["results"][0]
        once = [kerf.program, *run, LARGE_COPY, "--once"]
        their_bytes = profiled(once, "copy", "dram__bytes_read.sum,dram__bytes_write.sum")
    ours = {result["case"]: result["time_ns"] for result in results}
    by_events = {result["case"]: result["time_ns"] for result in event_results}
    for name, time in ours.items():
        figures = f"kerf {time / 1e3:.2f} us, by events {by_events[name] / 1e3:.2f} us"
        if other := theirs.get(name):
            figures += f", independent {other / 1e3:.2f} us: {time / other - 1:+.2%}"
        report(name, figures)
    ratios = (each[SHORT_PAIR[1]] / each[SHORT_PAIR[0]] for each in (ours, by_events, theirs))
    report(
        "the short pair's ratio: kerf; events; independent", "; ".join(f"{r:.3f}" for r in ratios)
    )
    our_bytes = metric(counted, "hw.dram_bytes")
    figures = f"kerf {our_bytes:.0f}, ncu {their_bytes:.0f}: {our_bytes / their_bytes - 1:+.2%}"
    report("DRAM bytes of the large copy", figures)
    report("device", results[0]["device"])


if __name__ == "__main__":
    main()
