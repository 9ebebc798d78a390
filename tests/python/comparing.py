"""What the tests of kerf.compare share."""

import numpy as np

import kerf

random = np.random.default_rng(1)


def normal(*shape, dtype=np.float32):
    return random.standard_normal(shape).astype(dtype)


def compare(functions, **options):
    return kerf.compare(functions, **{"cache": "warm", "budget": 0} | options)


def row_of(function, baseline, **options):
    base, row = compare({"base": baseline, "it": function}, **options).rows
    assert base["status"] == "ok", base
    return row
