"""Searches for the setting with the least cost."""

import math
import operator
import sys
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from kerf import _native
from kerf._axes import label_of, values_of
from kerf._errors import Error

STRATEGIES = ("model", "random", "exhaustive")


class Unstated(int):
    """A default that can be told from the same number given by the caller."""


USUAL_EVALUATIONS = Unstated(50)


@dataclass(frozen=True)
class Best:
    setting: dict[str, Any]
    cost: float
    # Every setting that was tried, in order, with its cost, or None if it failed.
    trials: list[tuple[dict[str, Any], float | None]] = field(repr=False)


def tune(
    cost: Callable[..., float | None],
    *,
    axes: Mapping[str, Iterable[Any]],
    where: Callable[..., object] | None = None,
    evaluations: int = USUAL_EVALUATIONS,
    seed: int = 1,
    strategy: Literal["model", "random", "exhaustive"] = "model",
) -> Best:
    """Calls `cost(**setting)` at most `evaluations` times, and never twice for one setting.

    An exhaustive search tries every setting, unless `evaluations` is given.
    `cost` returns a number, or None if the setting fails. Only settings for which
    `where(**setting)` holds are tried. The same seed and costs give the same search.
    """
    if strategy not in STRATEGIES:
        raise ValueError(f"`strategy` must be one of {', '.join(STRATEGIES)}, not {strategy!r}")
    if evaluations < 1:
        raise ValueError(f"`evaluations` must be 1 or more, not {evaluations!r}")
    values = {name: values_of(name, given) for name, given in axes.items()}
    if strategy == "exhaustive" and isinstance(evaluations, Unstated):
        evaluations = math.prod(map(len, values.values()))

    def setting_at(positions: list[int]) -> dict[str, Any]:
        return {name: values[name][at] for name, at in zip(values, positions, strict=True)}

    def cost_at(positions: list[int]) -> float | None:
        found = cost(**setting_at(positions))
        return None if found is None else float(found)

    best, trials = _native.minimise(
        [(name, [label_of(value) for value in each]) for name, each in values.items()],
        None if where is None else lambda positions: bool(where(**setting_at(positions))),
        cost_at,
        min(operator.index(evaluations), sys.maxsize),
        seed % 2**64,
        strategy,
        1,
        None,
    )
    if best is None:
        raise Error(f"all {len(trials)} settings that were tried failed")
    return Best(setting_at(best[0]), best[1], [(setting_at(at), found) for at, found in trials])
