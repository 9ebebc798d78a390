"""pyoclk's timers. One adds up the calls of `run` that name it."""

import statistics
from dataclasses import dataclass, field
from typing import Any


@dataclass
class TimerArgs:
    enable: bool = False
    warmup: int = 0
    repeat: int = 1
    name: str = ""


@dataclass
class TimerResult:
    """In milliseconds. Each call of `run` counts once, with the mean of its repeats."""

    name: str = ""
    cnt: int = 0
    avg: float = 0.0
    stdev: float = 0.0
    total: float = 0.0

    def __str__(self) -> str:
        return (
            f"[Timer {self.name}] [CNT: {self.cnt}] [AVG: {self.avg:.3f}ms] "
            f"[STDEV {self.stdev:.3f}ms] [TOTAL {self.total:.3f}ms]"
        )


@dataclass
class RunnerReturn:
    timer_result: TimerResult = field(default_factory=TimerResult)
    results: list[Any] = field(default_factory=list)


readings: dict[str, list[float]] = {}


def add_reading(name: str, milliseconds: float) -> TimerResult:
    own = readings.setdefault(name, [])
    own.append(milliseconds)
    return TimerResult(name, len(own), statistics.fmean(own), statistics.pstdev(own), sum(own))
