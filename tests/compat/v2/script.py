"""A script that calls the Python package, and fails if an answer has another meaning."""

import time

import numpy as np

import kerf
from kerf.oclk import Runner, TimerArgs, input_maker

result = kerf.time(lambda: time.sleep(0.002), clock="wall", verify=lambda: True, sample_time=0.01)
assert result.time_ns == result.wall_ns >= 2e6 and result.verified and result.clock == "wall"

comparison = kerf.ab(lambda: None, lambda: time.sleep(0.002), clock="wall", threshold=0.05)
assert comparison.verdict == "regression" and comparison.ratio_low > 1

try:
    kerf.time(lambda: None, clock="wall", verify=lambda: False)
except kerf.WrongResult as error:
    assert isinstance(error, kerf.Error)
else:
    raise AssertionError("a wrong result passed")

best = kerf.tune(lambda x: (x - 2) ** 2 + 1, axes={"x": [1, 2, 3]}, strategy="exhaustive")
assert (best.setting, best.cost, len(best.trials)) == ({"x": 2}, 1, 3)

database = kerf.open("v2.db")
assert "slow" in [run["label"] for run in database.runs()]
assert {each["case"] for each in database.results("slow")} >= {"steady", "noisy"}
assert "regression" in [each["verdict"] for each in database.comparisons("slow", "night1")]
assert {"case", "device", "side", "launch", "time_ns", "throttled"} <= set(database.samples(1)[0])

runner = Runner()
runner.load_kernel("spin.cl", "spin", "-DMORE=1 -I.")
out = np.float32([5])
returned = runner.run(
    kernel_name="spin",
    input=input_maker(out=out),
    output=["out"],
    local_work_size=[1],
    global_work_size=[1],
    timer=TimerArgs(enable=True, warmup=1, repeat=2, name="spin"),
)
assert out[0] == 1 and returned.timer_result.cnt == 1
