"""One point of a comparison: what its reference gives, within which tolerances, and its probes."""

import contextlib
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Real

import numpy as np

from kerf import _arrays, _values
from kerf._arrays import Array
from kerf._callbacks import describe
from kerf._checks import Tolerance, check_all, usual_error
from kerf._errors import Disqualified, Skipped
from kerf._inputs import Arguments, Inputs, copied
from kerf._nested import arrays_in
from kerf._outputs import Outputs
from kerf._values import differ

Function = Callable[..., object]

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


def has_few(outputs: list[Array]) -> bool:
    """A few values tell little of their typical size."""
    return any(math.prod(each.shape) < 64 for each in outputs)


class Problem:
    """What `inputs` or an explicit reference raises passes through."""

    outputs: Outputs  # unless the reference has failed at once

    def __init__(
        self, inputs: Callable[[], object], baseline: Function, checking: Checking
    ) -> None:
        self.inputs = Inputs(inputs, checking.outputs)
        self._checking = checking
        self._reference = checking.reference or baseline
        # Outputs that are no inputs too, but are not poisoned: unnamed ones, and those of which
        # the reference leaves a part as it finds it.
        self._unset: list[int] = []
        self.warnings: list[str] = []
        self.probes: list[Probe] = []
        self.tolerances: list[Tolerance] = []
        self.failure: str | None = None  # of a baseline that is the reference
        first, second = self.inputs.given(), self.inputs.given()
        with contextlib.suppress(Disqualified):
            self._calibrate(first, second)

    def wanted(self, arguments: Arguments) -> list[Array]:
        """It may overwrite them."""
        returned = self._call_reference(arguments)
        return self.outputs.of_reference(arguments, returned)

    def _call_reference(self, arguments: Arguments) -> object:
        if self.failure is None:
            try:
                return self._reference(*arguments)
            except Exception as error:
                if self._checking.reference or isinstance(error, Skipped):
                    raise
                self.failure = f"the baseline, which is the reference, raised {describe(error)}"
        raise Disqualified("failed", self.failure)

    def _find_outputs(self, first: Arguments) -> list[Array]:
        arguments = copied(first)
        returned = self._call_reference(arguments)
        is_own = self._checking.reference is not None
        self.outputs = Outputs(self._checking.outputs, is_own, first, arguments, returned)
        return list(map(_arrays.copy, self.outputs.of_reference(arguments, returned)))

    def _outputs_vary(self, wanted: list[Array]) -> bool:
        """From draw to draw, beyond the tolerance. The draws also tell their typical sizes."""
        varies = False
        for _ in range(7 if has_few(wanted) else 1):
            arguments = self.inputs.draw()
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
        """The outputs whose earlier values the reference does not use."""
        named, poisoned = self.outputs.named, self.inputs.poisoned
        for at in named or self.outputs.changed:
            got, before = self._try_without(first, [*poisoned, at]), arrays_in(first)[at]
            if len(got) != len(wanted):
                continue
            differing = [
                (own, right)
                for tolerance, own, right in zip(self.tolerances, got, wanted, strict=True)
                if tolerance.check(own, right)[1]
            ]
            if named and not differing:
                poisoned.append(at)
            elif all(_values.agree_where_written(*pair, before) for pair in differing):
                self._unset.append(at)

    def _try_without(self, originals: Arguments, positions: list[int]) -> list[Array]:
        """An array that the user has not named may give indices, for which zeros are safe."""
        arguments = copied(originals)
        for at in positions:
            if self.outputs.named:
                _arrays.poison(arrays_in(arguments)[at])
            else:
                _arrays.fill(arrays_in(arguments)[at], 0)
        return self._try_reference(arguments)

    def _sizes(self, arguments: Arguments, wanted: list[Array]) -> list[float]:
        """What the reference leaves unwritten may be anything, and must not widen a tolerance."""
        if self._unset:
            wanted = self._try_without(arguments, self._unset) or wanted
        return list(map(_values.typical_size, wanted))

    def _calibrate(self, first: Arguments, second: Arguments) -> None:
        wanted = self._find_outputs(first)
        self.tolerances = self._measure(first, wanted)
        self._find_unread(first, wanted)
        if self._unset:
            self.tolerances = self._measure(first, wanted)
        drawn = self.inputs.find_drawn(first, second, self.inputs.poisoned + self._unset)
        self.inputs.choose_varied(first, drawn, self.outputs.named + self._unset)
        first_sizes = [each.size for each in self.tolerances]
        for tolerance, name in zip(self.tolerances, self.outputs.names(len(wanted)), strict=False):
            tolerance.name = name
        varies = self._outputs_vary(wanted)
        if drawn and not varies:
            # What differs may be memory that was never set, beside inputs that repeat.
            self.inputs.choose_varied(first, [], [])
            varies = {*drawn} <= {*self.outputs.changed} and self._outputs_vary(wanted)
        causes = [] if varies else ["the output hardly depends on the inputs"]
        if causes and not drawn and not self.inputs.varied(first):
            causes = ["`inputs` gives the same values each time"]
        for tolerance, at, after in zip(
            self.tolerances, self.outputs.written, wanted, strict=False
        ):
            error, reason = tolerance.check(arrays_in(first)[at], after)
            if error and not reason:
                causes.append(f"array {at} of the arguments changes by less than the tolerance")
        self.warnings += [f"{each}, so a function could pass without its work" for each in causes]
        if self._checking.atol is None and self._cancels(first):
            self.warnings.append(
                "an output is mostly the reference's own rounding error, so another order of "
                "operations is wrong unless you give `atol`"
            )
        if reason := check_all(self.tolerances, self.wanted(copied(first)), wanted)[1]:
            self.failure = (
                "the reference gives other outputs for the same inputs, as chance or a module's "
                f"gradients would make it: {reason}"
            )
            return
        if self._checking.probe:
            self._add_probes(first, first_sizes)

    def _cancels(self, first: Arguments) -> bool:
        """Whether an output is no larger than the inputs' last bits, and changes with them."""
        return any(
            tolerance.size < 16 * _arrays.roundoff(each) * _values.typical_size(each)
            for tolerance in self.tolerances
            if tolerance.sensitivity > 0.25
            for each in self.inputs.varied(first)
        )

    def _measure(self, arguments: Arguments, wanted: list[Array]) -> list[Tolerance]:
        def errors(how: Callable[[Array], Array]) -> Iterator[tuple[Tolerance, float]]:
            others = self._try_reference(copied(arguments, how))
            for tolerance, one, other in zip(tolerances, wanted, others, strict=False):
                if one.shape == other.shape:
                    size = tolerance.size_for(one)
                    yield tolerance, _values.worst_error(one, other, size, 1, True)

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
                return self.outputs.of_reference(arguments, self._reference(*arguments))
        except Exception:
            return []

    def _add_probes(self, first: Arguments, first_sizes: list[float]) -> None:
        coarsest = max(map(_arrays.roundoff, arrays_in(first)), default=0)
        larger = 4 if coarsest > 2**-20 else 32
        tried = {"negated": self.inputs.scaled(first, -1)}
        tried[f"multiplied by {larger}"] = self.inputs.scaled(first, larger)
        # A product of positive inputs is positive when all are negated too, and in its sums the
        # errors of a lower precision average out.
        tried[MIXED] = self.inputs.mapped(first, _values.with_both_signs)
        if not any(map(differ, self.inputs.varied(tried[MIXED]), self.inputs.varied(first))):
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
