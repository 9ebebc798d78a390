"""One point of a comparison: its inputs, its reference, its outputs and their tolerances."""

import contextlib
import itertools
import math
import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from numbers import Real
from typing import Any

import numpy as np

from kerf import _arrays, _values
from kerf._arrays import Array
from kerf._callbacks import describe
from kerf._checks import Tolerance, check_all, usual_error
from kerf._errors import Disqualified, Error, Skipped
from kerf._nested import arrays_in, map_arrays
from kerf._values import differ

Function = Callable[..., object]
Arguments = tuple[Any, ...]

MIXED = "of both signs"


@dataclass(frozen=True)
class Checking:
    """How the functions of a comparison are checked."""

    reference: Function | None
    outputs: Sequence[int]
    rtol: float | None
    atol: float | None
    probe: bool

    def __post_init__(self) -> None:
        if self.reference is not None and not callable(self.reference):
            raise TypeError(f"`reference` must be a function, not {self.reference!r}")
        places = self.outputs
        if not isinstance(places, Sequence) or not all(isinstance(at, int) for at in places):
            raise TypeError(f"`outputs` must be a list of positions, such as [2], not {places!r}")
        for name, given in {"rtol": self.rtol, "atol": self.atol}.items():
            if given is not None and not (isinstance(given, Real) and 0 <= float(given) < math.inf):
                raise ValueError(f"`{name}` must be a number from 0 on, not {given!r}")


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


def copied(
    arguments: Arguments,
    how: Callable[[Array], Array] = _arrays.copy,
    done: dict[int, Array] | None = None,
) -> Arguments:
    """`done` has, by their ids, what takes the place of some arrays."""
    return tuple(map_arrays(partial(_arrays.with_same_strides, how), arguments, done or {}))


def changed_in(arguments: Arguments, originals: Arguments) -> list[int]:
    """Positions among all their arrays. One of JAX's cannot change, but may have been donated."""
    pairs = enumerate(zip(arrays_in(arguments), arrays_in(originals), strict=False))
    return [at for at, (own, other) in pairs if _arrays.is_writable(own) and differ(own, other)]


def has_few(outputs: list[Array]) -> bool:
    """A few values tell little of their typical size."""
    return any(math.prod(each.shape) < 64 for each in outputs)


