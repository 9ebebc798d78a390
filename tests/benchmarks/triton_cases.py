"""The 24 settings of autotuners.py for `kerf tune`, and two of them for `state.compare`."""

from functools import partial
from typing import Any

import torch

import kerf
from triton_kernels import TILES, matmul

AXES: dict[str, Any] = TILES


def inputs(n: int) -> list[Any]:
    return list(torch.randn(2, n, n, device="cuda", dtype=torch.float16))


@kerf.case("matmul", n=[4096], tune=list(TILES), **AXES)
def tiles(state: kerf.State, n: int, **setting: int) -> None:
    state.needs("cuda")
    a, b = inputs(n)
    wanted = a @ b
    latest: dict[str, Any] = {}
    state.measure(
        lambda: latest.update(c=matmul(a, b, **setting)),
        verify=lambda: torch.allclose(latest["c"], wanted, rtol=0.01, atol=0.1),
    )


@kerf.case("products", n=[1024, 4096])
def products(state: kerf.State, n: int) -> None:
    state.needs("cuda")
    by_triton = {
        f"tiles of {side}": partial(matmul, rows=side, columns=side, depth=64) for side in (64, 128)
    }
    state.compare({"cuBLAS": torch.mm, **by_triton}, inputs=inputs, flops=2 * n**3)
