"""What a case's function gets: the device, and the way to measure on it."""

import functools
import math
import traceback
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NoReturn

from kerf import _native
from kerf._callbacks import (
    CLOCKS,
    Clock,
    Step,
    check_cache,
    check_clock,
    nanoseconds,
    steps_of,
    with_named,
)
from kerf._errors import Error, Skipped

LIST_FUNCTIONS = "\n"  # as in base/compared_cases.hpp


@dataclass(frozen=True)
class Device:
    name: str
    backend: str  # opencl or cuda
    type: str  # gpu, cpu or other
    driver_version: str
    extensions: list[str]
    compute_units: int
    max_group_size: int
    local_memory_bytes: int
    global_memory_bytes: int


class State:
    """One launch of one case on one device."""

    def __init__(self, launch: _native.Launch, params: dict[str, Any]) -> None:
        self._launch, self._params = launch, params
        self.device = Device(**launch.device())

    @functools.cached_property
    def queue(self) -> Any:
        """A pyopencl.CommandQueue on the device. Outside OpenCL, asking skips the case."""
        self.needs("opencl")
        import pyopencl

        return pyopencl.CommandQueue.from_int_ptr(self._launch.queue())

    def needs(self, backend: str) -> None:
        """Skips the case on a device of another back end."""
        if backend not in (known := _native.backends()):
            raise ValueError(f"the back ends are {', '.join(known)}, not {backend!r}")
        if backend != self.device.backend:
            self.skip(f"it is for the back end {backend} alone")

    def skip(self, reason: str) -> NoReturn:
        raise Skipped(reason)

    def measure(
        self,
        run: Step,
        *,
        reset: Step | None = None,
        verify: Step | None = None,
        clock: Clock = "device",
        warm_up: float | None = None,
    ) -> None:
        """Takes the launch's samples. The arguments are those of `kerf.time`."""
        check_clock(clock)
        warm_up_ns = 0 if warm_up is None else max(nanoseconds("warm_up", warm_up), 1)
        steps = steps_of(run, reset, verify)
        try:
            self._launch.measure(steps, CLOCKS.index(clock), warm_up_ns)
        finally:
            if steps[2] is not None and steps[2].raised is not None:
                traceback.print_exception(steps[2].raised)

    def compare(
        self,
        functions: Mapping[str, Callable[..., object]],
        *,
        inputs: Callable[..., object],
        reference: Callable[..., object] | None = None,
        outputs: Sequence[int] = (),
        bytes: float | Callable[..., float] | None = None,
        flops: float | Callable[..., float] | None = None,
        rtol: float | None = None,
        atol: float | None = None,
        probe: bool = True,
        cache: Literal["warm", "cold"] = "cold",
        clock: Clock = "device",
    ) -> None:
        """In place of `measure`: makes a case of each function. See `kerf.compare`."""
        from kerf._candidate import Candidate
        from kerf._problem import Checking, Problem, check_functions

        check_functions(functions)
        check_clock(clock)
        check_cache(cache)
        launch, name = self._launch, self._launch.function()
        if "impl" in self._params:
            raise Error("`state.compare` adds the axis `impl`; give the case's own another name")
        if name == LIST_FUNCTIONS:
            launch.set_context("functions", "\n".join(functions))
            self.skip("it was only asked for its functions")
        if name not in functions:
            raise Error(
                f"it no longer has the function {name}"
                if name
                else "`state.compare` is for `kerf run` and `ab`, and not for `kerf tune`"
            )
        baseline = next(iter(functions))
        launch.set_context("baseline", baseline)
        for declare, amount in [(self.bytes, bytes), (self.flops, flops)]:
            if amount is not None:
                declare(with_named(amount)(self._params) if callable(amount) else amount)
        checking = Checking(reference, outputs, rtol, atol, probe and launch.is_first())
        draw = functools.partial(with_named(inputs), self._params)
        problem = Problem(draw, functions[baseline], checking)
        for warning in problem.warnings:
            launch.warn(warning)
        candidate = Candidate(functions[name], problem)
        launch.begin_comparing(cache == "cold")
        launch.measure(candidate.steps(), CLOCKS.index(clock), 0)
        for warning in candidate.warnings:
            launch.warn(warning)
        if math.isfinite(error := candidate.error or 0):
            self.counter("error", error)

    def bytes(self, count: float) -> None:
        """What one iteration reads and writes."""
        self._launch.set_bytes(count)

    def flops(self, count: float) -> None:
        self._launch.set_flops(count)

    def counter(
        self, name: str, value: float, unit: str = "", better: Literal["lower", "higher"] = "lower"
    ) -> None:
        """A figure of the case's own, which is stored and can be gated."""
        if better not in ("lower", "higher"):
            raise ValueError(f"`better` must be lower or higher, not {better!r}")
        self._launch.set_counter(name, value, unit, better == "higher")
