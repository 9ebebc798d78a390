#!/usr/bin/env python3
"""Builds a year of a fleet's nights, and times compare, history, report and prune on it.

The nights are made up, and written straight into the tables. Each launch has the ten metrics of a
GPU. The last week has the most samples that kerf takes; older nights have fewer, to save time.
"""

import argparse
import hashlib
import os
import shutil
import sqlite3
import subprocess
import tempfile
import time
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from random import Random

from harness import ROOT, Kerf, parser_for, report

METRICS = [
    ("share:main", "%", "lower", 100),
    ("registers:main", "", "lower", 40),
    ("spill_bytes:main", "B", "lower", 0),
    ("local_bytes:main", "B", "lower", 4096),
    ("compile_time", "ns", "lower", 81234567),
    ("gpu_clock", "MHz", "higher", 1980),
    ("gpu_memory_clock", "MHz", "higher", 2619),
    ("gpu_temperature", "°C", "lower", 41),
    ("gpu_power", "W", "lower", 312.4),
    ("gpu_other_processes", "", "lower", 0),
]


def add_names(db: sqlite3.Connection, options: argparse.Namespace) -> None:
    db.executescript((ROOT / "results_schema.sql").read_text())
    db.executescript(f"PRAGMA application_id = {0x6B657266}; PRAGMA user_version = 3")
    db.execute("CREATE TEMP TABLE usual (id, value)")
    for number, (name, unit, better, value) in enumerate(METRICS, 1):
        db.execute("INSERT INTO metrics VALUES (?, ?, ?, ?)", (number, name, unit, better))
        db.execute("INSERT INTO usual VALUES (?, ?)", (number, value))
    db.execute("CREATE TEMP TABLE counting (n INTEGER PRIMARY KEY)")
    db.executemany("INSERT INTO counting VALUES (?)", [(n,) for n in range(1, 201)])
    for case in range(1, options.cases + 1):
        family, size = f"family{case // 5}/kernel", 1024 << case % 5
        db.execute("INSERT INTO cases VALUES (?, ?, ?)", (case, f"{family}/n:{size}", family))
        db.execute("INSERT INTO case_params VALUES (?, 1, 'n', ?)", (case, size))
        db.execute("INSERT INTO contexts VALUES (?, ?)", (case, f"case {case}"))
        db.execute("INSERT INTO context_entries VALUES (?, 'source_hash', ?)", (case, case))
    db.execute("INSERT INTO contexts VALUES (0, 'host')")
    db.execute("INSERT INTO context_entries VALUES (0, 'host', 'node')")
    for device in range(options.devices):
        model = f"Card {device}"
        db.execute(
            "INSERT INTO devices VALUES (?, ?, 'opencl', 'nvidia', ?, 1, 'gpu')",
            (device + 1, f"{model} [opencl/nvidia]", model),
        )
        for quarter in range(4):
            db.execute(
                "INSERT INTO drivers VALUES (?, 'NVIDIA CUDA', ?, ?)",
                (4 * device + quarter, f"{570 + 5 * quarter}.10", model),
            )


def add_night(db: sqlite3.Connection, options: argparse.Namespace, night: int, age: int) -> None:
    """One series in ten gets faster on some night, and one in a hundred is slow on the last."""
    luck = Random(f"{options.seed} {age}")
    date = datetime(2032, 1, 1, tzinfo=UTC) - timedelta(days=age)
    db.execute(
        "INSERT INTO runs VALUES (?, ?, 'run', ?, 1, 1, NULL, ?, 'main', '', 0)",
        (night, night, f"{date:%Y-%m-%d}T02:00:00.000Z", f"{luck.getrandbits(160):040x}"),
    )
    db.execute("INSERT INTO run_options VALUES (?, 1, 'source', 'build/plugins')", (night,))
    samples = 200 if age < 7 else options.old_samples
    first = (night - 1) * options.cases * options.devices
    for series in range(options.cases * options.devices):
        device, case = divmod(series, options.cases)
        level = 5000.0 * (1 + case) * (1 + device) * luck.gauss(1, 0.004)
        level *= 0.8 if series % 10 == 1 and age < 7 * series % 360 else 1
        level *= 1.5 if series % 100 == 2 and age == 0 else 1
        times = sorted(round(2 * level * luck.gauss(1, 0.003)) / 2 for _ in range(5))
        names = (first + series, night, case + 1, device + 1, 4 * device + 3 - age // 92 % 4)
        db.execute(
            "INSERT INTO results VALUES (?, ?, ?, ?, ?, '', 'build/plugins', 'ok', '', '', "
            "'device', 1, 1e9, 1e10, 3352.3, ?, ?, 14000.5, ?)",
            (*names, times[2], times[2] + 2e4, case + 1),
        )
        luck.shuffle(times)
        db.executemany(
            "INSERT INTO launches VALUES (?, ?, ?, 0, 0, 0, ?, ?, ?, ?, NULL, NULL, NULL, NULL)",
            [
                (first + series, n, samples, each, each, each + 2e4, luck.gauss(14000, 300))
                for n, each in enumerate(times, 1)
            ],
        )
    db.execute(
        """INSERT INTO samples
           SELECT result_id, number, n, round(device_ns + n % 9 * 32), round(span_ns + n % 9 * 32),
                  round(wall_ns + n), round(enqueue_ns + n), 0
           FROM launches CROSS JOIN counting WHERE result_id >= ? AND n <= samples""",
        (first,),
    )
    db.execute(
        "INSERT INTO launch_metrics SELECT result_id, number, id, value "
        "FROM launches CROSS JOIN usual WHERE result_id >= ?",
        (first,),
    )


def build(file: Path, options: argparse.Namespace, nights: int) -> None:
    with closing(sqlite3.connect(file)) as db, db:
        db.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")
        add_names(db, options)
        for night in range(1, nights + 1):
            add_night(db, options, night, nights - night)


@dataclass
class Cost:
    seconds: float
    mebibytes: float
    digest: str
    cpu_seconds: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.mebibytes:.0f} MiB"


