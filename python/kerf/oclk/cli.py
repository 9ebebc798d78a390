"""pyoclk's commands: benchmark, tune and new."""

import argparse
import json
import os
import runpy
import sys
from pathlib import Path
from typing import Any

from kerf._errors import Error
from kerf.oclk.benchmark import STYLES, report, run_file
from kerf.oclk.tuner import Tuner

NEW_BENCHMARK = """\
- suite_name: {name}
  kernel_file: {kernel_file}
  timer: {{prefix: {name}}}
  kernels:
    - name: {name}
      global_work_size: [1024]
      local_work_size: [64]
      args:
        - {{name: data, type: array, dtype: float32, shape: [1024], value: {{method: random}}}}
"""

NEW_TUNER = """\
import numpy as np

from kerf.oclk import input_maker
from kerf.oclk.tuner import Tuner


class KernelTuner(Tuner):
    def setup(self):
        self.data = np.ones(1024, np.float32)

    @Tuner.worksize_arg("local_work_size", 1, [16, 32, 64])
    @Tuner.tune()
    def tune_kernel(self, local_work_size):
        return self.run(
            {kernel_file},
            {name},
            "",
            input=input_maker(data=self.data),
            local_work_size=local_work_size,
            global_work_size=[self.data.size],
        ).timer_result.avg
"""


def files_for(given: Path | None, pattern: str) -> list[Path]:
    files = [given] if given else sorted(Path().glob(pattern))
    if not files:
        raise Error(f"this folder has no file like {pattern}; name one with -f")
    return files


def run_benchmarks(options: argparse.Namespace) -> None:
    files = files_for(options.config_file, "bench*.y*ml")
    report([each for file in files for each in run_file(file)], options.style, options.output)


def tuners_in(file: Path) -> list[type[Tuner]]:
    name = ".".join(Path(os.path.relpath(file)).with_suffix("").parts).strip(".")
    sys.path.insert(0, str(file.absolute().parent))
    defined = runpy.run_path(str(file.absolute()), run_name=name).values()
    classes = [each for each in defined if isinstance(each, type) and each.__module__ == name]
    return [each for each in classes if issubclass(each, Tuner)]


def run_tuners(options: argparse.Namespace) -> None:
    found: list[dict[str, Any]] = []
    for file in files_for(options.filename, "tune*.py"):
        for kind in tuners_in(file):
            tuner = kind()
            for method in dir(kind):
                if hasattr(getattr(kind, method), "tuning_axes"):
                    getattr(tuner, method)()
            best = [{"kwargs": k, "time_ms": time} for k, time in tuner.top_result(options.topk)]
            name = [kind.__module__, kind.__name__]
            found.append({"name": name, "k": options.topk, "topk_results": best})
    if not found:
        raise Error("no class derives from kerf.oclk.tuner.Tuner")
    Path(options.output).write_text(json.dumps(found, indent=2, default=str) + "\n")


def write_new(options: argparse.Namespace) -> None:
    is_tuner = options.kind == "tune"
    usual = f"tune_{options.name}.py" if is_tuner else f"bench_{options.name}.yaml"
    kernel_file = options.kernel_file or f"{options.name}.cl"
    with open(options.file or usual, "x", encoding="utf-8") as file:
        template = NEW_TUNER if is_tuner else NEW_BENCHMARK
        file.write(
            template.format(name=json.dumps(options.name), kernel_file=json.dumps(kernel_file))
        )


def main(words: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser("python -m kerf.oclk", description=__doc__)
    commands = parser.add_subparsers(required=True)
    command = commands.add_parser("benchmark", help="run YAML benchmarks")
    command.add_argument("-f", "--config_file", type=Path, help="default: each bench*.yaml here")
    command.add_argument("-s", "--style", choices=STYLES, default="none")
    command.add_argument("-o", "--output", default="")
    command.set_defaults(act=run_benchmarks)
    command = commands.add_parser("tune", help="run the tuners of a Python file")
    command.add_argument("-f", "--filename", type=Path, help="default: each tune*.py here")
    command.add_argument("-k", "--topk", type=int, default=5)
    command.add_argument("-o", "--output", default="output.json")
    command.set_defaults(act=run_tuners)
    command = commands.add_parser("new", help="start a benchmark or a tuner")
    command.add_argument("kind", choices=("benchmark", "tune"))
    command.add_argument("name", help="of the kernel")
    command.add_argument("-k", "--kernel_file")
    command.add_argument("-f", "--file")
    command.set_defaults(act=write_new)
    options = parser.parse_args(words)
    try:
        options.act(options)
    except (Error, OSError) as error:
        parser.exit(2, f"{error}\n")
