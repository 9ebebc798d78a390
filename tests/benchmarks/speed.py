#!/usr/bin/env python3
"""Measures how soon kerf reaches a result, and what it costs itself.

headline  the twelve cases tagged so: the time, and how well medians repeat
nvbench   the same, with cold caches, and the empty kernel, in turns with nvbench; needs --nvbench
suite     all built-in cases at kerf's defaults
six       six small kernels beside plain Google Benchmark with 9 repetitions; needs --device pocl
enqueue   kerf's share of the enqueue time, beside the same calls made by hand
memory    the runner's peak memory on 5,000 cases

Every check but the last runs once untimed first, so that the program caches are warm.
"""

import json
import os
import re
import statistics
import subprocess
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness import Kerf, parser_for, report

Times = dict[str, list[float]]


@dataclass
class Bench:
    kerf: Kerf
    common: list[object]
    repeats: int
    nvbench: Path | None

    def run(self, *words: object) -> tuple[float, dict[str, Any]]:
        start = time.monotonic()
        document = self.kerf("run", *words, *self.common).document
        return time.monotonic() - start, document

    def repeat(self, *words: object) -> list[tuple[float, dict[str, Any]]]:
        self.run(*words, "--launches", 1)
        return [self.run(*words) for _ in range(self.repeats)]


def seconds_text(seconds: Iterable[float]) -> str:
    ordered = sorted(seconds)
    return f"{statistics.median(ordered):.2f} s ({ordered[0]:.2f} to {ordered[-1]:.2f})"


def report_runs(name: str, runs: list[tuple[float, dict[str, Any]]]) -> None:
    last = runs[-1][1]
    sound = sum(each["status"] == "ok" and each["verified"] for each in last["results"])
    launches = sum(len(each["launch_times_ns"]) for each in last["results"])
    report(f"{name} on {last['results'][0]['device']}", seconds_text(each[0] for each in runs))
    report("  cases ok and verified; launches", f"{sound} of {len(last['results'])}; {launches}")
    spent = last["run"]["time_spent"].items()
    report("  the last run", ", ".join(f"{key[:-3]} {ns / 1e9:.2f} s" for key, ns in spent))


def add_times(times: Times, document: dict[str, Any]) -> None:
    for result in document["results"]:
        times[result["case"]].append(result["time_ns"])


def headline(bench: Bench) -> None:
    runs = bench.repeat("--tag", "headline")
    report_runs("the twelve cases", runs)
    times: Times = defaultdict(list)
    for _, document in runs:
        add_times(times, document)
    for name, each in times.items():
        gap = f"{max(each) / min(each) - 1:.2%} or {(max(each) - min(each)) / 1e3:.2f} us"
        report(f"  {name}", f"{statistics.median(each) / 1e3:.2f} us, all within {gap}")


def build_nvbench_peer(nvbench: Path, program: str) -> None:
    source = Path(__file__).with_name("nvbench_peer.cu")
    options = ["-std=c++17", "-O2", "-arch=native", f"-I{nvbench}/include", f"-L{nvbench}/lib"]
    options += ["-lnvbench", "-lcufft", "-lcuda", "-Xlinker", f"-rpath={nvbench}/lib"]
    subprocess.run(["nvcc", source, *options, "-o", program], check=True)


def seconds_of(*command: str) -> float:
    start = time.monotonic()
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    return time.monotonic() - start


def nvbench(bench: Bench) -> None:
    if bench.nvbench is None:
        raise SystemExit("give nvbench's folder with --nvbench")
    with tempfile.TemporaryDirectory() as folder:
        program = bench.nvbench.resolve()
        if program.is_dir():
            build_nvbench_peer(program, f"{folder}/peer")
            program = Path(folder, "peer")
        quick = [str(program), "--stopping-criterion", "entropy", "--no-batch"]
        for name, ours, theirs in (
            ("the twelve cases", ["--tag", "headline"], []),
            ("with cold caches", ["--tag", "headline", "--cache", "cold"], []),
            ("the empty kernel", ["--filter", "^launch/empty$"], ["--benchmark", "empty"]),
        ):
            turns = [
                (bench.run(*ours), seconds_of(*quick, *theirs)) for _ in range(bench.repeats + 1)
            ][1:]
            report_runs(name, [run for run, _ in turns])
            report("  nvbench's quickest sound setting", seconds_text(each for _, each in turns))


