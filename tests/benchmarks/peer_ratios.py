#!/usr/bin/env python3
"""Times the tuned kernels beside cuFFT, CUB, VkFFT, the driver's copy and clpeak.

It prints one table for each device. A ratio is kerf's time over the best peer's, on the better back
end of each, so below 1 is faster. A GPU has the full table, and a CPU the FFTs at 2^21 points.
"""

import re
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness import Kerf, parser_for

LENGTHS = (8, 10, 12, 16, 20)
READ_BYTES = 2**31
FMA_THREADS = 2**22
FMA_FLOPS = 2 * 16 * 512 * FMA_THREADS  # chains and steps, as in plugins/compute/compute.cpp

Results = list[dict[str, Any]]


@dataclass
class Row:
    title: str
    ours: str  # a regular expression for case names, as is `peers`
    most: float  # the target for the ratio
    peers: str = ""
    clpeak: str = ""  # the heading of its test, if it is the peer
    work: float = 0  # in the bytes or FLOPs of that test


def fft_row(length: int, points: int, most: float) -> Row:
    size = f"n:{2**length}/batch:{2 ** (points - length)}"
    peers = f"peers/(cufft|vkfft)/{size}/place:.*"
    return Row(f"FFTs of 2^{length}, 2^{points} points", f"fft/tuned/{size}", most, peers)


def gpu_rows() -> list[Row]:
    def against_clpeak(title: str, ours: str, heading: str, work: float) -> Row:
        return Row(title, ours, 1 / 0.98, clpeak=heading, work=work)

    copy, total = f"bytes:{2**30}", f"n:{2**28}"
    fma = f"compute/fma/type:{{}}/threads:{FMA_THREADS}"
    return [
        Row("copy of 1 GiB", f"memory/tuned_copy/{copy}", 1 / 0.99, f"peers/device_copy/{copy}"),
        Row("sum of 2^28 floats", f"reduce/tuned_sum/{total}", 1.02, f"peers/cub_sum/{total}"),
        *(fft_row(length, 25, 1.05 if length <= 12 else 1.15) for length in LENGTHS),
        against_clpeak("read of 2 GiB", f"memory/read/bytes:{READ_BYTES}", "Global", READ_BYTES),
        against_clpeak("fp32 FMA", fma.format("float"), "Single", FMA_FLOPS),
        against_clpeak("fp64 FMA", fma.format("double"), "Double", FMA_FLOPS),
    ]


def clpeak_rates(model: str) -> dict[str, float]:
    """The best rate over the vector widths, in units a nanosecond, by a heading's first word."""
    if not shutil.which("clpeak"):
        return {}
    tests = ["--global-bandwidth", "--compute-sp", "--compute-dp"]
    command = ["clpeak", "--use-event-timer", *tests]
    text = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    rates: dict[str, float] = {}
    device = heading = ""
    for line in map(str.strip, text.splitlines()):
        if line.startswith("Device:"):
            device = line.removeprefix("Device:").strip()
        elif line.endswith(("(GBPS)", "(GFLOPS)")):
            heading = re.split("[ -]", line)[0]
        elif device == model and (rate := re.fullmatch(r"(float|double)\d*\s*: ([\d.]+)", line)):
            rates[heading] = max(rates.get(heading, 0), float(rate[2]))
    return rates


def split_device(result: dict[str, Any]) -> tuple[str, str]:
    """`NVIDIA H100 [opencl/nvidia]` is that model on the back end `opencl`."""
    model, _, rest = result["device"].partition(" [")
    return model, re.split(r"[/\]]", rest)[0]


def print_row(row: Row, results: Results, rates: dict[str, float]) -> None:
    def matching(pattern: str) -> Results:
        return [each for each in results if re.fullmatch(pattern, each["case"])]

    ours = {split_device(each)[1]: each["time_ns"] for each in matching(row.ours)}
    peers = [
        (each["time_ns"], f"{each['case'].split('/')[1]} on {split_device(each)[1]}")
        for each in matching(row.peers)
    ]
    if row.clpeak in rates:
        peers.append((row.work / rates[row.clpeak], "clpeak, at its rate"))
    line = f"{row.title:<28}"
    for backend in ("cuda", "opencl"):
        line += f"{ours[backend] / 1000:>11.1f}" if backend in ours else f"{'-':>11}"
    if ours and peers:
        time, name = min(peers)
        ratio = min(ours.values()) / time
        verdict = "met" if ratio <= row.most else "MISSED"
        line += f"{time / 1000:>11.1f}  {name:<23}{ratio:>6.3f}{row.most:>8.3f}  {verdict}"
    print(line, flush=True)


def print_tables(rows: list[Row], results: Results) -> None:
    for model in sorted({split_device(each)[0] for each in results}):
        mine = [each for each in results if split_device(each)[0] == model]
        rates = clpeak_rates(model) if any(row.clpeak for row in rows) else {}
        print(f"{model}, driver {mine[-1]['driver_version']}")
        print(f"{'':<28}{'CUDA µs':>11}{'OpenCL µs':>11}{'peer µs':>11}{'ratio':>31}{'target':>8}")
        for row in rows:
            print_row(row, mine, rates)


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--device", required=True, help="as for kerf run, such as nvidia or pocl")
    parser.add_argument("--cpu", action="store_true", help="the table for a CPU")
    parser.add_argument("--launches", type=int, default=5)
    options = parser.parse_args()
    libraries = options.build / "lib" / "kerf"

    def measure(rows: list[Row], *more: str) -> Results:
        names = "|".join(name for row in rows for name in (row.ours, row.peers) if name)
        words = ["--device", options.device, "--launches", options.launches, *more]
        with tempfile.TemporaryDirectory() as folder:
            words += ["--filter", f"^({names})$", "--db", Path(folder) / "kerf.db"]
            run = Kerf(options.build)("run", libraries / "plugins", libraries / "peers", *words)
        return [each for each in run.document["results"] if each["status"] == "ok"]

    if not options.cpu:
        print_tables(gpu_rows(), measure(gpu_rows()))
        return
    rows = [fft_row(length, 21, 1) for length in LENGTHS]
    results: Results = []
    for length, row in zip(LENGTHS, rows, strict=True):
        sizes = ["--param", f"n={2**length}", "--param", f"batch={2 ** (21 - length)}"]
        results += measure([row], *sizes)
    print_tables(rows, results)


if __name__ == "__main__":
    main()
