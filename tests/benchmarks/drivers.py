#!/usr/bin/env python3
"""Measures how `kerf ab` qualifies drivers, and how the gate sees one that is replaced in place.

The copies and the replaced driver are PoCL behind tests/plugins/fake_driver.
"""

import argparse
import os
import shutil
import statistics
import tempfile
import time
from pathlib import Path

from harness import Kerf, Rate, parser_for, report
from paired_nights import KERNEL, SUITE

CASES = (
    "atomic/(counter|histogram)|fma/type:float|fft/(pass|tuned|radix2/n:65536)|tuned_copy"
    "|memory/read|(tree|grid_stride)/op:sum/type:float|tuned_sum|matmul/n:96/fused:1"
)


def copy_of_driver(kerf: Kerf, name: str) -> Path:
    file = Path(f"{name}.so").absolute()
    shutil.copy(kerf.plugin("fake_driver"), file)
    Path(f"{file}.version").write_text(name)
    return file


def versions(kerf: Kerf, arguments: argparse.Namespace) -> None:
    words = ["--filter", CASES, *(word for icd in arguments.icd for word in ("--icd", icd))]
    kerf("run", *words, "--device", "pocl", "--launches", 1)  # fills the drivers' caches
    start = time.monotonic()
    kerf("run", *words, "--device", "pocl")
    middle = time.monotonic()
    found = kerf("ab", *words).document
    plain, paired = middle - start, time.monotonic() - middle
    report("`ab` over a plain run", f"{paired:.0f} s over {plain:.0f} s: {paired / plain:.2f}")
    times = [each for each in found["comparisons"] if each["metric"] == "time"]
    widths = [100 * ((each["ratio_high"] / each["ratio_low"]) ** 0.5 - 1) for each in times]
    report("  its intervals", f"median ±{statistics.median(widths):.0f}%, most ±{max(widths):.0f}%")


def copies(kerf: Kerf, arguments: argparse.Namespace) -> None:
    words = [word for name in "abcd" for word in ("--icd", copy_of_driver(kerf, name))]
    false = Rate()
    for _ in range(arguments.trials):
        drivers = kerf("ab", "--filter", arguments.filter, *words).document["drivers"]
        verdicts = {
            each["verdict"] for own in drivers for each in own["comparisons"] + own["steps"]
        }
        false.add(bool(verdicts - {"unchanged", "inconclusive"}))
    report("four copies of one driver: tries with a finding", false)


def replaced(kerf: Kerf, arguments: argparse.Namespace) -> None:
    Path("spin.cl").write_text(KERNEL)
    Path("spin.yaml").write_text(SUITE.format(threads=1024))
    Path("work.h").write_text("")
    first, second = Rate(), Rate()
    for trial in range(arguments.trials):
        driver = copy_of_driver(kerf, "1.0")
        night = ["run", "spin.yaml", "--compare", "--icd", driver, "--device", "Card"]
        blamed: list[set[str]] = []
        for work in (2000, 2000, 2000, 2600, 2600):
            if len(blamed) == 3:
                driver.write_bytes(driver.read_bytes() + b"another build")
            Path(f"{driver}.options").write_text(f"-DWORK={work}")
            rows = kerf(*night, "--db", f"{trial}.db").document["comparisons"]
            blamed.append({each["cause"] for each in rows if each["verdict"] == "regression"})
        first.add(blamed[3] == {"driver"})
        second.add({"driver"} in blamed[3:])
    report("30% slower in place: red with the cause driver that night", first)
    report("  by the second night", second)


def main() -> None:
    checks = {check.__name__: check for check in (versions, copies, replaced)}
    parser = parser_for(__doc__)
    parser.add_argument("checks", nargs="+", choices=list(checks))
    parser.add_argument("--icd", type=os.path.abspath, action="append", help="for `versions`")
    parser.add_argument("--filter", default=CASES, help="for `copies`")
    parser.add_argument("--trials", type=int, default=20)
    arguments = parser.parse_args()
    kerf = Kerf(arguments.build.resolve())
    os.environ.setdefault("FAKE_REAL", Path("/etc/OpenCL/vendors/pocl.icd").read_text().strip())
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name in arguments.checks:
            checks[name](kerf, arguments)


if __name__ == "__main__":
    main()
