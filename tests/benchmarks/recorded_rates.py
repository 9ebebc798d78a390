#!/usr/bin/env python3
"""Measures the nightly gate and the step finder on a recording of unchanged code.

The recording is a kerf database of repeated runs, or a JSON object that gives each case a list of
launch medians in nanoseconds, five in a row being one night. Every night goes through
`kerf import --as-launches`, and every verdict comes from `kerf compare` or `kerf history`.
"""

import json
import math
import random
import shutil
import sqlite3
import statistics
import tempfile
from collections import defaultdict
from contextlib import closing
from pathlib import Path

from harness import Kerf, Outcome, Rate, parser_for, report

LAUNCHES = 5
HISTORY = 14  # nights before the first that counts

Night = dict[str, list[float]]


def read_json(path: Path) -> list[Night]:
    series: dict[str, list[float]] = json.loads(path.read_text())
    count = min(map(len, series.values())) // LAUNCHES
    return [
        {name: times[at * LAUNCHES : (at + 1) * LAUNCHES] for name, times in series.items()}
        for at in range(count)
    ]


def read_database(path: Path) -> list[Night]:
    """A night is a run, with as many launches as kerf gave each case."""
    nights: dict[int, Night] = defaultdict(lambda: defaultdict(list))
    with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as database:
        for run, name, time in database.execute(
            """SELECT run_id, case_name || ' on ' || device, launch_time_ns
               FROM result_view JOIN launch_view USING (result_id)
               WHERE status = 'ok' AND complete AND in_history AND NOT confirmation
               ORDER BY started_at, launch"""
        ):
            nights[run][name].append(time)
    return list(nights.values())


def slowed(night: Night, names: list[str], factor: float) -> Night:
    return night | {name: [time * factor for time in night[name]] for name in names}


class Calendar:
    """A database to which nights are added."""

    def __init__(self, kerf: Kerf) -> None:
        self.kerf = kerf
        self.folder = tempfile.TemporaryDirectory()
        self.database = Path(self.folder.name) / "kerf.db"

    def add(self, night: Night, database: Path | None = None) -> None:
        most = max(map(len, night.values()))
        files = [Path(self.folder.name) / f"{launch}.json" for launch in range(most)]
        for launch, file in enumerate(files):
            rows = [
                {"name": name, "real_time": times[launch]}
                for name, times in night.items()
                if launch < len(times)
            ]
            file.write_text(json.dumps({"benchmarks": rows}))
        self.kerf("import", "--as-launches", *files, "--db", database or self.database)

    def judge(self, night: Night) -> Outcome:
        self.add(night)
        return self.kerf("compare", "--db", self.database)

    def what_if(self, night: Night) -> Outcome:
        copy = Path(shutil.copy(self.database, self.database.with_name("copy.db")))
        self.add(night, copy)
        return self.kerf("compare", "--db", copy)


def orderings(nights: list[Night], count: int, rng: random.Random) -> list[list[Night]]:
    """As recorded, backward, and from other starting points: all keep the spells whole."""
    found = [nights, nights[::-1]]
    while len(found) < count:
        start = rng.randrange(1, len(nights))
        found.append((nights[start:] + nights[:start])[:: rng.choice((1, -1))])
    return found[:count]


def measure_nightly(kerf: Kerf, calendars: list[list[Night]], rng: random.Random) -> None:
    red, one, whole = Rate(), Rate(), Rate()
    for nights in calendars:
        calendar = Calendar(kerf)
        for number, night in enumerate(nights):
            if number < HISTORY:
                calendar.judge(night)
                continue
            for name in rng.sample(sorted(night), min(2, len(night))):
                one.add(name in calendar.what_if(slowed(night, [name], 1.5)).regressed())
            whole.add(calendar.what_if(slowed(night, list(night), 1.5)).status == 1)
            red.add(calendar.judge(night).status == 1)
    report("unchanged nights red", red)
    report("one case 1.5x slower: flagged", one)
    report("every case 1.5x slower: red", whole)


