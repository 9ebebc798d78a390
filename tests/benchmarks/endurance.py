#!/usr/bin/env python3
"""Kills and interrupts kerf at random moments, and watches a long run for leaks."""

import os
import random
import signal
import sqlite3
import subprocess
import tempfile
import time
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from harness import Kerf, Rate, parser_for, report

MARK = f"KERF_ENDURANCE={os.getpid()}"


def start(kerf: Kerf, database: Path, launches: int) -> subprocess.Popen[bytes]:
    words = [kerf.program, "run", kerf.plugin("adjustable"), "--device", "pocl", "--db", database]
    options = ["--launches", str(launches), "--sample-time", "2ms", "--warm-up", "1ms"]
    return subprocess.Popen(
        ["env", MARK, "CASES=a b", *map(str, words), *options],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )


def processes_left() -> int:
    """Those that inherited the mark, a moment after kerf has gone."""
    time.sleep(0.1)
    left = 0
    for environment in Path("/proc").glob("[0-9]*/environ"):
        with suppress(OSError):
            left += MARK.encode() in environment.read_bytes().split(b"\0")
    return left


def query(database: Path, statement: str) -> list[Any]:
    with closing(sqlite3.connect(database, timeout=60)) as connection:
        return connection.execute(statement).fetchall()


def finished_runs(database: Path) -> set[Any]:
    return set(
        query(
            database,
            """SELECT run_id, case_name, time_ns, count(*), total(samples.wall_ns)
               FROM result_view JOIN samples USING (result_id) WHERE complete GROUP BY result_id""",
        )
    )


def measure_kills(kerf: Kerf, database: Path, kills: int, rng: random.Random) -> None:
    start(kerf, database, 2).wait()
    begin = time.monotonic()
    start(kerf, database, 2).wait()
    length = time.monotonic() - begin
    kept = finished_runs(database)
    journal = Path(f"{database}-journal")
    lost, unsound, in_commit, left = Rate(), Rate(), Rate(), 0
    while lost.tries < kills:
        process = start(kerf, database, 2)
        time.sleep(rng.uniform(0, 1.1 * length))
        # A commit is too short to be hit by chance, so every other kill waits for one.
        while lost.tries % 2 and process.poll() is None and not journal.exists():
            pass
        process.kill()
        if process.wait() == 0:
            continue  # it finished first, and is one more run to keep
        in_commit.add(journal.exists())
        left += processes_left()
        kerf("runs", "--db", database)
        if journal.exists():  # one with nothing to undo stays until the next write
            start(kerf, database, 1).wait()
        unsound.add(query(database, "PRAGMA integrity_check") != [("ok",)])
        now = finished_runs(database)
        lost.add(not kept <= now)
        kept = now
    report("kills that lost or changed a finished run", f"{lost}; {len(kept) // 2} runs finished")
    report("kills that left the file unsound", unsound)
    report("kills that fell inside a transaction", in_commit)
    report("processes left", left)


def measure_interrupts(kerf: Kerf, database: Path, rng: random.Random) -> None:
    delays = []
    for number in (signal.SIGINT, signal.SIGTERM) * 10:
        process = start(kerf, database, 1000)
        time.sleep(rng.uniform(0.05, 1.5))
        begin = time.monotonic()
        process.send_signal(number)
        process.wait()
        delays.append(time.monotonic() - begin)
    report("longest stop after SIGINT or SIGTERM", f"{max(delays):.3f} s in {len(delays)} tries")


def measure_growth(kerf: Kerf, database: Path, launches: int) -> None:
    process = start(kerf, database, launches // 2)
    readings = []
    while process.poll() is None:
        with suppress(OSError, IndexError):
            status = Path(f"/proc/{process.pid}/status").read_text()
            heap_kib = int(status.split("RssAnon:")[1].split()[0])
            readings.append((heap_kib, len(os.listdir(f"/proc/{process.pid}/fd"))))
        time.sleep(0.05)
    tenth = len(readings) // 10
    early, late = readings[tenth : 2 * tenth], readings[-tenth:]
    (done,) = query(database, "SELECT count(*) FROM launches")[0]
    for index, what in enumerate(("private memory, KiB", "descriptors")):
        peaks = [max(reading[index] for reading in part) for part in (early, late)]
        report(f"{done} launches: {what}, second and last tenth", f"{peaks[0]} and {peaks[1]}")


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--launches", type=int, default=1000)
    arguments = parser.parse_args()
    kerf = Kerf(arguments.build)
    rng = random.Random(arguments.seed)
    with tempfile.TemporaryDirectory() as folder:
        measure_kills(kerf, Path(folder) / "killed.db", arguments.kills, rng)
        measure_interrupts(kerf, Path(folder) / "interrupted.db", rng)
        measure_growth(kerf, Path(folder) / "long.db", arguments.launches)


if __name__ == "__main__":
    main()
