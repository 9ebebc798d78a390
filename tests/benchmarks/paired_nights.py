#!/usr/bin/env python3
"""Measures the paired gate and `kerf bisect` on live nights of a compute-bound kernel.

Every night is a new build, as in a project under work: its header has another comment.
"""

import argparse
import contextlib
import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

from harness import Kerf, Outcome, Rate, parser_for, report

# Unrolled, its time would depend on the divisors of WORK too.
KERNEL = """#include "work.h"
kernel void spin(global uint* out) {
  uint state = get_global_id(0);
#pragma unroll 1
  for (uint step = 0; step < WORK; ++step) state = (state ^ (state >> 3)) * 5 + 1;
  out[get_global_id(0)] = state;
}
"""
SHADER = """#version 450
#include "work.h"
layout(local_size_x = 64) in;
layout(binding = 0) buffer Out { uint states[]; };
void main() {
  uint state = gl_GlobalInvocationID.x;
  for (uint step = 0; step < WORK; ++step) state = (state ^ (state >> 3)) * 5 + 1;
  states[gl_GlobalInvocationID.x] = state;
}
"""
SUITE = """- suite_name: spin
  kernel_file: spin.cl
  kernels:
    - name: spin
      global_work_size: [{threads}]
      local_work_size: [64]
      args: [{{name: out, type: uint*, shape: [{threads}]}}]
"""
# With --program, the kernel is a sixteenth of a program that reads it from its file.
BALLAST = """kernel void ballast(global uint* out) {{
  uint state = get_global_id(0);
#pragma unroll 1
  for (uint step = 0; step < {work}; ++step) state = (state ^ (state >> 3)) * 5 + 1;
  out[get_global_id(0)] = state;
}}
"""
PROGRAM = """- command: [./launcher, opencl, spin.cl, spin, {threads}, 10,
                        opencl, spin.cl, ballast, {threads}, 150]
"""
CUDA_PROGRAM = "- command: [./launcher, {threads}, {work}]\n"


class Project:
    """A folder with one suite, and its own database."""

    def __init__(self, arguments: argparse.Namespace, name: str) -> None:
        self.arguments = arguments
        self.kerf = Kerf(arguments.build)
        self.folder = Path(tempfile.mkdtemp(prefix=name, dir=arguments.folder))
        self.builds = 0
        self.seconds: list[float] = []
        ballast = BALLAST.format(work=arguments.work) if arguments.program else ""
        (self.folder / "spin.cl").write_text(KERNEL + ballast)
        if arguments.program:
            shutil.copy(arguments.program, self.folder / "launcher")
        program = CUDA_PROGRAM if arguments.device.startswith("cuda") else PROGRAM
        suite = (program if arguments.program else SUITE).format_map(vars(arguments))
        if arguments.shader:
            (self.folder / "spin.comp").write_text(SHADER)
            suite = suite.replace("spin.cl", "spin.comp")
        (self.folder / "spin.yaml").write_text(suite)

    def change(self, factor: float) -> None:
        self.builds += 1
        work = round(self.arguments.work * factor)
        comment = f"{self.folder.name} {self.builds}"
        (self.folder / "work.h").write_text(f"#define WORK {work} // {comment}\n")

    def run(self, *words: object, env: dict[str, str] | None = None) -> Outcome:
        start = time.monotonic()
        place = ["--device", self.arguments.device, "--db", self.folder / "kerf.db"]
        outcome = self.kerf("run", self.folder / "spin.yaml", *place, *words, env=env)
        self.seconds.append(time.monotonic() - start)
        print(f"exit status {outcome.status} after {self.seconds[-1]:.1f} s", file=sys.stderr)
        return outcome

    def night(self, factor: float = 1, env: dict[str, str] | None = None) -> Outcome:
        self.change(factor)
        return self.run("--compare", "--threshold", self.arguments.threshold, env=env)


def causes(outcome: Outcome) -> set[str]:
    rows = outcome.document["comparisons"]
    red = [each for each in rows if each["verdict"] == "regression"]
    return {each["cause"] for each in red if "spin" in each["case"]}


