#!/usr/bin/env python3
"""`@kerf.autotune` beside `triton.autotune` on a matrix product. It needs a GPU and the package.

Each tunes in a process of its own, with empty caches. Then `kerf.ab` compares the two winners.
"""

import argparse
import itertools
import json
import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from typing import Any

import torch
import triton

import kerf
from harness import report
from triton_kernels import matmul, matmul_tiles

TILES = {"rows": [64, 128, 256], "columns": [64, 128], "depth": [32, 64], "num_warps": [4, 8]}
SPACES = {
    24: TILES,
    486: TILES
    | {
        "columns": [64, 128, 256],
        "depth": [32, 64, 128],
        "band": [1, 4, 8],
        "num_stages": [2, 3, 4],
    },
}


def config_of(setting: dict[str, int]) -> Any:
    launch = {name: value for name, value in setting.items() if name.startswith("num_")}
    return triton.Config({name: setting[name] for name in setting.keys() - launch}, **launch)


def tune(tuner: str, axes: dict[str, list[int]], a: Any, b: Any) -> None:
    points = itertools.product(*axes.values())
    configs = [config_of(dict(zip(axes, each, strict=True))) for each in points]
    autotune = kerf.autotune if tuner == "kerf" else triton.autotune
    kernel = autotune(configs, key=["n"])(matmul_tiles)
    start = time.monotonic()
    matmul(a, b, kernel).cpu()
    seconds = time.monotonic() - start
    print(json.dumps([seconds, {name: kernel.best_config.all_kwargs()[name] for name in axes}]))


def in_new_process(tuner: str, caches: str) -> tuple[float, dict[str, int]]:
    folders = {"TRITON_CACHE_DIR": f"{caches}/triton", "KERF_CACHE_DIR": f"{caches}/kerf"}
    command = [sys.executable, *sys.argv, "--only", tuner]
    seconds, winner = json.loads(subprocess.check_output(command, env=os.environ | folders))
    return seconds, winner


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--settings", type=int, choices=SPACES, default=24)
    parser.add_argument("--side", type=int, default=4096, help="of the matrices; 2048 divides it")
    parser.add_argument("--only", choices=["kerf", "triton"], help="tune here, and print JSON")
    parser.add_argument("--device", default="cuda", help="PyTorch's")
    options = parser.parse_args()
    a, b = torch.randn(2, options.side, options.side, device=options.device, dtype=torch.float16)
    if options.only:
        tune(options.only, SPACES[options.settings], a, b)
        return
    winners = []
    for tuner in ("triton", "kerf"):
        with tempfile.TemporaryDirectory() as caches:
            seconds, winner = in_new_process(tuner, caches)
            report(f"{tuner}, {options.settings} settings", f"{seconds:.1f} s for {winner}")
            if tuner == "kerf":
                report("kerf in a later process", f"{in_new_process(tuner, caches)[0]:.2f} s")
        winners.append(partial(matmul, a, b, **winner))
    found = kerf.ab(winners[0], winners[1], cache="cold", threshold=0.01)
    interval = f"{found.ratio_low:.3f} to {found.ratio_high:.3f}"
    report("the time of kerf's winner over Triton's", f"{found.ratio:.3f} ({interval})")


if __name__ == "__main__":
    main()