def measure_lasting(kerf: Kerf, calendars: list[list[Night]], rng: random.Random) -> None:
    red = Rate()
    for nights in calendars:
        calendar = Calendar(kerf)
        name = rng.choice(sorted(nights[0]))
        for night in nights[:HISTORY]:
            calendar.judge(night)
        for number in range(HISTORY, HISTORY + 40):
            night = slowed(nights[number % len(nights)], [name], 2)
            red.add(name in calendar.judge(night).regressed())
    report("a lasting 2x slowdown: flagged on the next 40 nights", red)


def measure_quiet(kerf: Kerf, trials: int, rng: random.Random) -> None:
    def quiet_night() -> Night:
        levels = {f"case{index}": 1e5 * rng.gauss(1, 0.005) for index in range(12)}
        return {
            name: [level * rng.gauss(1, 0.003) for _ in range(LAUNCHES)]
            for name, level in levels.items()
        }

    red, found = Rate(), Rate()
    for _ in range(trials):
        calendar = Calendar(kerf)
        for _ in range(HISTORY):
            calendar.judge(quiet_night())
        for _ in range(20):
            night = quiet_night()
            found.add("case0" in calendar.what_if(slowed(night, ["case0"], 1.08)).regressed())
            red.add(calendar.judge(night).status == 1)
    report("a simulated quiet device: unchanged nights red", red)
    report("a simulated quiet device, one case 8% slower: flagged", found)


def stepped_series(
    launches: list[float], rng: random.Random
) -> tuple[list[list[float]], dict[int, float]]:
    """120 resampled nights with up to three steps, and each step's log size by its first run."""
    nights = [rng.choices(launches, k=LAUNCHES) for _ in range(120)]
    deviation = statistics.stdev(math.log(statistics.median(night)) for night in nights)
    steps = {}
    for stretch in rng.sample(range(3), rng.randint(0, 3)):
        first = 15 + 35 * stretch + rng.randrange(20)
        size = rng.choice((1, -1)) * max(rng.uniform(1.5, 6) * deviation, math.log(1.07))
        steps[first + 1] = size
        nights[first:] = [[time * math.exp(size) for time in night] for night in nights[first:]]
    return nights, steps


def measure_steps(
    kerf: Kerf, series: dict[str, list[float]], copies: int, rng: random.Random
) -> None:
    made = {
        f"{name}#{copy}": stepped_series(launches, rng)
        for name, launches in series.items()
        for copy in range(copies)
    }
    calendar = Calendar(kerf)
    for number in range(120):
        calendar.add({name: nights[number] for name, (nights, _) in made.items()})
    hits = reported = 0
    for found in kerf("history", "--db", calendar.database).document["series"]:
        reported += len(found["changes"])
        for run, size in made[found["case"]][1].items():
            # Found within two nights, and sized to within half.
            hits += any(
                abs(change["run"] - run) <= 2 and abs(math.log(change["ratio"]) / size - 1) <= 0.5
                for change in found["changes"]
            )
    planted = sum(len(steps) for _, steps in made.values())
    score = 2 * hits / (planted + reported)
    report("steps: F1", f"{score:.3f} ({hits} right of {reported} reported and {planted} planted)")


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("recording", type=Path)
    parser.add_argument("--orderings", type=int, default=10, help="how often to replay it")
    arguments = parser.parse_args()
    kerf = Kerf(arguments.build)
    rng = random.Random(arguments.seed)
    is_json = arguments.recording.suffix == ".json"
    nights = (read_json if is_json else read_database)(arguments.recording)
    if len(nights) <= HISTORY:
        parser.error(f"the recording has {len(nights)} nights, and needs more than {HISTORY}")

    series = {name: [time for night in nights for time in night[name]] for name in nights[0]}
    print(f"{len(series)} cases, {len(nights)} nights, {arguments.orderings} orderings")
    calendars = orderings(nights, arguments.orderings, rng)
    measure_nightly(kerf, calendars, rng)
    measure_lasting(kerf, calendars, rng)
    measure_quiet(kerf, arguments.orderings, rng)
    measure_steps(kerf, series, 20, rng)


if __name__ == "__main__":
    main()