@contextlib.contextmanager
def neighbours(commands: list[list[str]]) -> Iterator[None]:
    """Each command prints a line once it is busy."""
    busy = [subprocess.Popen(command, stdout=subprocess.PIPE) for command in commands]
    try:
        for process in busy:
            if not process.stdout or not process.stdout.readline():
                raise RuntimeError("a neighbour did not start")
        yield
    finally:
        for process in busy:
            process.kill()
            process.wait()


def unchanged(arguments: argparse.Namespace) -> None:
    project, quiet, crowded = Project(arguments, "unchanged"), Rate(), Rate()
    spinner = [sys.executable, "-uc", "print()\nwhile True: pass"]
    busy = [["sh", "-c", arguments.neighbour]] if arguments.neighbour else [spinner] * 2
    project.night()
    if arguments.neighbour:
        with neighbours(busy):
            for _ in range(arguments.trials):
                crowded.add(project.night().status == 1)
    for number in range(0 if arguments.neighbour else arguments.trials):
        is_crowded = number % 3 == 2 and not arguments.alone
        with neighbours(busy if is_crowded else []):
            (crowded if is_crowded else quiet).add(project.night().status == 1)
    report("unchanged, alone: red", quiet)
    report("unchanged, beside busy neighbours: red", crowded)


def more(arguments: argparse.Namespace) -> None:
    for percent in arguments.more:
        project, red = Project(arguments, "more"), Rate()
        project.night()
        database = project.folder / "kerf.db"
        first_night = database.read_bytes()
        for _ in range(arguments.trials):
            database.write_bytes(first_night)
            red.add("code" in causes(project.night(1 + percent / 100)))
        project.change(1)
        project.run()
        ratios = [each / project.seconds[-1] for each in project.seconds[1:-1]]
        report(f"{percent:g}% more work on the second night: red", red)
        spread = f"median {statistics.median(ratios):.2f}, most {max(ratios):.2f}"
        report("  its time over a plain run's", spread)


def creep(arguments: argparse.Namespace) -> None:
    reached = []
    for _ in range(arguments.trials):
        project = Project(arguments, "creep")
        red = (step for step in range(12) if project.night(1.03**step).status == 1)
        step = next(red, None)
        reached.append("never" if step is None else f"{100 * (1.03**step - 1):.0f}%")
    report("creep of 3% a night: red at", ", ".join(reached))


def lost_gain(arguments: argparse.Namespace) -> None:
    red = Rate()
    for _ in range(arguments.trials):
        project = Project(arguments, "gain")
        red.add([project.night(factor).status for factor in (1, 0.8, 1)] == [0, 0, 1])
    report("a gain of 20% that is lost the next night: red", red)


def one_thread(arguments: argparse.Namespace) -> None:
    red = Rate()
    for _ in range(arguments.trials):
        project = Project(arguments, "thread")
        project.night()
        red.add(causes(project.night(env={"POCL_MAX_PTHREAD_COUNT": "1"})) == {"driver"})
    report("POCL_MAX_PTHREAD_COUNT=1: red with cause driver", red)


def night_time(arguments: argparse.Namespace) -> None:
    """The worst case: every case is paired, as each night has another build."""
    kerf = Kerf(arguments.build)
    project = Project(arguments, "time")
    suite = project.folder / "spin.yaml"
    suite.write_text(suite.read_text() + "      axes: {copy: [1, 2, 3, 4, 5, 6, 7, 8]}\n")
    project.night()
    ratios = []
    for _ in range(arguments.trials):
        project.night()
        project.change(1)
        project.run("--no-history")
        ratios.append(project.seconds[-2] / project.seconds[-1])
    count = len(kerf("show", "--db", project.folder / "kerf.db").document["results"])
    spread = f"median {statistics.median(ratios):.2f}, most {max(ratios):.2f}"
    report(f"a night of {count} paired cases over a plain run", spread)


