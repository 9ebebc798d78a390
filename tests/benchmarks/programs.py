#!/usr/bin/env python3
"""Measures what the tracer of `kerf run --command` adds to a program's time and memory.

The program runs alone and under kerf in turns. GNU time must be installed.
"""

import shlex
import subprocess
import tempfile
from pathlib import Path
from statistics import median

from harness import Kerf, parser_for, report


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("command", help="the program and its arguments, as one word")
    parser.add_argument("--device", default="pocl")
    parser.add_argument("--trials", type=int, default=5)
    options = parser.parse_args()
    alone: list[list[float]] = []
    traced: list[list[float]] = []
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "log")
        timed = f"time --append -o {log} -f '%e %M' {options.command}"

        def first_run() -> list[float]:
            """On CUDA, the later ones have no tracer."""
            figures = list(map(float, log.read_text().split()[:2]))
            log.unlink()
            return figures

        # kerf gives a program this setting too.
        plain = ["env", "POCL_AFFINITY=1", *shlex.split(timed)]
        words = ["--device", options.device, "--launches", 1, "--timeout", 3600]
        for _ in range(options.trials):
            subprocess.run(plain, check=True, stdout=subprocess.DEVNULL)
            alone.append(first_run())
            run = Kerf(options.build)("run", "--command", timed, *words, "--db", f"{folder}/db")
            traced.append(first_run())
    whole = run.document["results"][0]
    calls = next(each["value"] for each in whole["metrics"] if each["name"] == "calls")
    seconds, memory = (
        [median(run[at] for run in side) for side in (alone, traced)] for at in (0, 1)
    )
    report(f"{calls:.0f} calls, alone and traced", f"{seconds[0]:.2f} s, {seconds[1]:.2f} s")
    added = f"{seconds[1] / seconds[0] - 1:+.1%}, {(seconds[1] - seconds[0]) / calls * 1e6:.2f} us"
    report("added to the whole, and to a call", added)
    report("peak memory, alone and traced", "{:.0f} KiB, {:.0f} KiB".format(*memory))


if __name__ == "__main__":
    main()
