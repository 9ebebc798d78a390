"""Runs pyoclk's YAML benchmarks through `kerf run`, and reports as pyoclk does."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from kerf._command import PROGRAM
from kerf._errors import Error
from kerf.oclk.functions import device_info
from kerf.oclk.timers import TimerResult

STYLES = ("none", "table", "json")


def run_file(file: str | os.PathLike[str]) -> list[TimerResult]:
    with tempfile.TemporaryDirectory() as folder:
        options = ["--device", device_info(), "--db", f"{folder}/kerf.db", "--format", "json"]
        command = [str(PROGRAM), "run", os.path.abspath(file), *options]
        ended = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if ended.returncode != 0:
        raise Error(ended.stderr.strip())
    results = json.loads(ended.stdout)["results"]
    times = {each["case"]: each["time_ns"] / 1e6 for each in results if each["status"] == "ok"}
    for each in results:
        if each["message"]:
            print(f"{each['case']}: {each['message']}", file=sys.stderr)
    return [TimerResult(name, 1, time, 0.0, time) for name, time in times.items()]


def run_suite(suite: Mapping[str, Any]) -> list[TimerResult]:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "suite.yaml")
        file.write_text(json.dumps([suite], ensure_ascii=False), encoding="utf-8")
        return run_file(file)


def report(results: list[TimerResult], style: str, output: str) -> None:
    if style == "json":
        text = json.dumps([{"name": each.name, "time(ms)": each.avg} for each in results], indent=2)
    elif style == "table":
        rows = [("timer name", "avg time(ms)"), *((each.name, str(each.avg)) for each in results)]
        width = max(len(name) for name, _ in rows)
        text = "\n".join(f"{name:<{width}}  {time}" for name, time in rows)
    else:
        text = "\n".join(map(str, results))
    if output:
        Path(output).write_text(text + "\n", encoding="utf-8")
    else:
        print(text)


def benchmark(config_file: str | os.PathLike[str], style: str = "none", output: str = "") -> None:
    if style not in STYLES:
        raise ValueError(f"`style` must be one of {', '.join(STYLES)}, not {style!r}")
    report(run_file(config_file), style, output)


if __name__ == "__main__":
    from kerf.oclk.cli import main

    main(["benchmark", *(["-f"] if len(sys.argv) == 2 else []), *sys.argv[1:]])