class Problem:
    """What `inputs` or an explicit reference raises passes through."""

    def __init__(
        self, inputs: Callable[[], object], baseline: Function, checking: Checking
    ) -> None:
        self._inputs = inputs
        self._checking = checking
        self._reference = checking.reference or baseline
        self._poisoned: list[int] = []  # the outputs that are no inputs too
        self._partial: list[int] = []  # likewise, but the reference leaves a part as it finds it
        self._written: list[int] = []  # the positions of the outputs among all arrays of a call
        self._given_back: list[int] = []  # those of the ones that it writes and returns
        self._changed: list[int] = []  # those of all that the reference may change
        self._differentiated: list[int] = []  # those on which it leaves a gradient unreturned
        self._returns = True  # whether the outputs go on with what a function returns
        self._gives_written = False  # the reference returns what the functions write
        self._varied: list[int] = []  # the positions of the arrays whose values kerf may change
        self._repeats = self._shares = False
        self.has_views = False  # of the inputs, among the reference's outputs
        self.warnings: list[str] = []
        self.probes: list[Probe] = []
        self.tolerances: list[Tolerance] = []
        self.failure: str | None = None  # of a baseline that is the reference
        first, second = self._given(), self._given()
        with contextlib.suppress(Disqualified):
            self._calibrate(first, second)

    def draw(self) -> Arguments:
        arguments = self._given()
        if self._repeats:
            return self._scaled(arguments, random.uniform(0.75, 1))
        return copied(arguments) if self._shares else arguments

    def varied(self, arguments: Arguments) -> list[Array]:
        return [each for at, each in enumerate(arrays_in(arguments)) if at in self._varied]

    def _scaled(self, arguments: Arguments, factor: float) -> Arguments:
        return self._mapped(arguments, partial(_arrays.compute, formula=lambda x: x * factor))

    def _mapped(self, arguments: Arguments, how: Callable[[Array], Array]) -> Arguments:
        done = {id(each): _arrays.with_same_strides(how, each) for each in self.varied(arguments)}
        return copied(arguments, done=done)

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
        return copied(originals, done=reused)

    def outputs_of(self, arguments: Arguments, returned: object) -> list[Array]:
        arrays = arrays_in(arguments)
        written = [arrays[at] for at in self._written]
        # Beside outputs that the user has named, a number is a status.
        own = arrays_in(returned, with_numbers=not self._checking.outputs) if self._returns else []
        own = own or [arrays[at] for at in self._given_back]
        own = [each for each in own if not any(_arrays.shares_memory(each, one) for one in written)]
        gradients = {at: _arrays.gradient_of(arrays[at]) for at in self._differentiated}
        for at, gradient in gradients.items():
            if gradient is None:
                reason = f"it leaves no gradient on array {at} of the arguments; the reference does"
                raise Disqualified("wrong", reason)
        return [*written, *own, *gradients.values()]

    def has_overwritten(self, arguments: Arguments, originals: Arguments) -> bool:
        """Whether a call has changed an input that the reference leaves."""
        return any(at not in self._changed for at in changed_in(arguments, originals))

    def gives_input(self, arguments: Arguments, returned: object) -> bool:
        """Whether it has returned a view of an argument that the reference does not write."""
        kept = [each for at, each in enumerate(arrays_in(arguments)) if at not in self._changed]
        pairs = itertools.product(kept, self.outputs_of(arguments, returned))
        return any(_arrays.shares_memory(*pair) for pair in pairs)

    def wanted(self, arguments: Arguments) -> list[Array]:
        """It may overwrite them."""
        return self._outputs_of_reference(arguments, self._call_reference(arguments))

    def _call_reference(self, arguments: Arguments) -> object:
        if self.failure is None:
            try:
                return self._reference(*arguments)
            except Exception as error:
                if self._checking.reference or isinstance(error, Skipped):
                    raise
                self.failure = f"the baseline, which is the reference, raised {describe(error)}"
        raise Disqualified("failed", self.failure)

    def _outputs_of_reference(self, arguments: Arguments, returned: object) -> list[Array]:
        if self._gives_written:
            return arrays_in(returned, with_numbers=True)
        return self.outputs_of(arguments, returned)

    def _find_outputs(self, first: Arguments) -> list[Array]:
        """What the reference returns, and the named arguments or else all that it writes."""
        arguments = copied(first)
        returned = self._call_reference(arguments)
        arrays, own = arrays_in(arguments), arrays_in(returned, with_numbers=True)
        if not self._checking.outputs:
            self._differentiated = [
                at
                for at, (each, given) in enumerate(zip(arrays, arrays_in(first), strict=False))
                if (gradient := _arrays.gradient_of(each)) is not None
                and given.is_leaf
                and all(differ(gradient, one) for one in own)
            ]
        if not own and not self._checking.outputs and not self._differentiated:
            raise Error("the reference returns no array; if it writes in place, give `outputs=[N]`")
        changed = changed_in(arguments, first)
        named = [list(map(id, arrays)).index(id(arguments[at])) for at in self._checking.outputs]
        self._changed = named + changed
        self._gives_written = bool(
            self._checking.reference
            and named
            and len(own) == len(named)
            and not {*named} & {*changed}
        )
        if not named:
            self._given_back = [
                at for each in own for at in changed if _arrays.shares_memory(arrays[at], each)
            ]
        self._written = named or [at for at in changed if at not in self._given_back]
        found = self._outputs_of_reference(arguments, returned)
        self._returns = len(found) > len(self._written) + len(self._differentiated)
        self.has_views = self.gives_input(arguments, returned)
        return list(map(_arrays.copy, found))

    def _given(self) -> Arguments:
        made = self._inputs()
        arguments = tuple(made) if isinstance(made, tuple | list) else (made,)
        for place in self._checking.outputs:
            is_there = -len(arguments) <= place < len(arguments)
            if not is_there or not _arrays.is_writable(arguments[place]):
                raise ValueError(f"`outputs` names argument {place}, which is no writable array")
        return arguments

    def _find_drawn(self, first: Arguments, second: Arguments) -> list[int]:
        """The positions of the inputs that differ from call to call."""
        unread = [id(first[place]) for place in self._poisoned + self._partial]
        pairs = list(zip(arrays_in(first), arrays_in(second), strict=False))
        self._shares = any(_arrays.shares_memory(*pair) for pair in pairs)
        return [at for at, pair in enumerate(pairs) if id(pair[0]) not in unread and differ(*pair)]

    def _choose_varied(self, first: Arguments, drawn: list[int]) -> None:
        """If all inputs repeat, a result could be kept, so they are scaled by chance.

        Otherwise those that repeat are constants, such as weights. They and masks stay as they are.
        """
        written = [id(first[place]) for place in self._checking.outputs]
        self._repeats = not drawn
        self._varied = [
            at
            for at, each in enumerate(arrays_in(first))
            if (self._repeats or at in drawn or id(each) in written)
            and _arrays.is_real(each)
            and not _values.is_mask(each)
        ]

    def _outputs_vary(self, wanted: list[Array]) -> bool:
        """From draw to draw, beyond the tolerance. The draws also tell their typical sizes."""
        varies = False
        for _ in range(7 if has_few(wanted) else 1):
            arguments = self.draw()
            other = self.wanted(copied(arguments))
            sizes = self._sizes(arguments, other)
            for tolerance, one, each, size in zip(
                self.tolerances, wanted, other, sizes, strict=False
            ):
                tolerance.size = max(tolerance.size, size)
                plain = replace(tolerance, finest=0, own_error=0, sensitivity=0)
                varies |= plain.check(each, one)[1] is not None
        return varies

    def _find_unread(self, first: Arguments, wanted: list[Array]) -> None:
        for at, place in enumerate(self._checking.outputs):
            got = self._try_poisoned(first, [*self._poisoned, place])
            if check_all(self.tolerances, got, wanted)[1] is None:
                self._poisoned.append(place)
            elif got and _values.agree_where_written(got[at], wanted[at], first[place]):
                self._partial.append(place)

    def _try_poisoned(self, originals: Arguments, places: list[int]) -> list[Array]:
        arguments = copied(originals)
        for place in places:
            _arrays.poison(arguments[place])
        return self._try_reference(arguments)

    def _sizes(self, arguments: Arguments, wanted: list[Array]) -> list[float]:
        """What the reference leaves unwritten may be anything, and must not widen a tolerance."""
        if self._partial:
            wanted = self._try_poisoned(arguments, self._partial) or wanted
        return list(map(_values.typical_size, wanted))

    def _calibrate(self, first: Arguments, second: Arguments) -> None:
        wanted = self._find_outputs(first)
        self.tolerances = self._measure(first, wanted)
        self._find_unread(first, wanted)
        if self._partial:
            self.tolerances = self._measure(first, wanted)
        drawn = self._find_drawn(first, second)
        self._choose_varied(first, drawn)
        first_sizes = [each.size for each in self.tolerances]
        if not self._checking.outputs:
            for tolerance, at in zip(self.tolerances, self._written, strict=False):
                tolerance.name = f"array {at} of the arguments, which the reference writes"
        for tolerance, at in zip(self.tolerances[::-1], self._differentiated[::-1], strict=False):
            tolerance.name = f"the gradient of array {at} of the arguments"
        varies = self._outputs_vary(wanted)
        if drawn and not varies:
            # What differs may be memory that was never set, beside inputs that repeat.
            self._choose_varied(first, [])
            varies = {*drawn} <= {*self._changed} and self._outputs_vary(wanted)
        causes = [] if varies else ["the output hardly depends on the inputs"]
        if causes and not drawn and not self._varied:
            causes = ["`inputs` gives the same values each time"]
        for tolerance, at, after in zip(self.tolerances, self._written, wanted, strict=False):
            error, reason = tolerance.check(arrays_in(first)[at], after)
            if error and not reason:
                causes.append(f"array {at} of the arguments changes by less than the tolerance")
        self.warnings += [f"{each}, so a function could pass without its work" for each in causes]
        if reason := check_all(self.tolerances, self.wanted(copied(first)), wanted)[1]:
            self.failure = (
                "the reference gives other outputs for the same inputs, as chance or a module's "
                f"gradients would make it: {reason}"
            )
            return
        if self._checking.probe:
            self._add_probes(first, first_sizes)

    def _measure(self, arguments: Arguments, wanted: list[Array]) -> list[Tolerance]:
        def errors(how: Callable[[Array], Array]) -> Iterator[tuple[Tolerance, float]]:
            others = self._try_reference(copied(arguments, how))
            for tolerance, one, other in zip(tolerances, wanted, others, strict=False):
                if one.shape == other.shape:
                    yield tolerance, _values.worst_error(one, other, tolerance.size, 1, True)

        coarsest = max(map(_arrays.roundoff, arrays_in(arguments)), default=0)
        # A probe's inputs may make the reference's own error far greater than the usual ones do.
        takes_wider = any(each.own_error > 0 for each in self.tolerances)
        given = Tolerance(rtol=self._checking.rtol, atol=self._checking.atol)
        tolerances = []
        for each, size in zip(wanted, self._sizes(arguments, wanted), strict=False):
            # Python's numbers do not tell in which precision they were computed.
            finest = coarsest if not each.shape and _arrays.type_name(each) == "float64" else 0
            # Otherwise only a reference of its own may be finer than the functions. Where all
            # inputs are integers, they may compute in float32.
            asked = (coarsest or 2**-24) if self._checking.reference else finest
            lowest = max(_arrays.roundoff(each), asked)
            tolerances.append(replace(given, size=size, finest=finest, coarsest=lowest))
        for tolerance, error in errors(_arrays.widen):
            # A kernel that knows one type reads the wider one as nonsense.
            most = min(50 * usual_error(max(tolerance.coarsest, coarsest)), 0.05)
            if error <= (1 if takes_wider else most):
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
                return self._outputs_of_reference(arguments, self._reference(*arguments))
        except Exception:
            return []

    def _add_probes(self, first: Arguments, first_sizes: list[float]) -> None:
        coarsest = max(map(_arrays.roundoff, arrays_in(first)), default=0)
        larger = 4 if coarsest > 2**-20 else 32
        tried = {"negated": self._scaled(first, -1)}
        tried[f"multiplied by {larger}"] = self._scaled(first, larger)
        # A product of positive inputs is positive when all are negated too, and in its sums the
        # errors of a lower precision average out.
        tried[MIXED] = self._mapped(first, _values.with_both_signs)
        if not any(map(differ, self.varied(tried[MIXED]), self.varied(first))):
            del tried[MIXED]
        for what, arguments in tried.items():
            if not (wanted := list(map(_arrays.copy, self._try_reference(copied(arguments))))):
                continue
            tolerances = self._measure(arguments, wanted)
            is_fair = True
            for own, usual, size in zip(tolerances, self.tolerances, first_sizes, strict=False):
                # A sum that happens to be small for these inputs is so for the probe's too.
                own.size = own.size * usual.size / size if size else max(own.size, usual.size)
                # Where a divisor cancels, no tolerance can be found.
                known = max(usual.sensitivity, usual.own_error, usual.coarsest)
                is_fair &= max(own.sensitivity, own.own_error) <= 16 * known
            if what != MIXED or (is_fair and not has_few(wanted)):
                self.probes.append(Probe(what, arguments, wanted, tolerances))
