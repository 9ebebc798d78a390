"""pyoclk's tuner, which tries every combination of a method's arguments."""

import functools
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from kerf._errors import Skipped
from kerf._tuning import tune as search
from kerf.oclk import timers
from kerf.oclk.oclk_runner import RunnerCtx
from kerf.oclk.timers import RunnerReturn, TimerArgs

Method = Callable[..., Any]
Decorator = Callable[[Method], Method]


class TuningSkip(Exception):
    """Raised by a tunable method to leave a combination out."""


def _axes_of(method: Method) -> dict[str, list[Any]]:
    """One dict for a method and its wrapper, so that the decorators can come in any order."""
    axes: dict[str, list[Any]] = vars(method).setdefault("tuning_axes", {})
    return axes


def _with_axis(name: str, values: Iterable[Any]) -> Decorator:
    def add(method: Method) -> Method:
        axes = _axes_of(method)
        inner = dict(axes)
        axes.clear()
        axes.update({name: list(values)} | inner)
        return method

    return add


class Tuner:
    """Derive from it, write `setup`, and mark methods with `tune` and their arguments' values."""

    def __init__(self, name: str = "", **kwargs: Any) -> None:
        self.name = name or type(self).__name__
        self.timer = TimerArgs(True, 10, 100, self.name)
        self.metrics: list[tuple[dict[str, Any], float]] = []

    def setup(self) -> None:
        """Comes before each tunable method's search."""

    def run(
        self, kernel_file: str, kernel_name: str, compile_option: str, **arguments: Any
    ) -> RunnerReturn:
        """Loads a kernel, runs it as `Runner.run` does under a fresh timer, and releases it."""
        arguments["timer"] = timer = arguments.get("timer") or self.timer
        timers.readings.pop(timer.get("name", "") if isinstance(timer, dict) else timer.name, None)
        with RunnerCtx(kernel_file, kernel_name, compile_option) as runner:
            return runner.run(kernel_name=kernel_name, **arguments)

    def top_result(self, k: int = 5) -> list[tuple[dict[str, Any], float]]:
        return sorted(self.metrics, key=lambda entry: entry[1])[:k]

    @staticmethod
    def exp2_range(start: int, end: int) -> Iterator[int]:
        """Doubles from `start` up to `end`, which it includes."""
        if start < 1:
            raise ValueError(f"exp2_range starts at 1 or more, not {start}")
        return itertools.takewhile(lambda n: n <= end, (start << k for k in itertools.count()))

    @staticmethod
    def range_arg(name: str, start: int, end: int, step: int = 1) -> Decorator:
        return _with_axis(name, range(start, end, step))

    @staticmethod
    def values_arg(name: str, *args: Any) -> Decorator:
        return _with_axis(name, args)

    @staticmethod
    def worksize_arg(
        name: str,
        dim_size: int,
        dim0: Sequence[int],
        dim1: Sequence[int] | None = None,
        dim2: Sequence[int] | None = None,
    ) -> Decorator:
        sizes = [each for each in (dim0, dim1, dim2)[:dim_size] if each is not None]
        if len(sizes) != dim_size or dim_size < 1:
            raise ValueError(f"{name} needs the sizes of each of its {dim_size} dimensions, 1 to 3")
        return _with_axis(name, map(list, itertools.product(*sizes)))

    @staticmethod
    def tune() -> Decorator:
        """Calling the method then tries each combination, and keeps the values that it returns."""

        def mark(method: Method) -> Method:
            axes = _axes_of(method)

            @functools.wraps(method)
            def try_all(self: Tuner) -> None:
                def cost(**setting: Any) -> float | None:
                    try:
                        value = float(method(self, **setting))
                    except (TuningSkip, Skipped):  # the latter is too large for the device
                        return None
                    self.metrics.append((setting, value))
                    return value

                self.setup()
                search(cost, axes=axes, evaluations=10**6, strategy="exhaustive")

            return try_all

        return mark
