# mypy: allow-untyped-defs, allow-incomplete-defs, allow-untyped-decorators, allow-untyped-calls
"""Triton kernels for candidates.py and autotuners.py. Their compiler takes no types."""

from typing import Any

import torch
import triton
import triton.language as tl

TILES = {"rows": [64, 128, 256], "columns": [64, 128], "depth": [32, 64], "num_warps": [4, 8]}


@triton.jit
def rms_rows(x, weight, out, width: tl.constexpr):
    columns = tl.arange(0, width)
    at = tl.program_id(0) * width + columns
    row = tl.load(x + at).to(tl.float32)
    scale = tl.rsqrt(tl.sum(row * row) / width + 1e-6)
    tl.store(out + at, row * scale * tl.load(weight + columns).to(tl.float32))


def rms(x: Any, weight: Any) -> Any:
    out = torch.empty_like(x)
    rms_rows[(len(x),)](x, weight, out, len(weight))
    return out


# The tiles must divide n. The programs of a band of rows follow each other, to share the cache.
@triton.jit
def matmul_tiles(
    a,
    b,
    c,
    n,
    rows: tl.constexpr,
    columns: tl.constexpr,
    depth: tl.constexpr,
    band: tl.constexpr = 1,
):
    in_band = band * (n // columns)
    place = tl.program_id(0) % in_band
    first_row = (tl.program_id(0) // in_band * band + place % band) * rows
    down = (first_row + tl.arange(0, rows))[:, None] * n
    across = (place // band * columns + tl.arange(0, columns))[None, :]
    total = tl.zeros((rows, columns), tl.float32)
    for first in range(0, n, depth):
        inner = first + tl.arange(0, depth)
        left, right = tl.load(a + down + inner[None, :]), tl.load(b + inner[:, None] * n + across)
        total = tl.dot(left, right, total, input_precision="ieee")
    tl.store(c + down + across, total)


def matmul(a: Any, b: Any, kernel: Any = matmul_tiles, **setting: int) -> Any:
    out, n = torch.empty_like(a), len(a)
    kernel[lambda chosen: (n * n // (chosen["rows"] * chosen["columns"]),)](a, b, out, n, **setting)
    return out
