"""A test that uses every member of the fixture."""

import numpy as np


def test_all(kerf_bench):
    quick = {"clock": "wall", "sample_time": 0.01}
    assert kerf_bench.time(lambda: None, **quick).time_ns > 0
    assert kerf_bench.ab(lambda: None, lambda: None, budget=0.01, **quick).ratio > 0
    table = kerf_bench.compare({"sum": np.sum}, inputs=lambda: np.random.rand(256), budget=0.01)
    assert table.rows[0]["status"] == "ok"
