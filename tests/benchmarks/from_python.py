#!/usr/bin/env python3
"""Measures the Python package, which must be installed. The checks are:

loading   what `import kerf` takes beyond NumPy
plugin    one kernel through kerf.time and through a C++ plugin; needs PyOpenCL, and PoCL alone
profiler  kerf.time beside torch.profiler; needs a GPU, PyTorch, CuPy, Triton and numba
cold      the same with the cache emptied before each call
cases     `kerf run` on twelve PyTorch cases; needs a GPU
"""

import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy

import kerf
from harness import Kerf, parser_for, report

HERE = Path(__file__).parent


def loading(_build: Kerf) -> None:
    script = "import numpy, time; t = time.time(); import kerf; print(time.time() - t)"
    seconds = [float(subprocess.check_output([sys.executable, "-c", script])) for _ in range(15)]
    report("import kerf, after NumPy", f"{statistics.median(seconds) * 1e3:.0f} ms")


def plugin(build: Kerf) -> None:
    script = f"""
import sys, kerf, pyopencl as cl, pyopencl.array
sys.path.insert(0, {str(HERE.parents[1] / "examples" / "python")!r})
from bench_counter import SOURCE
queue = cl.CommandQueue(cl.create_some_context(interactive=False))
bump, count = cl.Program(queue.context, SOURCE).build().bump, cl.array.zeros(queue, 1, "u4")
run = lambda: bump(queue, (1 << 20,), (64,), count.data)
print(kerf.time(run, reset=lambda: count.fill(0)).device_ns)"""
    python = ["env", "POCL_AFFINITY=1", sys.executable, "-c", script]  # as kerf's workers have it
    ratios = []
    with tempfile.TemporaryDirectory() as folder:
        source = HERE.parents[1] / "examples" / "counter.cpp"
        flags = ["-std=c++20", "-shared", "-fPIC", f"-I{kerf.PREFIX}/include"]
        subprocess.run(["c++", *flags, source, "-o", f"{folder}/c.so"], check=True)
        words = [f"{folder}/c.so", "--filter", "1048576", "--launches", 1, "--db", f"{folder}/db"]
        for _ in range(15):
            (result,) = build("run", *words).document["results"]
            ratios.append(float(subprocess.check_output(python)) / result["device_ns"])
    low, middle, high = statistics.quantiles(ratios)
    report("kerf.time over the plugin, in turns", f"{middle:.3f} (quartiles {low:.3f}, {high:.3f})")


def by_torch_profiler(run: Callable[[], object], is_cold: bool) -> float:
    """The median over calls that are waited for one by one, as kerf's are."""
    import torch

    calls = 50
    larger_than_cache = torch.empty(1 << 26, device="cuda")
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
        for _ in range(calls):
            if is_cold:
                larger_than_cache.fill_(1)
                torch.cuda.synchronize()
            run()
            torch.cuda.synchronize()
    events = sorted(profile.profiler.kineto_results.events(), key=lambda each: each.start_ns())
    times = [each.duration_ns() for each in events if each.device_type().name == "CUDA"]
    return float(numpy.median(numpy.reshape(times, (calls, -1))[:, int(is_cold) :].sum(axis=1)))


def profiler(_build: Kerf, is_cold: bool = False) -> None:
    from gpu_libraries import LIBRARIES

    for library, kernels in LIBRARIES.items():
        for name, run in kernels():
            run()
            start = time.monotonic()
            ours = kerf.time(run, cache="cold" if is_cold else "warm")
            seconds = time.monotonic() - start
            theirs = by_torch_profiler(run, is_cold)
            both = f"{ours.time_ns / 1e3:.2f} us, {theirs / 1e3:.2f} us"
            rest = f"{ours.time_ns / theirs - 1:+.1%}; {ours.clock}; took {seconds:.3f} s"
            report(f"{library} {name}: kerf, torch.profiler", f"{both}; {rest} {ours.warnings}")


def cold(build: Kerf) -> None:
    profiler(build, is_cold=True)


def cases(build: Kerf) -> None:
    with tempfile.TemporaryDirectory() as folder:
        words = [HERE / "torch_cases.py", "--backend", "cuda", "--launches", 5]
        for _ in range(2):
            start = time.monotonic()
            results = build("run", *words, "--db", f"{folder}/db").document["results"]
            sound = sum(each["status"] == "ok" and each["verified"] for each in results)
            report(f"{sound} PyTorch cases ok and verified", f"{time.monotonic() - start:.1f} s")


CHECKS: dict[str, Callable[[Kerf], None]] = {
    check.__name__: check for check in (loading, plugin, profiler, cold, cases)
}


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("checks", nargs="+", choices=CHECKS)
    parser.set_defaults(build=kerf.PREFIX)
    arguments = parser.parse_args()
    for check in arguments.checks:
        CHECKS[check](Kerf(arguments.build))


if __name__ == "__main__":
    main()
