"""pyoclk's interface. A script written for it runs with `from kerf.oclk` for `from oclk`."""

from kerf.oclk.functions import clear_timer, device_info, init, load_kernel, release_kernel, run
from kerf.oclk.oclk_runner import Runner, RunnerCtx
from kerf.oclk.timers import RunnerReturn, TimerArgs, TimerResult
from kerf.oclk.utils import input_maker

__all__ = [
    "Runner",
    "RunnerCtx",
    "RunnerReturn",
    "TimerArgs",
    "TimerResult",
    "clear_timer",
    "device_info",
    "init",
    "input_maker",
    "load_kernel",
    "release_kernel",
    "run",
]
