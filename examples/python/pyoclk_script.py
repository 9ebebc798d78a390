"""A script for pyoclk, with only its import changed. Run it with `python pyoclk_script.py`."""

from pathlib import Path

import numpy as np

from kerf.oclk import Runner, TimerArgs, input_maker

x = np.arange(1 << 16, dtype=np.float32)
y = np.zeros_like(x)

runner = Runner()
runner.load_kernel(Path(__file__).parents[1] / "suites" / "saxpy.cl", "saxpy")
returned = runner.run(
    kernel_name="saxpy",
    input=input_maker(a=2.0, x=x, y=y, n=(x.size, "unsigned int")),
    output=["y"],
    local_work_size=[64],
    global_work_size=x.shape,
    timer=TimerArgs(enable=True, warmup=2, repeat=8, name="saxpy"),
)
print(returned.timer_result)
print("ten calls have added 2x to y:", np.array_equal(y, 20 * x))
