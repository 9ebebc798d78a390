"""The sizes of an array's values, and how far they are from another's.

Values stay on their device wherever its library can compare them there.
"""

import math
import sys
from typing import Any

import numpy as np

from kerf._arrays import (
    Array,
    compute,
    copy,
    exact,
    is_real,
    library_of,
    on_host,
    roundoff,
    type_name,
)


def _comparable(*arrays: Array) -> tuple[Any, list[Array]]:
    """The module whose functions take them all."""
    first = library_of(arrays[0]) or ""
    stays = first in ("torch", "cupy") and all(
        library_of(each) == first and each.device == arrays[0].device for each in arrays
    )
    moved = [exact(each if stays else on_host(each)) for each in arrays]
    return (sys.modules[first] if stays else np), moved


def typical_size(array: Array) -> float:
    """The root of the mean square, without what is not finite or marks an absent value.

    A mask's value, from -1e4 on, is one that comes several times and lies far beyond all others.
    One from 1e19 on is always taken for a mark, unless most values are as large and they vary.
    """
    if 0 in array.shape or not roundoff(array):
        return 0
    module, (values,) = _comparable(array)
    sizes = abs(values)
    if not (largest := float(sizes.max())) < 1e19:
        huge = sizes[(sizes >= 1e19) & (sizes < math.inf)]
        are_usual = 2 * len(huge) > math.prod(sizes.shape) and len(module.unique(huge)) > 16
        sizes = module.where(sizes < (math.inf if are_usual else 1e19), sizes, 0)
        largest = float(sizes.max())
    if largest > 9e3 and "complex" not in type_name(array):
        is_marked = sizes > 0.98 * largest
        others = module.where(is_marked, 0, sizes)
        if int(is_marked.sum()) > 1 and 0 < (rest := float(others.max())) < largest / 64:
            sizes, largest = others, rest
    if largest == 0:
        return 0
    return largest * math.sqrt(float(((sizes / largest) ** 2).mean()))


def is_mask(array: Array) -> bool:
    """Whether it has both zeros and values of just one other size, such as 1 or 1e9."""
    _, (values,) = _comparable(array)
    zeros, sizes = int((values == 0).sum()), abs(values)
    return zeros > 0 and zeros + int((sizes == sizes.max()).sum()) == math.prod(array.shape)


def with_both_signs(array: Array) -> Array:
    """A copy, in which about half of the values are negated if none was negative.

    The sign follows from the value, so a symmetric matrix stays one.
    """
    size = typical_size(array)
    if not size or "complex" in type_name(array) or bool((_comparable(array)[1][0] < 0).any()):
        return copy(array)

    def mixed(values: Array) -> Array:
        folded = values / (2 * size)
        for _ in range(5):
            folded = abs(2 * folded - 1)
        return values * (2 * (folded > 0.5) - 1)

    return compute(array, mixed)


def agree_where_written(got: Array, wanted: Array, before: Array) -> bool:
    """Whether some values of `wanted` are new since `before`, and `got` has them all."""
    if not tuple(got.shape) == tuple(wanted.shape) == tuple(before.shape):
        return False
    _, (got, wanted, before) = _comparable(got, wanted, before)
    is_new = (wanted != before) & (wanted == wanted)
    return bool(is_new.any()) and not bool((is_new & (got != wanted)).any())


def _error_in_own_type(got: Array, wanted: Array, floor: float, share: float) -> float:
    """For tensors that are alike, and without wider copies, which take three times as long.

    Its own rounding is about a hundredth of it at most. It is not finite where it cannot tell.
    """
    if not (
        library_of(got) == library_of(wanted) == "torch"
        and (got.dtype, got.device) == (wanted.dtype, wanted.device)
        and is_real(got)
    ):
        return math.inf
    if got.equal(wanted):
        return 0
    if share != 1 or not 2**-10 < floor < 2**15:
        return math.inf
    got, wanted = got.detach(), wanted.detach()
    # Half of the sum stays within the range of float16.
    halves = sys.modules["torch"].rsub(wanted.abs(), floor / 2, alpha=-0.5)
    return float((got - wanted).abs().div_(halves).max()) / 2


def worst_error(
    got: Array, wanted: Array, floor: float, share: float = 1, only_finite: bool = False
) -> float:
    """The greatest |got - wanted| / (floor + share * |wanted|).

    It is infinite for integers that differ, and where just one of the two is not finite, unless
    `only_finite` passes over the values at which `wanted` is not.
    """
    if 0 in wanted.shape:
        return 0
    if (worst := _error_in_own_type(got, wanted, floor, share)) < math.inf:
        return worst
    module, (got, wanted) = _comparable(got, wanted)
    is_exact = floor == 0 and share in (0, 1)
    if not roundoff(wanted) and (is_exact or "bool" in type_name(wanted) + type_name(got)):
        return 0 if bool((got == wanted).all()) else math.inf
    if not roundoff(wanted):
        got, wanted = got * 1.0, wanted * 1.0  # or an unsigned difference would wrap
    with np.errstate(all="ignore"):
        errors = abs(got - wanted) / ((abs(wanted) if share == 1 else abs(wanted) * share) + floor)
        if (worst := float(errors.max())) < math.inf:
            return worst
        agree = (got == wanted) | (module.isnan(got) & module.isnan(wanted))
        if only_finite:
            agree |= ~module.isfinite(wanted)
        worst = float(module.where(agree, 0, errors).max())
    return math.inf if math.isnan(worst) else worst


def worst_local_error(got: Array, wanted: Array, floor: float, only_finite: bool) -> float:
    """As `worst_error`, but each stretch of values has its own typical size as a floor, if larger.

    What lies far beyond `floor`, as a mask's value does, adds nothing to that size.
    """
    stretch = 1024
    module, both = _comparable(got, wanted)
    got, wanted = (each.reshape(-1) for each in both)
    end = len(wanted) // stretch * stretch
    rest = worst_error(got[end:], wanted[end:], floor, 1, only_finite)
    got, wanted = (each[:end].reshape(end // stretch, stretch) for each in (got, wanted))
    with np.errstate(all="ignore"):
        sizes = abs(wanted) / floor
        factors = ((module.where(sizes < 64, sizes, 0) ** 2).mean(1) ** 0.5).clip(1, None)[:, None]
        return max(rest, worst_error(got / factors, wanted / factors, floor, 1, only_finite))


def differ(one: Array, other: Array) -> bool:
    return bool(one.shape != other.shape or worst_error(one, other, 0) > 0)
