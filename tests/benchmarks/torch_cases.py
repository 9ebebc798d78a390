"""Twelve PyTorch cases, for from_python.py."""

from collections.abc import Callable
from typing import Any

import torch

import kerf

OPERATIONS: dict[str, tuple[Callable[[Any], Any], Callable[[int], float]]] = {
    "add": (lambda x: x + x, lambda _n: 2),
    "sum": (lambda x: x.sum(1), lambda n: n),
    "softmax": (lambda x: x.softmax(1), lambda n: 1 / n),
    "matmul": (lambda x: x @ x, lambda n: n),
}


@kerf.case("torch", operation=list(OPERATIONS), n=[256, 1024, 4096])
def on_ones(state: kerf.State, operation: str, n: int) -> None:
    state.needs("cuda")
    compute, expected = OPERATIONS[operation]
    x = torch.ones(n, n, device="cuda", dtype=torch.bfloat16)
    latest: dict[str, Any] = {}
    state.measure(
        lambda: latest.update(y=compute(x)),
        verify=lambda: latest["y"] == expected(n),
    )
