"""A case file. Run it with `kerf run bench_counter.py`."""

import numpy as np
import pyopencl as cl
import pyopencl.array

import kerf

SOURCE = "kernel void bump(global uint* count) { atomic_inc(count); }"


@kerf.case("atomic/counter", threads=[4096, 1 << 20])
def counter(state: kerf.State, threads: int) -> None:
    queue = state.queue
    bump = cl.Program(queue.context, SOURCE).build().bump
    count = pyopencl.array.zeros(queue, 1, np.uint32)
    state.measure(
        lambda: bump(queue, (threads,), (64,), count.data),
        reset=lambda: count.fill(0),
        verify=lambda: count.get()[0] == threads,
    )
