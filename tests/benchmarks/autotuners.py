#!/usr/bin/env python3
"""`@kerf.autotune` beside `triton.autotune` on a matrix product. It needs a GPU and the package.

Each tunes in a process of its own, with empty caches. Then `kerf.ab` compares the two winners.
On 24 settings, `kerf tune` gets the same problem as a case file.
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
from pathlib import Path
from typing import Any

import torch
import triton

import kerf
from harness import report
from triton_kernels import TILES, matmul, matmul_tiles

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
    """With one setting, `triton.autotune` only launches it."""
    points = itertools.product(*axes.values())
    configs = [config_of(dict(zip(axes, each, strict=True))) for each in points]
    autotune = kerf.autotune if tuner == "kerf" else triton.autotune
    kernel = autotune(configs, key=["n"])(matmul_tiles)
    start = time.monotonic()
    matmul(a, b, kernel).cpu()
    seconds = time.monotonic() - start
    print(json.dumps([seconds, {name: kernel.best_config.all_kwargs()[name] for name in axes}]))


def in_new_process(words: list[str], caches: str) -> tuple[float, Any]:
    """Its whole time, and what it prints."""
    folders = {"TRITON_CACHE_DIR": f"{caches}/triton", "KERF_CACHE_DIR": f"{caches}/kerf"}
    start = time.monotonic()
    output = subprocess.check_output([sys.executable, *words], env=os.environ | folders)
    return time.monotonic() - start, json.loads(output)


def first_call(what: str, caches: str, *words: str) -> dict[str, int]:
    whole, (seconds, winner) = in_new_process([*sys.argv, "--only", *words], caches)
    report(what, f"{seconds:.2f} s in a process of {whole:.1f} s, for {winner}")
    return dict(winner)


def tune_case_file(side: int) -> None:
    file = Path(__file__).with_name("triton_cases.py")
    words = ["-m", "kerf", "tune", str(file), "--filter=^matmul", f"--param=n={side}"]
    with tempfile.TemporaryDirectory() as caches:
        words += ["--backend=cuda", "--format=json", f"--db={caches}/kerf.db"]
        seconds, found = in_new_process(words, caches)
    report("kerf tune", f"{seconds:.1f} s for {found['best'][0]['setting']}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--settings", type=int, choices=SPACES, default=24)
    parser.add_argument("--side", type=int, default=4096, help="of the matrices; 2048 divides it")
    parser.add_argument("--only", choices=["kerf", "triton"], help="tune here, and print JSON")
    parser.add_argument("--setting", type=json.loads, help="the only one to try, as JSON")
    parser.add_argument("--device", default="cuda", help="PyTorch's")
    options = parser.parse_args()
    a, b = torch.randn(2, options.side, options.side, device=options.device, dtype=torch.float16)
    if options.only:
        given = {name: [value] for name, value in (options.setting or {}).items()}
        tune(options.only, given or SPACES[options.settings], a, b)
        return
    winners = []
    for tuner in ("triton", "kerf"):
        with tempfile.TemporaryDirectory() as caches:
            winner = first_call(f"{tuner}, {options.settings} settings", caches, tuner)
            if tuner == "kerf":
                first_call("kerf in a later process", caches, tuner)
                first_call(
                    "Triton, given the winner", caches, "triton", "--setting", json.dumps(winner)
                )
        winners.append(partial(matmul, a, b, **winner))
    found = kerf.ab(winners[0], winners[1], cache="cold", threshold=0.01)
    interval = f"{found.ratio_low:.3f} to {found.ratio_high:.3f}"
    report("the time of kerf's winner over Triton's", f"{found.ratio:.3f} ({interval})")
    if options.settings == 24:
        tune_case_file(options.side)


if __name__ == "__main__":
    main()
