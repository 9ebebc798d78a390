"""Compares three ways to sum an array's squares, of which one is quick because it is wrong."""

import numpy as np
import pyopencl as cl
import pyopencl.array as cla

import kerf

queue = cl.CommandQueue(cl.create_some_context(interactive=False))
random = np.random.default_rng()

table = kerf.compare(
    {
        "two passes": lambda x: cla.sum(x * x),
        "fused": lambda x: cla.dot(x, x),
        "sampled": lambda x: 2 * cla.dot(x[: x.size // 2], x[: x.size // 2]),
    },
    inputs=lambda n: cla.to_device(queue, random.standard_normal(n, np.float32)),
    axes={"n": [1 << 16, 1 << 20]},
    bytes=lambda n: 4 * n,
)
print(table)
