#!/usr/bin/env python3
"""Holds kerf's times on CUDA against those of a program that shares only the kernels.

It needs an NVIDIA GPU and nvcc.
"""

import subprocess
import tempfile
from pathlib import Path

from harness import Kerf, parser_for, report


def main() -> None:
    kerf = Kerf(parser_for(__doc__).parse_args().build)
    with tempfile.TemporaryDirectory() as folder:
        program = f"{folder}/independent"
        source = Path(__file__).with_name("independent.cu")
        subprocess.run(["nvcc", "-std=c++17", "-arch=native", source, "-o", program], check=True)
        lines = subprocess.check_output([program], text=True).splitlines()
        theirs = {name: float(time) for name, time in map(str.split, lines)}
        words = ["--filter", "^agreement|launch/empty", "--backend", "cuda", "--db", f"{folder}/db"]
        results = kerf("run", "built-in", kerf.plugin("instruments"), *words).document["results"]
    for result in results:
        ours = result["time_ns"]
        figures = f"kerf {ours / 1e3:.2f} us"
        if other := theirs.get(result["case"]):
            figures += f", independent {other / 1e3:.2f} us: {ours / other - 1:+.2%}"
        report(result["case"], figures)
    report("device", results[0]["device"])


if __name__ == "__main__":
    main()
