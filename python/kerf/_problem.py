"""One point of a comparison: its inputs, its reference, and the steps that time each function.

A function never sees what the reference does. Each call gets new inputs, of which kerf keeps a
copy, and only afterwards is it decided whether the reference runs on that copy.
"""

import contextlib
import math
import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from kerf import _arrays
from kerf._arrays import Array, arrays_in, map_arrays
from kerf._callbacks import LAZY, Steps, describe
from kerf._checks import Tolerance, check_all, usual_error
from kerf._errors import Disqualified, Error

Function = Callable[..., object]
Arguments = tuple[Any, ...]


@dataclass(frozen=True)
class Checking:
    """How the functions of a comparison are checked."""

    reference: Function | None
    outputs: Sequence[int]
    rtol: float | None
    atol: float | None
    probe: bool


@dataclass
class Probe:
    """Inputs unlike those that were given, which a shortcut for the usual ones gets wrong."""

    what: str
    arguments: Arguments
    wanted: list[Array]
    tolerances: list[Tolerance]


def check_functions(functions: Mapping[str, Function]) -> None:
    if not isinstance(functions, Mapping) or not functions:
        raise TypeError('the functions must be a dict, such as {"old": f, "new": g}')
    for name, function in functions.items():
        if not isinstance(name, str) or not name or not name.isprintable():
            raise ValueError(f"a function's name must be one line of text, not {name!r}")
        if not callable(function):
            raise TypeError(f"{name} must be a function, not a {type(function).__name__}")


def copied(arguments: Arguments, how: Callable[[Array], Array] = _arrays.copy) -> Arguments:
    return tuple(map_arrays(how, arguments, {}))


def scaled(arguments: Arguments, factor: float) -> Arguments:
    return copied(arguments, lambda array: _arrays.compute(array, lambda x: x * factor))


