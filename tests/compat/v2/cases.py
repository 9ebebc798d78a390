"""A case file that uses every keyword and every member of `state`."""

import numpy as np
import pyopencl.array

import kerf


@kerf.case(
    "fill",
    n=[16, 32],
    kind={"real": np.float32},
    group=[(2, 3)],
    where=lambda n: n < 32,
    tags={"small": lambda n: n < 100},
    tune=["group"],
)
def fill(state, n, kind, group):
    state.needs("opencl")
    values = pyopencl.array.zeros(state.queue, n, kind)
    state.bytes(values.nbytes)
    state.flops(n)
    state.counter("units", state.device.compute_units, "", "higher")
    state.measure(
        lambda: values.fill(group[1]),
        reset=lambda: values.fill(0),
        verify=lambda: values.get() == 3,
        clock="span",
        warm_up=0.001,
    )


@kerf.case("never")
def never(state):
    state.skip(state.device.backend)