def built_in(arguments: argparse.Namespace) -> None:
    project = Project(arguments, "built-in")
    plugins = project.folder / "plugins"
    shutil.copytree(arguments.build / "lib/kerf/plugins", plugins)
    words = ["run", plugins, "--filter", arguments.filter, "--device", arguments.device]
    words += ["--db", project.folder / "kerf.db"]

    def timed(*more: object) -> tuple[float, Outcome]:
        start = time.monotonic()
        outcome = project.kerf(*words, *more)
        return time.monotonic() - start, outcome

    timed("--compare")
    verdicts: Counter[tuple[str, str]] = Counter()
    seconds = []
    for _ in range(arguments.trials):
        for plugin in [] if arguments.same_build else plugins.iterdir():
            plugin.write_bytes(plugin.read_bytes() + b"\0")
        paired, night = timed("--compare")
        verdicts.update((each["metric"], each["verdict"]) for each in night.document["comparisons"])
        seconds.append(paired)
    for (metric, verdict), count in sorted(verdicts.items()):
        report(f"unchanged built-in cases, {metric}: {verdict}", count)
    paired = statistics.median(seconds)
    plain = statistics.median(timed("--no-history")[0] for _ in range(min(arguments.trials, 3)))
    report("  a night over a plain run", f"{paired:.2f} s over {plain:.2f} s: {paired / plain:.2f}")


def bisect(arguments: argparse.Namespace) -> None:
    exact, seconds, chance = Rate(), [], random.Random(arguments.seed)
    for _ in range(arguments.trials):
        project = Project(arguments, "bisect")
        os.chdir(project.folder)
        git = ["git", "-c", "user.name=kerf", "-c", "user.email=kerf@example.org"]
        subprocess.run([*git, "init", "-q"], check=True)
        # A broken commit at a step, or just before one, would rightly widen it.
        places = chance.sample(range(2, 23, 2), 4)
        steps, broken, guilty = places[:2], places[2:], []
        for number in range(24):
            project.change(1.15 ** sum(number >= step for step in steps))
            Path("build.sh").write_text(f"exit {int(number in broken)}\n")
            subprocess.run([*git, "add", "."], check=True)
            subprocess.run([*git, "commit", "-qm", str(number)], check=True)
            if number in steps:
                guilty.append([subprocess.getoutput("git rev-parse HEAD")])
        start = time.monotonic()
        ends = ["--good", "HEAD~23", "--bad", "HEAD", "--device", arguments.device]
        found = project.kerf("bisect", "spin.yaml", *ends, "--build", "sh build.sh").document
        seconds.append(time.monotonic() - start)
        named = [each["commits"] for each in found["culprits"]]
        exact.add(named == guilty)
        if named != guilty:
            print(json.dumps({"expected": guilty, "found": found}), file=sys.stderr)
    timing = f"median {statistics.median(seconds):.0f} s"
    report("bisect, two steps of 15% in 24 commits: exact", f"{exact}; {timing}")


def main() -> None:
    every: list[Callable[[argparse.Namespace], None]]
    every = [unchanged, more, creep, lost_gain, one_thread, night_time, built_in, bisect]
    checks = {check.__name__.replace("_", "-"): check for check in every}
    parser = parser_for(__doc__)
    parser.add_argument("checks", nargs="+", choices=list(checks))
    parser.add_argument("--device", default="pocl")
    parser.add_argument("--trials", type=int, default=10)
    parser.add_argument("--threshold", default="5%")
    parser.add_argument("--work", type=int, default=2000, help="steps of the kernel")
    parser.add_argument("--threads", type=int, default=1024, help="work-items of the kernel")
    parser.add_argument("--more", type=float, nargs="+", default=[20, 10], help="in percent")
    parser.add_argument("--same-build", action="store_true", help="so that history judges them")
    parser.add_argument("--alone", action="store_true", help="no night has busy neighbours")
    parser.add_argument("--filter", default=".", help="of the built-in cases")
    parser.add_argument("--neighbour", help="a command that prints a line once the GPU is busy")
    parser.add_argument("--program", type=Path, help="a build of launcher.cpp or spinner.cu")
    parser.add_argument("--shader", action="store_true", help="the kernel in GLSL, for Vulkan")
    arguments = parser.parse_args()
    arguments.build = arguments.build.resolve()
    with tempfile.TemporaryDirectory() as arguments.folder:
        for name in arguments.checks:
            checks[name](arguments)


if __name__ == "__main__":
    main()
