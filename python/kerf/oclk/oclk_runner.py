"""The same functions as an object, and as a context."""

import contextlib
import os
from collections.abc import Iterator

from kerf.oclk import functions
from kerf.oclk.timers import RunnerReturn, TimerArgs

__all__ = ["Runner", "RunnerCtx", "RunnerReturn", "TimerArgs"]


class Runner:
    """All runners share the device and the loaded kernels."""

    def __init__(self) -> None:
        functions.init()

    load_kernel = staticmethod(functions.load_kernel)
    release_kernel = staticmethod(functions.release_kernel)
    run = staticmethod(functions.run)


@contextlib.contextmanager
def RunnerCtx(
    filename: str | os.PathLike[str],
    kernel_name: functions.Names,
    compile_option: functions.Names | None = "",
) -> Iterator[Runner]:
    """A runner with these kernels loaded, until the block ends."""
    runner = Runner()
    runner.load_kernel(filename, kernel_name, compile_option)
    try:
        yield runner
    finally:
        for name in [kernel_name] if isinstance(kernel_name, str) else kernel_name:
            runner.release_kernel(name)