def suite(bench: Bench) -> None:
    report_runs("the built-in suite", bench.repeat())


def variation(values: list[float]) -> float:
    return statistics.stdev(values) / statistics.mean(values)


def run_plain(bench: Bench, real: Times, event: Times) -> float:
    """With kerf's own setting for PoCL's threads, so that only the method differs."""
    program = bench.kerf.build / "tests" / "kerf_plain_benchmark"
    command = [str(program), "--benchmark_repetitions=9", "--benchmark_format=json"]
    start = time.monotonic()
    printed = subprocess.check_output(command, env=os.environ | {"POCL_AFFINITY": "1"})
    seconds = time.monotonic() - start
    for row in json.loads(printed)["benchmarks"]:
        if row.get("aggregate_name") == "median":
            name = row["run_name"].removesuffix("/real_time")
            real[name].append(row["real_time"])
            event[name].append(row["event_ns"])
    return seconds


def six(bench: Bench) -> None:
    real: Times = defaultdict(list)
    event: Times = defaultdict(list)
    ours: Times = defaultdict(list)
    run_plain(bench, real, defaultdict(list))
    pattern = "^(" + "|".join(map(re.escape, real)) + ")$"
    real.clear()
    bench.run("--filter", pattern, "--launches", 1)
    plain_seconds, seconds = [], []
    for _ in range(max(bench.repeats, 2)):
        plain_seconds.append(run_plain(bench, real, event))
        took, document = bench.run("--filter", pattern)
        seconds.append(took)
        add_times(ours, document)
    report("six kernels: Google Benchmark", seconds_text(plain_seconds))
    report("six kernels: kerf", seconds_text(seconds))
    report("standard deviation from run to run", "kerf; its real time; its event time")
    for name in ours:
        report(f"  {name}", "; ".join(f"{variation(of[name]):.1%}" for of in (ours, real, event)))
    means = (statistics.mean(map(variation, of.values())) for of in (ours, real, event))
    report("  mean", "; ".join(f"{mean:.1%}" for mean in means))


def enqueue(bench: Bench) -> None:
    words = ["--filter", "^enqueue", "--sample-time", "300ms", "--max-samples", 2000]
    _, document = bench.run(bench.kerf.plugin("instruments"), *words, "--launches", 9)
    for result in document["results"]:
        costs = {each["name"]: each["value"] for each in result["metrics"]}
        ours, hand = costs["by_kerf"], costs["by_hand"]
        figures = f"kerf {ours:.0f} ns, by hand {hand:.0f} ns: {ours - hand:+.0f} ns"
        report(f"a launch on {result['device']}", f"{figures}, {ours / hand - 1:+.1%}")


def memory(bench: Bench) -> None:
    words = ["run", bench.kerf.plugin("instruments"), "--filter", "^many", "--format", "json"]
    quick = ["--warm-up", "10us", "--max-samples", 10]  # samples are stored, and not kept
    command = [str(word) for word in (bench.kerf.program, *words, *quick, *bench.common)]
    peak = 0
    # The system's account at exit would include the workers'.
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as kerf:
        while kerf.poll() is None:
            found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{kerf.pid}/status").read_text())
            peak = int(found[1]) if found else peak
            time.sleep(0.005)
    report("the runner's peak on 5,000 cases", f"{peak / 1024:.0f} MiB; exit {kerf.returncode}")


CHECKS = {check.__name__: check for check in (headline, nvbench, suite, six, enqueue, memory)}


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("checks", nargs="+", choices=CHECKS)
    parser.add_argument("--device", default="pocl")
    parser.add_argument("--backend", default="opencl")
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument(
        "--nvbench", type=Path, help="a folder with its include/ and lib/, or the peer"
    )
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        common = ["--device", arguments.device, "--backend", arguments.backend]
        common += ["--db", f"{folder}/db"]
        bench = Bench(Kerf(arguments.build), common, arguments.repeats, arguments.nvbench)
        for check in arguments.checks:
            CHECKS[check](bench)


if __name__ == "__main__":
    main()
