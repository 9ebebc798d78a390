#!/usr/bin/env python3
"""Gives kerf and Kernel Tuner the same time for the GEMM of examples/tuning, and judges by kerf ab.

It needs the package kernel_tuner, and PyOpenCL or, for --backend cuda, CuPy.
"""

import importlib
import json
import shutil
import tempfile
import time
from pathlib import Path
from typing import Any

from harness import Kerf, parser_for, report

EXAMPLE = Path(__file__).parents[2] / "examples" / "tuning"
AXES = {
    "TM": [16, 32, 64, 128],
    "TN": [16, 32, 64, 128],
    "TK": [8, 16, 32],
    "WM": [1, 2, 4, 8],
    "WN": [1, 2, 4, 8],
    "VECTOR": [1, 2, 4],
    "UNROLL": [1, 2, 4, 8],
    "SPREAD": [0, 1],
}
IN_CUDA = {
    "kernel void": 'extern "C" __global__ void',
    "global const": "const",
    "global float": "float",
    "local Vector": "__shared__ Vector",
    "local const": "const",
    "restrict": "__restrict__",
    "get_local_id(0)": "threadIdx.x",
    "get_local_id(1)": "threadIdx.y",
    "get_group_id(0)": "blockIdx.x",
    "get_group_id(1)": "blockIdx.y",
    "barrier(CLK_LOCAL_MEM_FENCE)": "__syncthreads()",
}


def by_kernel_tuner(options: Any, seed: int) -> tuple[dict[str, int], int]:
    """Its block size must be a parameter of its own, so constraints tie two to the tile."""
    numpy = importlib.import_module("numpy")
    importlib.import_module("random").seed(seed)
    numpy.random.seed(seed)
    source = (EXAMPLE / "gemm.cl").read_text()
    for opencl, cuda in IN_CUDA.items() if options.backend == "cuda" else ():
        source = source.replace(opencl, cuda)
    a, b = (numpy.random.rand(options.n, options.n).astype("float32") for _ in range(2))
    sides = [2, 4, 8, 16, 32, 64, 128]
    results, _ = importlib.import_module("kernel_tuner").tune_kernel(
        "gemm",
        source,
        (options.n, options.n),
        [a, b, numpy.zeros_like(a), numpy.int32(options.n)],
        {**AXES, "block_size_x": sides, "block_size_y": sides},
        grid_div_x=["TN"],
        grid_div_y=["TM"],
        restrictions=[
            "block_size_x * WN == TN",
            "block_size_y * WM == TM",
            "32 <= block_size_x * block_size_y <= 1024",
        ],
        answer=[None, None, a.T @ b, None],
        atol=1e-4 * options.n,
        lang="cupy" if options.backend == "cuda" else "OpenCL",
        strategy=options.strategy,
        strategy_options={"time_limit": options.seconds, "max_fevals": 100_000},
        quiet=True,
    )
    best = min(
        (each for each in results if isinstance(each["time"], float)), key=lambda e: e["time"]
    )
    return {name: best[name] for name in AXES}, len(results)


def suite_of(setting: dict[str, Any], n: int, folder: Path) -> Path:
    """The example with one setting, under a name that does not depend on it."""
    folder.mkdir()
    shutil.copy(EXAMPLE / "gemm.cl", folder)
    tm, tn, wm, wn = (int(setting[name]) for name in ("TM", "TN", "WM", "WN"))
    matrix = {"type": "float*", "shape": [n, n]}
    kernel = {
        "name": "gemm",
        "definition": " ".join(f"-D{name}={value}" for name, value in setting.items()),
        "global_work_size": [n // wn, n // wm],
        "local_work_size": [tn // wn, tm // wm],
        "args": [*[{**matrix, "value": "random"}] * 2, matrix, {"type": "int", "value": n}],
    }
    (folder / "gemm.yaml").write_text(json.dumps([{"kernel_file": "gemm.cl", "kernels": [kernel]}]))
    return folder / "gemm.yaml"


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--device", default="pocl")
    parser.add_argument("--backend", default="opencl")
    parser.add_argument("--n", type=int, default=256)
    parser.add_argument("--seconds", type=int, default=40)
    parser.add_argument("--strategy", default="genetic_algorithm", help="Kernel Tuner's")
    options = parser.parse_args()
    kerf = Kerf(options.build)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        common = ["--device", options.device, "--backend", options.backend, "--db", folder / "db"]
        start = time.monotonic()
        theirs, count = by_kernel_tuner(options, options.seed)
        took = time.monotonic() - start
        report(f"Kernel Tuner: {count} settings in {took:.0f} s", json.dumps(theirs))
        words = ["--param", f"n={options.n}", "--budget", f"{took:.0f}s", "--seed", options.seed]
        start = time.monotonic()
        found = kerf("tune", EXAMPLE / "gemm.yaml", *words, *common).document["searches"][0]
        took = time.monotonic() - start
        ours = found["best"]["setting"]
        report(f"kerf: {len(found['evaluations'])} settings in {took:.0f} s", json.dumps(ours))
        sides = suite_of(theirs, options.n, folder / "a"), suite_of(ours, options.n, folder / "b")
        judged = kerf("ab", *sides, *common, "--threshold", "1%").document["comparisons"][0]
    interval = f"{judged['ratio_low']:.3f} to {judged['ratio_high']:.3f}"
    report("kerf's winner over Kernel Tuner's", f"{judged['ratio']:.3f} ({interval})")


if __name__ == "__main__":
    main()