def cost_of(*command: object) -> Cost:
    start = time.monotonic()
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE) as process:
        assert process.stdout is not None
        digest = hashlib.sha256()
        while block := process.stdout.read(1 << 16):
            digest.update(block)
        _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, 1):
        raise RuntimeError(f"{command} failed")
    cpu = usage.ru_utime + usage.ru_stime
    return Cost(time.monotonic() - start, usage.ru_maxrss / 1024, digest.hexdigest(), cpu)


def opening_time(page: Path) -> str:
    """Until its scripts have built the first view; a blank page gives the browser's own start."""
    if not shutil.which("chromium"):
        return "not measured: there is no chromium"

    def seconds(address: str) -> float:
        with tempfile.TemporaryDirectory() as profile:
            flags = ["--headless", "--no-sandbox", "--disable-gpu", f"--user-data-dir={profile}"]
            offline = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
            command = ["chromium", *flags, *offline, f"--screenshot={profile}/seen.png", address]
            start = time.monotonic()
            subprocess.run(command, capture_output=True, check=True)
            return time.monotonic() - start

    blank, whole = (min(seconds(each) for _ in range(3)) for each in ("data:,", page.as_uri()))
    return f"{whole - blank:.2f} s, after {blank:.2f} s for the browser's start"


def size_of(file: Path) -> str:
    return f"{file.stat().st_size / (1 << 20):.1f} MiB"


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--cases", type=int, default=500)
    parser.add_argument("--devices", type=int, default=4)
    parser.add_argument("--nights", type=int, default=365)
    parser.add_argument("--old-samples", type=int, default=5, help="in a launch, up to 200")
    parser.add_argument("--keep", type=Path, help="a folder in which to leave the files")
    options = parser.parse_args()
    program = Kerf(options.build.resolve()).program
    with tempfile.TemporaryDirectory() as temporary:
        folder = (options.keep or Path(temporary)).resolve()
        folder.mkdir(exist_ok=True)
        os.chdir(temporary)  # away from any repository and policy
        year, tenth, page = folder / "year.db", folder / "tenth.db", folder / "report.html"
        build(year, options, options.nights)
        build(tenth, options, options.nights // 10)

        def kerf(*words: object, db: Path = year) -> Cost:
            return cost_of(program, *words, "--db", db)

        def answers() -> list[str]:
            return [kerf(each, "--format", "json").digest for each in ("compare", "history")]

        before = answers()  # this also records the flags, and reads the file into memory
        kerf("compare", db=tenth)
        report("the database", size_of(year))
        report("compare (1 s or less)", kerf("compare"))
        report("compare, with a tenth of the nights (half that or more)", kerf("compare", db=tenth))
        for limit, words in (10, ["history"]), (15, ["report", "--out", str(page)]):
            small, large = kerf(*words, db=tenth), kerf(*words)
            growth = large.cpu_seconds / small.cpu_seconds
            report(f"{words[0]} ({limit} s or less)", large)
            report(
                "  its CPU time over that of a tenth of the nights (12 or less)", f"{growth:.1f}"
            )
        report("its page (15 MiB or less)", size_of(page))
        report("opening it (2 s or less)", opening_time(page))
        report("prune", kerf("prune", "--yes"))
        report("the database after that (1024 MiB or less)", size_of(year))
        report("compare and history answer as before", answers() == before)
        report("prune, with nothing to remove", kerf("prune", "--yes"))


if __name__ == "__main__":
    main()
