"""Judges candidates for a problem in KernelBench's format, with PyTorch.

Copy this beside `problem.py`, which has `Model`, `get_inputs` and `get_init_inputs`, and a folder
`candidates`, in which each file has a `ModelNew`. Then run `kerf run judge_kernelbench.py`.
"""

import functools
import importlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch

import kerf

FOLDER = Path(__file__).parent
problem = importlib.import_module("problem")


def model(module: str, name: str, device: str) -> Callable[..., Any]:
    """It is imported at its first call, so one that does not compile costs only its own row."""

    @functools.cache
    def load() -> Any:
        made = getattr(importlib.import_module(module), name)
        with torch.random.fork_rng():
            torch.manual_seed(0)  # all get the same weights
            return made(*problem.get_init_inputs()).to(device).requires_grad_(False)

    return lambda *inputs: load()(*inputs)


@kerf.case(FOLDER.name)
def judge(state: kerf.State) -> None:
    if state.device.type != "cpu":
        state.needs("cuda")
    device = "cpu" if state.device.type == "cpu" else "cuda"

    def inputs() -> Any:
        with torch.device(device):
            return problem.get_inputs()

    candidates = {
        path.stem: model(f"candidates.{path.stem}", "ModelNew", device)
        for path in sorted(FOLDER.glob("candidates/*.py"))
    }
    state.compare({"Model": model("problem", "Model", device), **candidates}, inputs=inputs)