class Problem:
    """What `inputs` or an explicit reference raises passes through."""

    def __init__(
        self, inputs: Callable[[], object], baseline: Function, checking: Checking
    ) -> None:
        self._inputs = inputs
        self._checking = checking
        self._reference = checking.reference or baseline
        self._poisoned: list[int] = []  # the outputs that are no inputs too
        self._repeats = False
        self.warnings: list[str] = []
        self.probes: list[Probe] = []
        self.tolerances: list[Tolerance] = []
        self.failure: str | None = None  # of a baseline that is the reference
        first, second = self._given(), self._given()
        self._find_repeats(first, second)
        with contextlib.suppress(Disqualified):
            self._calibrate(first)

    def draw(self) -> Arguments:
        arguments = self._given()
        return scaled(arguments, random.uniform(0.75, 1)) if self._repeats else arguments

    def poison(self, arguments: Arguments) -> None:
        for place in self._poisoned:
            _arrays.poison(arguments[place])

    def poison_second_halves(self, arguments: Arguments) -> None:
        for place in self._poisoned:
            if (half := _arrays.second_half(arguments[place])) is not None:
                _arrays.poison(half)

    def restored(self, arguments: Arguments, originals: Arguments) -> Arguments:
        """The originals' values in the arguments' arrays. The outputs stay as they are."""
        outputs = {id(arguments[place]) for place in self._poisoned}
        reused = {}
        for array, original in zip(arrays_in(arguments), arrays_in(originals), strict=False):
            # A gradient would add up from call to call.
            if _arrays.is_writable(array) and not getattr(array, "requires_grad", False):
                if array is original or array.shape != original.shape:
                    continue
                if id(array) not in outputs:
                    _arrays.assign(array, original)
                reused[id(original)] = array
        return tuple(map_arrays(_arrays.copy, originals, reused))

    def outputs_of(self, arguments: Arguments, returned: object) -> list[Array]:
        if self._checking.outputs:
            return [arguments[place] for place in self._checking.outputs]
        return arrays_in(returned, with_numbers=True)

    def wanted(self, arguments: Arguments) -> list[Array]:
        """It may overwrite them."""
        if self.failure is None:
            try:
                return self._run_reference(arguments)
            except Exception as error:
                if self._checking.reference or isinstance(error, Error):
                    raise
                self.failure = describe(error)
        raise Disqualified("failed", f"the baseline, which is the reference, raised {self.failure}")

    def _run_reference(self, arguments: Arguments) -> list[Array]:
        returned = self._reference(*arguments)
        own = arrays_in(returned, with_numbers=True)
        if self._checking.reference and len(own) == len(self._checking.outputs):
            found = own
        else:
            found = self.outputs_of(arguments, returned)
        if not found:
            raise Error("the reference returns no array; if it writes in place, give `outputs=[N]`")
        return found

    def _given(self) -> Arguments:
        made = self._inputs()
        arguments = tuple(made) if isinstance(made, tuple | list) else (made,)
        for place in self._checking.outputs:
            is_there = -len(arguments) <= place < len(arguments)
            if not is_there or not _arrays.is_writable(arguments[place]):
                raise ValueError(f"`outputs` names argument {place}, which is no writable array")
        return arguments

    def _find_repeats(self, first: Arguments, second: Arguments) -> None:
        """A result could be kept from call to call, so such inputs are scaled by chance."""
        written = [id(first[place]) for place in self._checking.outputs]
        pairs = list(zip(arrays_in(first), arrays_in(second), strict=False))
        self._repeats = any(one is other for one, other in pairs) or all(
            one.shape == other.shape and _arrays.worst_error(one, other, 0) == 0
            for one, other in pairs
            if id(one) not in written
        )

    def _calibrate(self, first: Arguments) -> None:
        wanted = list(map(_arrays.copy, self.wanted(copied(first))))
        self.tolerances = self._measure(first, wanted)
        for place in self._checking.outputs:
            arguments = copied(first)
            for each in (*self._poisoned, place):
                _arrays.poison(arguments[each])
            if check_all(self.tolerances, self.wanted(arguments), wanted)[1] is None:
                self._poisoned.append(place)
        # A few values tell little of their typical size.
        has_few = any(math.prod(each.shape) < 64 for each in wanted)
        varies = False
        for _ in range(7 if has_few else 1):
            other = self.wanted(self.draw())
            for tolerance, one, each in zip(self.tolerances, wanted, other, strict=False):
                tolerance.size = max(tolerance.size, _arrays.typical_size(each))
                varies |= Tolerance(tolerance.size).check(each, one)[1] is not None
        if not varies:
            self.warnings.append(
                "the output hardly depends on the inputs, so a function could pass without its work"
            )
        if self._checking.probe:
            self._add_probes(first)

    def _measure(self, arguments: Arguments, wanted: list[Array]) -> list[Tolerance]:
        def errors(how: Callable[[Array], Array]) -> Iterator[tuple[Tolerance, float]]:
            others = self._try_reference(copied(arguments, how))
            for tolerance, one, other in zip(tolerances, wanted, others, strict=False):
                if one.shape == other.shape:
                    yield tolerance, _arrays.worst_error(one, other, tolerance.size, 1, True)

        coarsest = max(map(_arrays.roundoff, arrays_in(arguments)), default=0)
        given = Tolerance(rtol=self._checking.rtol, atol=self._checking.atol)
        tolerances = [
            replace(
                given,
                size=_arrays.typical_size(each),
                coarsest=max(_arrays.roundoff(each), coarsest),
            )
            for each in wanted
        ]
        for tolerance, error in errors(_arrays.widen):
            # A kernel that knows one type reads the wider one as nonsense.
            if error <= min(50 * usual_error(tolerance.coarsest), 0.05):
                tolerance.own_error = error
        for tolerance, error in errors(
            lambda array: _arrays.compute(array, lambda x: x * 0.7 / 0.7)
        ):
            tolerance.sensitivity = error
        return tolerances

    def _try_reference(self, arguments: Arguments) -> list[Array]:
        """Nothing if it does not take such inputs."""
        try:
            with np.errstate(all="ignore"):
                return self._run_reference(arguments)
        except Exception:
            return []

    def _add_probes(self, first: Arguments) -> None:
        coarsest = max(map(_arrays.roundoff, arrays_in(first)), default=0)
        larger = 4 if coarsest > 2**-20 else 32
        for what, factor in [("negated", -1), (f"multiplied by {larger}", larger)]:
            arguments = scaled(first, factor)
            if wanted := list(map(_arrays.copy, self._try_reference(copied(arguments)))):
                self.probes.append(Probe(what, arguments, wanted, self._measure(arguments, wanted)))


