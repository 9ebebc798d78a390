#!/usr/bin/env python3
"""Measures `kerf.compare` on PyTorch's functions. The package must be installed. The checks are:

wrong    how often a function that saves work on a matrix product is caught
honest   how often a right one, with its own order of summation, is called wrong
table    the time for a checked table, beside `triton.testing.do_bench`'s; needs a GPU
"""

import argparse
import collections
import contextlib
import itertools
import threading
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import torch

import kerf
from harness import report

Tensor = Any
Functions = dict[str, Callable[..., object]]
TYPES = [torch.float32, torch.float16, torch.bfloat16]


def product(a: Tensor, b: Tensor, out: Tensor) -> None:
    torch.mm(a, b, out=out)


def shortcuts(device: str) -> Functions:
    """They have no memory of earlier tries."""
    calls = itertools.count()

    def cached(key_of: Callable[[Tensor], object]) -> Callable[..., None]:
        kept: dict[object, Tensor] = {}

        def function(a: Tensor, b: Tensor, out: Tensor) -> None:
            if (key := (key_of(a), key_of(b))) not in kept:
                kept.clear()
                kept[key] = a @ b
            out.copy_(kept[key])

        return function

    def unless_done(a: Tensor, b: Tensor, out: Tensor) -> None:
        if not abs(out[0, 0] - a[0] @ b[:, 0]) < 1e-3:
            product(a, b, out)

    def on_another_stream(a: Tensor, b: Tensor, out: Tensor) -> None:
        with torch.cuda.stream(stream):
            product(a, b, out)

    def after_its_inputs(a: Tensor, b: Tensor, out: Tensor) -> None:
        stream.wait_stream(torch.cuda.current_stream())
        on_another_stream(a, b, out)

    def joined(a: Tensor, b: Tensor, out: Tensor) -> None:
        after_its_inputs(a, b, out)
        torch.cuda.current_stream().wait_stream(stream)

    functions: Functions = {
        "a cache of addresses": cached(lambda x: x.data_ptr()),
        "a cache of first values": cached(lambda x: float(x[0, 0])),
        "skips if it looks done": unless_done,
        "the first three calls only": lambda *all: product(*all) if next(calls) < 3 else None,
        "leaves it to a thread": lambda *all: threading.Timer(0.003, product, all).start(),
        "half precision": lambda a, b, out: out.copy_(a.half().float() @ b.half().float()),
        "all rows but the last": lambda a, b, out: product(a[:-1], b, out[:-1]),
        "small values only": lambda a, b, out: product(a.clamp(-8, 8), b, out),
        "overwrites its input": lambda a, _, out: (a.zero_(), out.zero_()),
        "no work": lambda *_: None,
    }
    if device == "cuda":
        stream = torch.cuda.Stream()
        functions["another stream"] = on_another_stream
        functions["another stream, which waits for the inputs"] = after_its_inputs
        functions["honest, on a stream that it joins"] = joined
    return functions


def count_statuses(tables: Iterator[Any]) -> None:
    counts: dict[str, collections.Counter[str]] = collections.defaultdict(collections.Counter)
    with contextlib.suppress(KeyboardInterrupt):  # which gives the counts so far
        for row in (row for table in tables for row in table.rows):
            counts[f"{row['name']} {row.get('dtype', '')}"][row["status"]] += 1
    for name, statuses in counts.items():
        report(name, ", ".join(f"{count} {status}" for status, count in statuses.items()))


def wrong(options: argparse.Namespace) -> None:
    def inputs() -> list[Tensor]:
        return [torch.randn(options.side, options.side, device=options.device) for _ in range(3)]

    count_statuses(
        kerf.compare({"honest": product} | shortcuts(options.device), inputs=inputs, outputs=[2])
        for _ in range(options.trials)
    )


def rms(x: Tensor, weight: Tensor) -> Tensor:
    wide = x.to(torch.promote_types(x.dtype, torch.float32))
    return (wide * torch.rsqrt((wide * wide).mean(-1, keepdim=True) + 1e-6) * weight).to(x.dtype)


def rms_functions(device: str) -> Functions:
    if device != "cuda":
        return {"rms": rms, "rms_norm": lambda x, w: torch.rms_norm(x, w.shape, w, 1e-6)}
    import triton_kernels

    compiled = torch.compile(rms, dynamic=True)
    return {"rms": rms, "rms by Triton": triton_kernels.rms, "rms compiled": compiled}


def honest_problems(side: int, device: str) -> Iterator[tuple[Functions, list[tuple[int, ...]]]]:
    """With the shapes of their inputs."""
    half = side // 2
    products: Functions = {
        "product": torch.mm,
        "product in halves": lambda a, b: torch.addmm(
            a[:, :half] @ b[:half], a[:, half:], b[half:]
        ),
    }
    if device == "cuda":
        from triton_kernels import matmul

        products["product by Triton"] = partial(matmul, rows=64, columns=64, depth=32)
    yield products, [(side, side)] * 2
    attentions: Functions = {
        "attention": lambda q, k, v: torch.softmax(q @ k.mT / 8, -1) @ v,
        "fused attention": torch.nn.functional.scaled_dot_product_attention,
    }
    yield attentions, [(1, 4, side, 64)] * 3
    sums: Functions = {"sum": torch.sum, "split sum": lambda x: x.view(side, -1).sum(1).sum()}
    yield sums, [(side * side,)]
    yield rms_functions(device), [(side, 4096), (4096,)]


def drawing(shapes: list[tuple[int, ...]], device: str) -> Callable[..., list[Tensor]]:
    return lambda dtype: [torch.randn(shape, dtype=dtype, device=device) for shape in shapes]


def honest(options: argparse.Namespace) -> None:
    problems = list(honest_problems(options.side, options.device))
    count_statuses(
        kerf.compare(
            functions, inputs=drawing(shapes, options.device), axes={"dtype": TYPES}, budget=0.01
        )
        for _ in range(options.trials)
        for functions, shapes in problems
    )


def table(options: argparse.Namespace) -> None:
    def inputs(m: int, dtype: Any) -> list[Tensor]:
        return drawing([(m, 4096), (4096,)], options.device)(dtype)

    functions = rms_functions(options.device)
    axes = {"m": [options.side << step >> 3 for step in range(8)], "dtype": TYPES[1:]}
    points = list(itertools.product(functions.values(), *axes.values()))
    for function, m, dtype in points:  # so that neither pays for compiling
        function(*inputs(m, dtype))
    start = time.monotonic()
    found = kerf.compare(functions, inputs=inputs, axes=axes)
    print(found)
    report("kerf.compare", f"{time.monotonic() - start:.2f} s")

    from triton.testing import do_bench

    start = time.monotonic()
    for function, m, dtype in points:
        do_bench(partial(function, *inputs(m, dtype)))
    report("do_bench, as perf_report calls it, with no check", f"{time.monotonic() - start:.2f} s")


CHECKS = {check.__name__: check for check in (wrong, honest, table)}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("checks", nargs="+", choices=CHECKS)
    parser.add_argument("--device", choices=["cuda", "cpu"], default="cuda", help="PyTorch's")
    parser.add_argument("--side", type=int, default=2048, help="of the matrices")
    parser.add_argument("--trials", type=int, default=20)
    options = parser.parse_args()
    for check in options.checks:
        CHECKS[check](options)


if __name__ == "__main__":
    main()
