#!/usr/bin/env python3
"""Captures real programs with no flag, and counts the replays that are verified and as quick.

It needs CLBlast, clFFT, clpeak, PyOpenCL and Reikna, and takes the first OpenCL device.
"""

import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from harness import Kerf, parser_for, report

PYTHON = """
import numpy as np, pyopencl as cl, pyopencl.array, pyopencl.clmath
queue = cl.CommandQueue(cl.create_some_context(interactive=False))
x = cl.array.to_device(queue, np.random.rand(16 * SIDE**2).astype("f4"))
for _ in range(20):
    cl.array.sum(cl.clmath.sin(x) * x).get()
"""
REIKNA = """
import numpy as np, reikna.cluda, reikna.fft
thread = reikna.cluda.ocl_api().Thread.create()
x = thread.to_device(np.random.rand(2 * SIDE, 4 * SIDE).astype("f4").view("c8"))
y, fft = thread.empty_like(x), reikna.fft.FFT(x).compile(thread)
for _ in range(20):
    fft(y, x)
y.get()
"""


def programs(folder: str, side: int) -> dict[str, list[str]]:
    source = Path(__file__).with_name("library_program.c")
    libraries = ["-lclblast", "-lclFFT", "-lOpenCL"]
    subprocess.run(
        ["cc", f"-DSIDE={side}", source, "-o", f"{folder}/program", *libraries], check=True
    )
    return {
        "CLBlast": [f"{folder}/program", "gemm"],
        "clFFT": [f"{folder}/program", "fft"],
        "PyOpenCL": [sys.executable, "-c", f"SIDE = {side}" + PYTHON],
        "Reikna": [sys.executable, "-c", f"SIDE = {side}" + REIKNA],
        "clpeak": ["clpeak"],
    }


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("only", nargs="*", help="names of programs (default: all)")
    parser.add_argument("--side", type=int, default=512, help="of the data; 2048 suits a GPU")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for name, command in programs(folder, options.side).items():
            if options.only and name not in options.only:
                continue
            out = Path(folder, name)
            start = time.monotonic()
            capture = [str(Kerf(options.build).program), "capture", "--out", str(out), "--"]
            # clpeak fails where one of the machine's drivers has no device.
            subprocess.run([*capture, *command], stdout=subprocess.DEVNULL, check=name != "clpeak")
            rows = (out / "kernels.txt").read_text().splitlines()[1:]
            verified = sum(" verified" in row for row in rows)
            apart = sum(bool(re.search(r"[%×]: the ", row)) for row in rows)
            figures = f"{verified} of {len(rows)} verified, {apart} over 10% apart"
            report(name, f"{figures}; {time.monotonic() - start:.0f} s")


if __name__ == "__main__":
    main()
