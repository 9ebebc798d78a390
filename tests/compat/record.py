#!/usr/bin/env python3
"""Writes the database and the record of a format version, once, when that version is released.

Usage: record.py BUILD_FOLDER VERSION, such as v3, in a Python that has the package of that build.
The version's folder holds the files that it adds to those of the earlier ones.
"""

import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import chdir, closing
from pathlib import Path

from python_interface import interface

BUILD, VERSION = Path(sys.argv[1]).resolve(), sys.argv[2]
FROZEN = Path(__file__).resolve().parent / VERSION
DB = f"--db {VERSION}.db"
QUICK = "--device pocl --launches 2 --max-samples 3"
OWN = f"{QUICK} --testbed own"
SPIN = "spin.yaml --param more=1 --device pocl --max-samples 3 --threshold 900%"
GIT = "git -c user.name=test -c user.email=test@example.com"
SLOW_DOWN = "echo '#define WORK 2000000' > work.h"

# Their output is what the database holds, and so must stay the same.
EXACT = [
    f"runs {DB}",
    *(f"show {run} {DB}" for run in (1, 2, 3, 4, 9, "paired", "program")),
    "list c.so suite.yaml added.yaml shaders.yaml programs.yaml",
]
# Their output keeps its keys and types.
OTHERS = [
    f"compare --run slow {DB}",
    f"compare night1 slow {DB}",
    f"compare --by device {DB}",
    f"compare --by driver {DB}",
    f"history {DB}",
    f"export 1 {DB}",
    f"prune --keep-samples 1 {DB}",
    f"merge {VERSION}.db --db merged.db",
    "accept --run slow --reason intended --db merged.db",
    "accept --rename noisy loud --db merged.db",
    "export slow --db merged.db --out slow.json",
    "import slow.json --db imported.db",
    "devices --device pocl",
    "doctor",
    f"run c.so --filter add --compare {QUICK}",
    f"ab c.so c.so --filter group:4 --threshold 1000000% {QUICK}",
    f"noise c.so --filter group:4 --trials 1 --threshold 1000000% {QUICK}",
    f"exec kernels.cl --kernel reverse -I headers -D T=int --global 8 --local 4,8 {QUICK}",
    f"compare --run paired {DB}",
    f"explain --run paired {DB}",
    "tune spin.yaml --device pocl --max-samples 3",
    "accept --undo --db merged.db",
    "withdraw night9 --reason noisy --db merged.db",
    "withdraw night9 --undo --db merged.db",
    f"compare --run slow --policy renames.yaml {DB}",
]
# The same, each after a line for the shell.
PREPARED = {
    f"bisect {SPIN} --good HEAD~ --bad HEAD --build true": (
        f"git init -q && git add spin.* work.h && {GIT} commit -qm good && {SLOW_DOWN} && "
        f"{GIT} commit -qam bad"
    )
}


def kerf(line: str) -> subprocess.CompletedProcess[str]:
    done = subprocess.run([BUILD / "bin/kerf", *line.split()], capture_output=True, text=True)
    if done.returncode == 2:
        raise RuntimeError(f"{line}: {done.stderr}")
    return done


def import_night(day: int, label: str, times: dict[str, float]) -> None:
    for launch in range(3):
        rows = [
            {"name": name, "real_time": time + (day + launch) % 3, "hits": 7}
            for name, time in times.items()
        ]
        context = {"date": f"2026-01-{day:02}T02:00:00Z", "host_name": f"host{day}"}
        Path(f"{launch}.json").write_text(json.dumps({"context": context, "benchmarks": rows}))
    names = f"--device box --label {label} --commit {day:040x} --branch main"
    kerf(f"import --as-launches 0.json 1.json 2.json {names} {DB}")


