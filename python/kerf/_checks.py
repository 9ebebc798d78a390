"""Decides whether a function's outputs are the reference's, within what rounding explains."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from kerf import _arrays, _values
from kerf._arrays import Array

# By roundoff: above the error of a long sum in any order, and below that of the next lower type.
USUAL_ERRORS = {2**-53: 1e-10, 2**-24: 1e-4, 2**-11: 4e-3, 2**-8: 3e-2, 2**-4: 0.13, 2**-3: 0.26}
# By roundoff too. Below these, the gaps between numbers no longer shrink.
LEAST_NORMAL = {
    2**-53: 2**-1022,
    2**-24: 2**-126,
    2**-11: 2**-14,
    2**-8: 2**-126,
    2**-4: 2**-6,
    2**-3: 2**-14,
}
ROOM = 4  # times an error that is known to be rounding's


def usual_error(roundoff: float) -> float:
    return USUAL_ERRORS.get(roundoff, 0)


@dataclass
class Tolerance:
    """Of one output. An error is a difference over the sum of the value's size and `size`."""

    size: float = 0  # of a typical value, since a sum that cancels keeps the error of its terms
    coarsest: float = 0  # the roundoff of the lowest precision that it may have
    finest: float = 0  # and of the highest that is asked of it
    own_error: float = 0  # the reference's, against itself in a higher precision
    sensitivity: float = 0  # the error that another rounding of the inputs causes
    rtol: float | None = None
    atol: float | None = None
    name: str = ""  # unless it goes by its position

    def size_for(self, got: Array) -> float:
        return max(self.size, LEAST_NORMAL.get(_arrays.roundoff(got), 0)) if self.size else 0

    def allowed(self, roundoff: float, is_probe: bool) -> float:
        usual = usual_error(roundoff)
        # At a step, as in a sort or a threshold, the sensitivity is no measure of rounding.
        moved = ROOM * self.sensitivity
        most = 0.25 if is_probe else min(5 * usual, 0.1)
        return max(usual, ROOM * self.own_error, min(moved, most)) if usual else 0

    def check(self, got: Array, wanted: Array, is_probe: bool = False) -> tuple[float, str | None]:
        """The error, and why it is too large if it is."""
        if tuple(got.shape) != tuple(wanted.shape):
            return math.inf, f"its shape is {tuple(got.shape)}, and not {tuple(wanted.shape)}"
        if getattr(got.dtype, "kind", "f") in "OSU":
            return math.inf, f"its type is {got.dtype}, which holds no numbers"
        is_given = self.rtol is not None or self.atol is not None
        roundoff = _arrays.roundoff(got)
        if roundoff > self.coarsest > 0 and not is_given:
            kinds = _arrays.type_name(got), _arrays.type_name(wanted)
            return math.inf, "it is {}, where the reference gives {}".format(*kinds)
        size = self.size_for(got)
        error = _values.worst_error(got, wanted, size, only_finite=is_probe)
        allowed = self.allowed(max(roundoff, _arrays.roundoff(wanted), self.finest), is_probe)
        if not _arrays.roundoff(wanted):
            allowed = 0
        elif roundoff > 2**-20 and size and allowed < error < math.inf:
            # The first rows of causal attention are many times the typical size, as is their
            # rounding. Only the short types have too little room for that.
            error = _values.worst_local_error(got, wanted, size, is_probe)
        if is_given:
            rtol = allowed if self.rtol is None else self.rtol
            atol = rtol * size if self.atol is None else self.atol
            # They are meant for the inputs as they are, and a probe's are others.
            if _values.worst_error(got, wanted, atol, rtol, is_probe) <= 1 or (
                is_probe and error <= max(allowed, 0.25 if roundoff else 0)
            ):
                return error, None
            reason = f"it is beyond rtol={rtol:.3g} and atol={atol:.3g}"
        elif error <= allowed:
            return error, None
        else:
            reason = f"its error is {error:.2g}, where rounding explains {allowed:.2g}"
        if error == math.inf:
            reason = (
                "it has NaN, an infinity, or values that were never written"
                if _arrays.roundoff(wanted)
                else "its values differ; if ties allow other indices, return what they select"
            )
        return error, reason


def check_all(
    tolerances: Sequence[Tolerance],
    got: Sequence[Array],
    wanted: Sequence[Array],
    is_probe: bool = False,
) -> tuple[float, str | None]:
    if len(got) != len(wanted):
        return math.inf, f"it gives {len(got)} outputs, and the reference {len(wanted)}"
    worst = 0.0
    for place, tolerance in enumerate(tolerances):
        error, reason = tolerance.check(got[place], wanted[place], is_probe)
        worst = max(worst, error)
        if reason:
            name = tolerance.name or f"output {place}"
            return worst, f"{name}: {reason}" if len(wanted) > 1 else reason
    return worst, None
