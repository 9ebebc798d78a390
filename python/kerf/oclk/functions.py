"""Loads and runs kernels on one OpenCL device, which all of kerf.oclk shares."""

import functools
import operator
import os
import threading
from collections.abc import Sequence
from typing import Any

import numpy

from kerf import _native
from kerf.oclk import timers
from kerf.oclk.arguments import bytes_of, scalar_of
from kerf.oclk.timers import RunnerReturn, TimerArgs

Names = str | Sequence[str]
_lock = threading.RLock()


@functools.cache
def _runner() -> _native.KernelRunner:
    return _native.KernelRunner(os.environ.get("KERF_DEVICE", ""))


def init() -> int:
    """Opens the first GPU, or else the first device. KERF_DEVICE chooses as `--device` does."""
    device_info()
    return 0


def device_info() -> str:
    with _lock:
        return _runner().device()


def load_kernel(
    cl_file: str | os.PathLike[str], kernel_name: Names, compile_option: Names | None = None
) -> int:
    names = [kernel_name] if isinstance(kernel_name, str) else list(kernel_name)
    options = compile_option if isinstance(compile_option, str) else " ".join(compile_option or ())
    with _lock:
        _runner().load(os.fspath(cl_file), names, options)
    return 0


def release_kernel(kernel_name: str) -> int:
    with _lock:
        return 0 if _runner().release(kernel_name) else 1


def clear_timer() -> int:
    timers.readings.clear()
    return 0


def _grid(global_sizes: Sequence[int], local_sizes: Sequence[int]) -> tuple[list[int], list[int]]:
    whole = [operator.index(size) for size in global_sizes]
    group = [operator.index(size) for size in local_sizes]
    if not 1 <= len(whole) <= 3 or not all(0 < size <= 2**40 for size in whole):
        raise ValueError(f"global_work_size needs 1 to 3 sizes from 1 to 2^40, not {whole}")
    if not group or group[0] == -1:
        return whole, []
    if len(group) < len(whole) or min(group) < 0:
        raise ValueError(f"local_work_size needs {len(whole)} sizes, or -1, not {group}")
    return whole, [max(size, 1) for size in group[: len(whole)]]


def run(
    *,
    kernel_name: str,
    input: Sequence[dict[str, Any]],
    local_work_size: Sequence[int],
    global_work_size: Sequence[int],
    output: Sequence[str] | None = None,
    wait: bool = True,
    timer: TimerArgs | dict[str, Any] | None = None,
) -> RunnerReturn:
    """Runs a loaded kernel, and overwrites the arrays that `output` names. It always waits."""
    timer = TimerArgs(**timer) if isinstance(timer, dict) else timer or TimerArgs()
    counts = (timer.warmup, timer.repeat) if timer.enable else (0, 1)
    if counts[0] < 0 or counts[1] < 1:
        raise ValueError(f"a timer needs a warmup from 0 and a repeat from 1, not {counts}")
    arrays = {e.get("name"): e["value"] for e in input if isinstance(e["value"], numpy.ndarray)}
    wanted = [output] if isinstance(output, str) else list(output or ())
    for name in wanted:
        if name not in arrays or not arrays[name].flags.writeable:
            raise ValueError(f"the output {name} is not a writable array of `input`")
    with _lock:
        declared = dict(enumerate(_runner().parameter_types(kernel_name)))
        arguments = []
        written = {}
        for position, entry in enumerate(input):
            if not isinstance(entry["value"], numpy.ndarray):
                arguments.append((bytes_of(scalar_of(entry, declared.get(position, ""))), 0, False))
                continue
            packed = numpy.ascontiguousarray(entry["value"])
            if is_output := entry.get("name") in wanted:
                written[entry["name"]] = packed
            arguments.append((bytes_of(packed), packed.itemsize, is_output))
        grid = _grid(global_work_size, local_work_size)
        mean_ns = _runner().run(kernel_name, arguments, *grid, *counts)
    for name, packed in written.items():
        arrays[name][...] = packed.reshape(arrays[name].shape)
    returned = RunnerReturn(results=[arrays[name] for name in wanted])
    if timer.enable:
        returned.timer_result = timers.add_reading(timer.name, mean_ns / 1e6)
    return returned