def fill_database() -> None:
    Path("broken.yaml").write_text("- kernels: 1")
    kerf(
        f"run c.so cpp.so suite.yaml broken.yaml --cache both --filter c/|counter|twice {OWN} {DB}"
    )
    kerf(f"ab c.so c.so --filter group:4 {OWN} {DB}")
    for shard, key in (("1/2", "whole"), ("2/2", "whole"), ("1/1", "cut")):
        kerf(f"run c.so --shard {shard} --run-key {key} {OWN} --db {key}.db")
    with closing(sqlite3.connect("cut.db")) as cut, cut:
        cut.execute("UPDATE runs SET complete = 0")  # as a kill leaves it
    kerf(f"merge whole.db cut.db {DB}")
    for day in range(1, 10):
        times = {"stepped/n:8": 1000 if day < 5 else 2000, "steady": 500.25, "noisy": 900}
        import_night(day, f"night{day}", times | {"old" if day < 3 else "new": 700})
        if day == 5:
            kerf(f"compare --run night5 {DB}")
            kerf(f"accept stepped --run night5 --reason intended {DB}")
    kerf(f"accept --rename noisy calm {DB}")
    kerf(f"accept --undo {DB}")
    kerf(f"accept --rename old new {DB}")
    kerf(f"withdraw night7 --reason hot {DB}")
    import_night(10, "slow", times | {"new": 700, "steady": 1500})
    kerf(f"compare --run slow {DB}")
    kerf(f"run {SPIN} --compare --testbed pairs {DB}")
    subprocess.run(SLOW_DOWN, shell=True, check=True)
    kerf(f"run {SPIN} --compare --testbed pairs --label paired {DB}")
    shutil.copy(FROZEN.with_name("v2") / "work.h", ".")
    kerf(f"tune spin.yaml --device pocl --max-samples 3 {DB}")
    shutil.copy(BUILD / "tests/executables/launcher", ".")
    Path("fill.cl").write_text("kernel void fill(global float* out) { *out = 1; }")
    Path("launcher.yaml").write_text("- command: [./launcher, opencl, fill.cl, fill, 1, 3]")
    kerf(f"run programs.yaml launcher.yaml --testbed programs --label program {QUICK} {DB}")


def views() -> dict[str, object]:
    found: dict[str, object] = {}
    with closing(sqlite3.connect(f"{VERSION}.db")) as db:
        for (view,) in db.execute("SELECT name FROM sqlite_schema WHERE type = 'view'").fetchall():
            columns = ", ".join(row[1] for row in db.execute(f"PRAGMA table_info({view})"))
            rows = [row for (row,) in db.execute(f"SELECT json_array({columns}) FROM {view}")]
            found[view] = {"columns": columns, "rows": rows}
    return found


def flags() -> dict[str, list[str]]:
    names = re.findall(r"^  ([a-z]+)  ", kerf("--help").stdout, re.MULTILINE)
    helps = {name: kerf(f"{name} --help").stdout for name in names}
    return {name: re.findall(r"(?:^  |,)(--?[A-Za-z][\w-]*)", helps[name], re.M) for name in names}


def command(line: str) -> dict[str, object]:
    subprocess.run(PREPARED.get(line, ""), shell=True, check=True)
    done = kerf(f"{line} --format json")
    output = json.loads(done.stdout or "{}")
    return {
        "before": PREPARED.get(line, ""),
        "words": line.split(),
        "status": done.returncode,
        "exact": line in EXACT,
        "output": output,
    }


with tempfile.TemporaryDirectory() as folder, chdir(folder):
    os.environ["KERF_CACHE_DIR"] = f"{folder}/cache"
    for files in sorted(FROZEN.parent.glob("v[0-9]")):
        shutil.copytree(files, ".", dirs_exist_ok=True, ignore=shutil.ignore_patterns("*.db*"))
    for language in ("c", "cpp"):
        shutil.copy(BUILD / f"tests/plugins/v1_{language}_frozen.so", f"{language}.so")
    fill_database()
    shutil.copy(f"{VERSION}.db", FROZEN)
    own = shutil.ignore_patterns("users")  # which has this machine's paths
    shutil.copytree(f"{VERSION}.db.builds", FROZEN / f"{VERSION}.db.builds", ignore=own)
    record = {
        "flags": flags(),
        "views": views(),
        "commands": list(map(command, [*EXACT, *OTHERS, *PREPARED])),
        "python": interface(),
    }
    (FROZEN / "record.json").write_text(json.dumps(record, separators=(",", ":")) + "\n")
