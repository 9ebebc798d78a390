"""Turns what a user gives for a measurement into what the library takes."""

import inspect
import math
import reprlib
from collections.abc import Callable, Iterator, Mapping
from numbers import Number
from types import AsyncGeneratorType, CoroutineType, GeneratorType
from typing import Any, Literal

from kerf._errors import Skipped

Step = Callable[[], object]
Clock = Literal["device", "span", "wall"]
CLOCKS: tuple[Clock, ...] = ("device", "span", "wall")
A_DAY = 24 * 3600
LAZY = frozenset({CoroutineType, GeneratorType, AsyncGeneratorType, map, filter})


def describe(error: BaseException) -> str:
    text = f"{type(error).__name__}: {error}".strip().removesuffix(":")
    return text.encode(errors="replace").decode()


def is_yes(answer: Any) -> bool:
    """`a == b` gives an array, and several checks a tuple or a generator; each part must hold."""
    if answer is None:  # it has asserted
        return True
    if isinstance(answer, Mapping):
        answer = tuple(answer.values())
    if isinstance(answer, tuple | list | set | Iterator):
        if parts := [is_yes(part) for part in answer]:
            return all(parts)
    elif isinstance(answer, CoroutineType):
        answer.close()  # or Python would warn of it much later
    elif hasattr(answer, "dtype") and hasattr(answer, "all"):
        # PyOpenCL's comparisons give int8.
        if ("bool" in str(answer.dtype) or str(answer.dtype) == "int8") and 0 not in answer.shape:
            return bool(answer.all())
    elif isinstance(answer, bool) or (
        hasattr(answer, "__bool__") and not isinstance(answer, Number)
    ):
        return bool(answer)
    raise TypeError(
        f"`verify` must assert, or give one or more truth values, but gave {reprlib.repr(answer)}"
    )


def eager(name: str, step: Step) -> Step:
    """Only a call can tell, as a lambda may give the coroutine of another function."""

    def call() -> None:
        if (kind := type(step())) in LAZY:
            raise TypeError(
                f"`{name}` gave a lazy {kind.__name__} object, whose work is not yet done; run it "
                "to its end, as `lambda: asyncio.run(f())` and `lambda: list(f())` do"
            )

    return call


class Check:
    """Calls `verify`, and gives the reason why the result is wrong, if it is."""

    def __init__(self, verify: Step, side: str) -> None:
        self.verify = verify
        self.whose = f"the {side} function: " if side else ""
        self.raised: Exception | None = None

    def __call__(self) -> str | None:
        self.raised = None
        try:
            holds = is_yes(self.verify())
        except Skipped:
            raise
        except Exception as error:
            self.raised = error
            return self.whose + describe(error)
        return None if holds else self.whose + "`verify` returned False"


# The last gives the reason why the result is wrong, if it is.
Steps = tuple[Step, Step | None, Callable[[], str | None] | None]
CheckedSteps = tuple[Step, Step | None, Check | None]


def steps_of(run: Step, reset: Step | None, verify: Step | None, side: str = "") -> CheckedSteps:
    for name, given in {"run": run, "reset": reset, "verify": verify}.items():
        if not callable(given) and (given is not None or name == "run"):
            raise TypeError(
                f"`{name}` must be a function with no arguments, such as `lambda: kernel(...)`, "
                f"not a {type(given).__name__}"
            )
    check = None if verify is None else Check(verify, side)
    return eager("run", run), None if reset is None else eager("reset", reset), check


def with_named(function: Callable[..., Any]) -> Callable[[Mapping[str, Any]], Any]:
    """Calls it with those of some values that it names."""
    wanted = inspect.signature(function).parameters
    takes_all = any(each.kind == each.VAR_KEYWORD for each in wanted.values())
    return lambda values: function(**{k: v for k, v in values.items() if takes_all or k in wanted})


def check_cache(cache: str) -> None:
    if cache not in ("warm", "cold"):
        raise ValueError(f"`cache` must be warm or cold, not {cache!r}")


def check_clock(clock: str) -> None:
    if clock not in CLOCKS:
        raise ValueError(f"`clock` must be one of {', '.join(CLOCKS)}, not {clock!r}")


def nanoseconds(name: str, seconds: float) -> int:
    if not 0 <= seconds <= A_DAY:
        raise ValueError(f"`{name}` must be from 0 to {A_DAY} seconds, not {seconds!r}")
    return math.ceil(seconds * 1e9)