class Candidate:
    """One function on one problem."""

    def __init__(self, function: Function, problem: Problem) -> None:
        self._function = function
        self._problem = problem
        self._arguments: Arguments = ()
        self._copies: Arguments = ()
        self._returned: object = None
        self._has_probed = False
        self.error: float | None = None  # the worst so far

    def steps(self) -> Steps:
        return self._run, self._reset, self._verify

    def _reset(self) -> None:
        if self._problem.failure is not None:
            self._problem.wanted(())
        # Those of the last call are still there, so these lie elsewhere.
        self._arguments = self._problem.draw()
        self._copies = copied(self._arguments)
        self._problem.poison(self._arguments)
        self._returned = None
        _arrays.wait_for((self._arguments, self._copies))

    def _call(self, arguments: Arguments) -> object:
        try:
            returned = self._function(*arguments)
            _arrays.wait_for(returned)
        except Exception as error:
            raise Disqualified("failed", describe(error)) from error
        if type(returned) in LAZY:
            raise Disqualified("wrong", f"it gives a lazy {type(returned).__name__} object")
        return returned

    def _run(self) -> None:
        self._returned = self._call(self._arguments)

    def _taken(self, arguments: Arguments, returned: object) -> list[Array]:
        """Copies, so that nothing can finish them while the reference runs."""
        outputs = self._problem.outputs_of(arguments, returned)
        for each in outputs:
            if not _arrays.is_plain(each):
                kind = type(each).__name__
                raise Disqualified("wrong", f"it gives a {kind}, which could compute as it is read")
        return list(map(_arrays.copy, outputs))

    def _verify(self) -> None:
        got = self._taken(self._arguments, self._returned)
        problem = self._problem
        self._judge(check_all(problem.tolerances, got, problem.wanted(self._copies)), "")
        if self._has_probed:
            return
        self._has_probed = True
        # kerf waits for all streams after a timed call, and a caller would not.
        self._reset()
        got = self._taken(self._arguments, self._call(self._arguments))
        self._judge(
            check_all(problem.tolerances, got, problem.wanted(self._copies)),
            "as it returns, before a wait for other streams and threads: ",
        )
        for probe in problem.probes:
            arguments = copied(probe.arguments)
            problem.poison(arguments)
            with np.errstate(all="ignore"):
                got = self._taken(arguments, self._call(arguments))
            if reason := check_all(probe.tolerances, got, probe.wanted, is_probe=True)[1]:
                raise Disqualified("wrong", f"with its inputs {probe.what}: {reason}")
        if problem.probes:
            self._probe_memory()

    def _probe_memory(self) -> None:
        """On new inputs a function that keeps its results is right, so it gets the same arrays.

        Only the calls on inputs as they were drawn are judged, as others may not be valid.
        """
        problem = self._problem
        originals = problem.draw()
        wanted = list(map(_arrays.copy, problem.wanted(copied(originals))))
        arguments = copied(originals)
        shared = set(map(id, arrays_in(originals)))  # in a container that is not copied
        for array in arrays_in(arguments):
            is_own = id(array) not in shared and _arrays.is_real(array)
            if is_own and (half := _arrays.second_half(array)) is not None:
                _arrays.assign(half, _arrays.compute(half, lambda x: x * 0.5))
        with contextlib.suppress(Disqualified), np.errstate(all="ignore"):
            self._call(arguments)
        for poison, when in [
            (problem.poison, "after a call with other values in half of the same arrays: "),
            (problem.poison_second_halves, "with half of its last output still in place: "),
        ]:
            arguments = problem.restored(arguments, originals)
            poison(arguments)
            _arrays.wait_for(arguments)
            got = self._taken(arguments, self._call(arguments))
            self._judge(check_all(problem.tolerances, got, wanted), when)

    def _judge(self, found: tuple[float, str | None], when: str) -> None:
        self.error = max(self.error or 0, found[0])
        if found[1]:
            raise Disqualified("wrong", when + found[1])
