"""Calls what version 3 added to the Python package, and fails if an answer has another meaning."""

import numpy as np

import kerf

random = np.random.default_rng(1)


def refuse(x):
    raise ValueError("not today")


table = kerf.compare(
    {"plain": lambda x: x + x, "scaled": lambda x: 2 * x, "off": lambda x: 3 * x, "raises": refuse},
    inputs=lambda n: (random.standard_normal(n),),
    axes={"n": [256]},
    reference=lambda x: x * 2.0,
    bytes=lambda n: 16 * n,
    flops=256,
    rtol=1e-9,
    atol=0,
    probe=False,
    cache="warm",
    clock="wall",
    budget=0.01,
)
plain, scaled, off, raises = table.rows
assert [row["status"] for row in table.rows] == ["ok", "ok", "wrong", "failed"]
assert (plain["name"], plain["n"], plain["speedup"], plain["clock"]) == ("plain", 256, 1, "wall")
assert scaled["speedup_low"] <= scaled["speedup"] <= scaled["speedup_high"]
assert np.isclose(scaled["gb_per_s"], 4096 / scaled["time_ns"])
assert np.isclose(scaled["tflop_per_s"], 0.256 / scaled["time_ns"])
assert off["error"] > 0.1 and off["time_ns"] is None and "not today" in raises["message"]
assert set(table.means) >= {"plain", "scaled"}

in_place = kerf.compare(
    {"add": lambda x, y: np.add(x, x, out=y), "idle": lambda x, y: None},
    inputs=lambda: (random.standard_normal(256), np.empty(256)),
    outputs=[1],
    budget=0.01,
)
assert [row["status"] for row in in_place.rows] == ["ok", "wrong"]


@kerf.autotune(
    axes={"step": [1, 2, 4]},
    key=["n"],
    where=lambda step, n: step > n,
    evaluations=3,
    reset_to_zero=["total"],
)
def count(total, n, step):
    total += n


total = np.ones(4)
count(total, 2)
assert count.best_config == {"step": 4} and (total == 2).all()

result = kerf.time(lambda: None, clock="wall", cache="cold", sample_time=0.01)
assert (result.throttled_samples, result.has_tracer_cost) == (0, False)
