"""Has a kernel call become slower on the host? Run it with `python host_cost.py`.

The kernel is the same on both sides, but the second makes its kernel object anew for each call.
"""

import numpy as np
import pyopencl as cl
import pyopencl.array

import kerf

queue = cl.CommandQueue(cl.create_some_context(interactive=False))
source = "kernel void twice(global float* x) { x[get_global_id(0)] *= 2; }"
program = cl.Program(queue.context, source).build()
x = pyopencl.array.zeros(queue, 1024, np.float32)
kept = cl.Kernel(program, "twice")

print(
    kerf.ab(
        lambda: kept(queue, x.shape, None, x.data),
        lambda: cl.Kernel(program, "twice")(queue, x.shape, None, x.data),
        clock="wall",
    )
)
