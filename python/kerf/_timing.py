"""Times callables in this process."""

import contextlib
import sys
from collections.abc import Iterator
from typing import Any, Literal

from kerf import _native
from kerf._callbacks import (
    CheckedSteps,
    Clock,
    Step,
    check_cache,
    check_clock,
    nanoseconds,
    steps_of,
)
from kerf._errors import WrongResult
from kerf._results import Comparison, Result, result_of

Cache = Literal["warm", "cold"]


def time(
    run: Step,
    *,
    reset: Step | None = None,
    verify: Step | None = None,
    clock: Clock = "device",
    sample_time: float | None = None,
    warm_up: float | None = None,
    cache: Cache = "warm",
) -> Result:
    """Calls `run` many times, and gives the times of the device commands that it issues.

    `reset` comes before each call, untimed. `verify` comes after the first call, a timed one chosen
    by chance, and the last. It fails by raising or by returning False, which raises `WrongResult`.
    `clock` says which time becomes `time_ns`. `sample_time` and `warm_up` are seconds. With
    `cache="cold"` the device's cache is emptied before each call.
    """
    steps = steps_of(run, reset, verify)
    with _naming_causes(steps):
        return result_of(_native.time(steps, options_of(clock, sample_time, warm_up, cache)))


def ab(
    old: Step,
    new: Step,
    *,
    reset: Step | None = None,
    verify: Step | None = None,
    clock: Clock = "device",
    threshold: float = 0.05,
    budget: float = 5,
    sample_time: float | None = None,
    warm_up: float | None = None,
    cache: Cache = "warm",
) -> Comparison:
    """Times two callables in turns, and judges `new` against `old`.

    A change counts from the `threshold`, where 0.05 is 5%. While the verdict is open, pairs are
    added for up to `budget` seconds in all. `reset` and `verify` serve both, as for `time`. A side
    is not verified if `verify` passes before its first call, so clear the outputs in `reset`.
    """
    if not 0 < threshold < 1:
        raise ValueError(f"`threshold` is a share between 0 and 1, such as 0.05, not {threshold!r}")
    sides = steps_of(old, reset, verify, "old"), steps_of(new, reset, verify, "new")
    options = options_of(clock, sample_time, warm_up, cache)
    with _naming_causes(*sides):
        found = _native.ab(*sides, options, threshold, nanoseconds("budget", budget))
    both: dict[str, Any] = {side: result_of(found[side]) for side in ("old", "new")}
    enqueue = Comparison(**found["enqueue"], **both, enqueue=None) if "enqueue" in found else None
    return Comparison(**found["time"], **both, enqueue=enqueue)


def options_of(
    clock: Clock, sample_time: float | None, warm_up: float | None, cache: Cache
) -> dict[str, Any]:
    check_clock(clock)
    check_cache(cache)
    torch = sys.modules.get("torch")
    # Its own function answers only for this thread.
    is_taken = getattr(sys.modules.get("torch.autograd.profiler"), "_is_profiler_enabled", False)
    is_taken |= torch is not None and torch.autograd._profiler_enabled()
    return {
        "clock": clock,
        "sample_ns": None if sample_time is None else nanoseconds("sample_time", sample_time),
        "warm_up_ns": None if warm_up is None else nanoseconds("warm_up", warm_up),
        "is_cold": cache == "cold",
        "other_profiler": "torch.profiler" if is_taken else "",
    }


@contextlib.contextmanager
def _naming_causes(*sides: CheckedSteps) -> Iterator[None]:
    """Gives a WrongResult the exception that `verify` raised as its cause."""
    try:
        yield
    except WrongResult as wrong:
        for _, _, check in sides:
            if check is not None and check.raised is not None:
                raise wrong from check.raised
        raise
