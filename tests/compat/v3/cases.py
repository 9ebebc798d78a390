"""A case file that uses what version 3 added to `state`."""

import numpy as np

import kerf

random = np.random.default_rng(1)


@kerf.case("twice", n=[256])
def twice(state, n):
    state.needs("opencl")
    state.compare(
        {"sum": lambda x: x + x, "off": lambda x: 3 * x},
        inputs=lambda: (random.standard_normal(n),),
        reference=lambda x: 2 * x,
        clock="wall",
    )
