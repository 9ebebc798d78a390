# mypy: allow-untyped-defs, allow-incomplete-defs, allow-untyped-decorators, allow-untyped-calls
"""The same four kernels in four libraries, for from_python.py. Their compilers take no types."""

from collections.abc import Callable, Iterator
from functools import partial

import cupy
import numpy
import torch
import triton
import triton.language as tl

vars(numpy).setdefault("row_stack", numpy.vstack)  # numba-cuda needs the old name
from numba import cuda  # noqa: E402

Kernels = Iterator[tuple[str, Callable[[], object]]]
SIZES = {"add of 1 MiB": 1 << 18, "add of 1 GiB": 1 << 28}
N = 4096


def vectors(count):
    return [torch.ones(count, device="cuda") for _ in range(3)]


def matrices(dtype):
    return [torch.ones(N, N, device="cuda", dtype=dtype) for _ in range(3)]


def of_torch() -> Kernels:
    yield "empty", partial(torch.cuda._sleep, 0)
    for name, count in SIZES.items():
        a, b, c = vectors(count)
        yield name, partial(torch.add, a, b, out=c)
    a, b, c = matrices(torch.bfloat16)
    yield "matmul", partial(torch.mm, a, b, out=c)


def of_cupy() -> Kernels:
    empty = cupy.RawKernel('extern "C" __global__ void empty() {}', "empty")
    yield "empty", partial(empty, (1,), (1,), ())
    for name, count in SIZES.items():
        yield name, partial(cupy.add, *map(cupy.asarray, vectors(count)))
    a, b, c = map(cupy.asarray, matrices(torch.float16))
    yield "matmul", partial(cupy.matmul, a, b, out=c)


@triton.jit
def triton_empty():
    pass


@triton.jit
def triton_add(a, b, c):
    at = tl.program_id(0) * 1024 + tl.arange(0, 1024)
    tl.store(c + at, tl.load(a + at) + tl.load(b + at))


@triton.jit
def triton_matmul(a, b, c, n: tl.constexpr):
    rows = (tl.program_id(0) * 128 + tl.arange(0, 128))[:, None] * n
    columns = (tl.program_id(1) * 128 + tl.arange(0, 128))[None, :]
    total = tl.zeros((128, 128), tl.float32)
    for first in range(0, n, 64):
        inner = first + tl.arange(0, 64)
        total += tl.dot(
            tl.load(a + rows + inner[None, :]), tl.load(b + inner[:, None] * n + columns)
        )
    tl.store(c + rows + columns, total)


def of_triton() -> Kernels:
    yield "empty", triton_empty[(1,)]
    for name, count in SIZES.items():
        yield name, partial(triton_add[(count // 1024,)], *vectors(count))
    yield "matmul", partial(triton_matmul[(N // 128, N // 128)], *matrices(torch.bfloat16), N)


@cuda.jit
def numba_empty():
    pass


@cuda.jit
def numba_add(a, b, c):
    at = cuda.grid(1)
    c[at] = a[at] + b[at]


@cuda.jit
def numba_matmul(a, b, c):
    column, row = cuda.grid(2)
    total = numpy.float32(0)
    for inner in range(N):
        total += a[row, inner] * b[inner, column]
    c[row, column] = total


def of_numba() -> Kernels:
    yield "empty", numba_empty[1, 1]
    for name, count in SIZES.items():
        yield name, partial(numba_add[count // 256, 256], *map(cuda.as_cuda_array, vectors(count)))
    grid = numba_matmul[(N // 32, N // 8), (32, 8)]
    yield "matmul", partial(grid, *map(cuda.as_cuda_array, matrices(torch.float32)))


LIBRARIES = {"PyTorch": of_torch, "CuPy": of_cupy, "Triton": of_triton, "numba": of_numba}
