"""The search of `@kerf.autotune`, on the arguments of the call that has started it."""

import contextlib
import math
import os
import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from kerf import _arrays, _native, _values
from kerf._arrays import Array
from kerf._axes import label_of
from kerf._callbacks import Steps, describe
from kerf._checks import Tolerance, check_all
from kerf._errors import Disqualified, Error
from kerf._nested import arrays_in, wait_for
from kerf._timing import options_of

Setting = dict[str, Any]
FINALISTS = 4
MOST_ANSWERS = 4  # each holds a copy of the outputs


@dataclass
class Answer:
    """Outputs on which some settings agree, with those settings' times."""

    outputs: list[Array]
    tolerances: list[Tolerance]
    times: list[tuple[float, Setting]] = field(default_factory=list)


class Trials:
    """Runs settings on the caller's own arrays, whose strides may be among the arguments."""

    def __init__(
        self,
        launch: Callable[[Setting], object],
        named: dict[str, Any],
        arrays: list[Array],
        zeroed: list[Array],
        options: dict[str, Any],
    ) -> None:
        self._launch, self._named, self._options = launch, named, options
        self._hooked: dict[str, Any] | None = None  # the arguments that `post_hook` is still to get
        self._exception: Exception | None = None
        self._arrays = [each for each in arrays if _arrays.is_writable(each)]
        self._saved = list(map(_arrays.copy, self._arrays))
        self._zeroed = zeroed
        self._written: set[int] = set()  # by any setting so far
        self._poisoned: set[int] = set()
        self._costs: dict[str, float | None] = {}
        self._answers: list[Answer] = []
        self._returned: object = None
        self._failure = "no setting meets the constraints"

    def search(
        self,
        axes: dict[str, list[Any]],
        allows: Callable[[Setting], bool],
        listed: Iterable[Setting],
        compile_all: Callable[[list[Setting]], None],
    ) -> Setting:
        evaluations = self._options["evaluations"]
        few = list(filter(allows, listed))
        # The model would have to find a few listed settings among all combinations.
        is_listed = 0 < len(few) <= evaluations

        def setting_at(positions: list[int]) -> Setting:
            if is_listed:
                return few[positions[0]]
            pairs = zip(axes.items(), positions, strict=True)
            return {name: values[at] for (name, values), at in pairs if values[at] is not ...}

        def walk(count: int, strategy: str, batch: int) -> None:
            space = {"setting": few} if is_listed else axes
            _native.minimise(
                [(name, list(map(label_of, values))) for name, values in space.items()],
                lambda positions: allows(setting_at(positions)),
                lambda positions: self._cost(setting_at(positions)),
                count,
                1,
                strategy,
                batch,
                lambda settings: compile_all(list(map(setting_at, settings))),
            )

        cores = max(min(len(os.sched_getaffinity(0)), 16), 2)
        try:
            # The first setting that works is the default, whose outputs the others must give.
            if is_listed or math.prod(map(len, axes.values())) <= evaluations:
                walk(evaluations, "exhaustive", 2 * cores)
            else:
                walk(1, "exhaustive", 1)
                if evaluations > 1:
                    walk(evaluations - 1, "model", cores)
            return self._confirm()
        finally:
            self._end_call()
            self._restore(self._written)

    def _restore(self, places: Iterable[int]) -> None:
        for place in places:
            _arrays.assign(self._arrays[place], self._saved[place])

    def _end_call(self) -> None:
        """Triton's `post_hook` puts arrays back, so it waits until the outputs have been read."""
        hooked, self._hooked = self._hooked, None
        if hooked is not None and self._options["post_hook"]:
            self._options["post_hook"](hooked, exception=self._exception)

    def _reset(self, setting: Setting) -> None:
        self._end_call()
        self._restore(self._written - self._poisoned)
        for place in self._poisoned:
            _arrays.poison(self._arrays[place])
        for each in self._zeroed:
            _arrays.fill(each, 0)
        named = self._named | setting
        if self._options["pre_hook"]:
            self._options["pre_hook"](named)
        self._hooked, self._exception = named, None

    def _run(self, setting: Setting) -> None:
        try:
            self._returned = self._launch(setting)
            wait_for(self._returned)
        except Exception as error:
            self._exception = error
            raise Disqualified("failed", describe(error)) from error

    def _find_written(self) -> None:
        for place, (array, saved) in enumerate(zip(self._arrays, self._saved, strict=True)):
            if place not in self._written and _values.differ(array, saved):
                self._written.add(place)

    def _outputs(self) -> list[Array]:
        """Every array, as one setting may write where no other does."""
        return [*self._arrays, *arrays_in(self._returned, with_numbers=True)]

    def _answer_now(self) -> Answer:
        outputs = self._outputs()
        for answer in self._answers:
            if check_all(answer.tolerances, outputs, answer.outputs)[1] is None:
                return answer
        if len(self._answers) == MOST_ANSWERS:
            self._answers.remove(min(reversed(self._answers[1:]), key=lambda each: len(each.times)))
        rtol, atol = self._options["rtol"], self._options["atol"]
        # Sums in a lower precision than the outputs' differ from setting to setting.
        coarsest = max(map(_arrays.roundoff, outputs), default=0)
        own_error = coarsest if coarsest > 2**-20 else 0
        kept = [
            self._saved[place]
            if place < len(self._saved) and place not in self._written
            else _arrays.copy(each)
            for place, each in enumerate(outputs)
        ]
        tolerances = [
            Tolerance(_values.typical_size(each), own_error=own_error, rtol=rtol, atol=atol)
            for each in kept
        ]
        self._answers.append(Answer(kept, tolerances))
        return self._answers[-1]

    def _find_pure_outputs(self, setting: Setting, answer: Answer) -> None:
        """They may hold the answer already, as recycled memory does, and so start as poison."""
        for place, array in enumerate(self._arrays):
            # Poison in an array of indices would lead the kernel astray.
            if not _arrays.roundoff(array):
                continue
            was_written = place in self._written
            self._written.add(place)
            self._poisoned.add(place)
            with contextlib.suppress(Error):
                self._run_once(setting)
            if check_all(answer.tolerances, self._outputs(), answer.outputs)[1] is not None:
                self._poisoned.remove(place)
                self._restore([place])
                if not was_written:
                    self._written.remove(place)

    def _run_once(self, setting: Setting) -> None:
        self._reset(setting)
        try:
            self._run(setting)
        finally:
            self._find_written()

    def _cost(self, setting: Setting) -> float | None:
        if (known := repr(setting)) not in self._costs:
            self._costs[known] = self._try(setting)
        return self._costs[known]

    def _try(self, setting: Setting) -> float | None:
        try:
            self._run_once(setting)
            is_first = not self._answers
            answer = self._answer_now()
            if is_first:
                self._find_pure_outputs(setting, answer)
            steps = (lambda: self._run(setting), lambda: self._reset(setting), None)
            time = float(_native.time(steps, options_of("device", None, None, "cold"))["time_ns"])
        except Error as error:
            self._failure = f"{setting} raised {error}"
            return None
        answer.times.append((time, setting))
        return time if answer is self._answers[0] else None

    def _confirm(self) -> Setting:
        if not self._answers or not self._answers[0].times:
            raise Error(f"no setting works: {self._failure}")
        right, *others = self._answers
        if rival := max((each.times for each in others), key=len, default=None):
            message = f"{rival[0][1]} gives other outputs than {right.times[0][1]}"
            if len(rival) > len(right.times):
                raise Error(
                    f"{message}, and more settings agree with it, so none can win; if rounding "
                    "explains that, give `rtol`"
                )
            warnings.warn(f"kerf.autotune leaves some settings out: {message}", stacklevel=5)

        def steps(setting: Setting) -> Steps:
            def verify() -> str | None:
                return check_all(right.tolerances, self._outputs(), right.outputs)[1]

            return lambda: self._run(setting), lambda: self._reset(setting), verify

        best = [setting for _, setting in sorted(right.times, key=lambda each: each[0])[:FINALISTS]]
        rows = _native.compare(
            list(map(steps, best)), options_of("device", None, None, "cold"), 500_000_000
        )
        passed = [
            (row, each) for row, each in zip(rows, best, strict=True) if row["status"] == "ok"
        ]
        if not passed:
            raise Error(f"{best[0]} is not right every time: {rows[0]['message']}")
        return max(passed, key=lambda pair: pair[0]["speedup"] or 1 / pair[0]["time_ns"])[1]
