"""`kerf.compare`: several functions over several problems, in this process."""

import functools
import itertools
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from kerf import _native
from kerf._axes import Axis
from kerf._callbacks import Clock, nanoseconds, with_named
from kerf._candidate import Candidate
from kerf._problem import Checking, Function, Problem, check_functions
from kerf._table import COLUMNS, Table
from kerf._timing import Cache, options_of

Amount = float | Callable[..., float] | None


def compare(
    functions: Mapping[str, Function],
    *,
    inputs: Callable[..., object],
    axes: Mapping[str, Iterable[Any]] | None = None,
    reference: Function | None = None,
    outputs: Sequence[int] = (),
    bytes: Amount = None,
    flops: Amount = None,
    rtol: float | None = None,
    atol: float | None = None,
    probe: bool = True,
    cache: Cache = "cold",
    clock: Clock = "device",
    budget: float = 0.5,
) -> Table:
    """Times the functions in turns, against the first, at each combination of the axes.

    `inputs` gives the arguments for one call, and is called afresh for each, untimed. It, `bytes`
    and `flops` get the axes that they name. Calls chosen by chance are held against `reference`,
    which is the first function by default. A function returns its outputs, or writes the arguments
    at the positions in `outputs`. `probe=False` spares them inputs that were never drawn.
    While a speed-up is unclear, a problem gets more turns for up to `budget` seconds in all.
    """
    check_functions(functions)
    options, budget_ns = options_of(clock, None, None, cache), nanoseconds("budget", budget)
    checking = Checking(reference, outputs, rtol, atol, probe)
    made = [Axis(name, values) for name, values in (axes or {}).items()]
    for axis in made:
        if axis.name in COLUMNS:
            raise ValueError(f"the table has a column `{axis.name}`; give the axis another name")
    table = Table([axis.name for axis in made])
    for labels in itertools.product(*(axis.by_label for axis in made)):
        pairs = list(zip(made, labels, strict=True))
        point = {axis.name: axis.by_label[label] for axis, label in pairs}
        problem = Problem(
            functools.partial(with_named(inputs), point), next(iter(functions.values())), checking
        )
        candidates = [Candidate(function, problem) for function in functions.values()]
        found = _native.compare([each.steps() for each in candidates], options, budget_ns)
        amounts = {
            key: float(with_named(given)(point)) if callable(given) else given
            for key, given in {"bytes": bytes, "flops": flops}.items()
        }
        # A dict's values may be anything, so they are known by their names.
        shown = {axis.name: label if axis.is_named else point[axis.name] for axis, label in pairs}
        label = "/".join(f"{axis.name}:{label}" for axis, label in pairs)
        for name, candidate, row in zip(functions, candidates, found, strict=True):
            row |= amounts | {"name": name, "error": candidate.error, "problem": label}
            if row["status"] == "ok":
                row["message"] = "\n".join(filter(None, [row["message"], *candidate.warnings]))
            table._add(row, shown, problem.warnings)
    return table
