"""Which arrays of a call are its outputs: what it writes, what it returns, and gradients."""

import itertools
from collections.abc import Sequence

from kerf import _arrays
from kerf._arrays import Array
from kerf._errors import Disqualified, Error
from kerf._inputs import Arguments
from kerf._nested import arrays_in
from kerf._values import differ


def changed_in(arguments: Arguments, originals: Arguments) -> list[int]:
    """Positions among all their arrays. One of JAX's cannot change, but may have been donated."""
    pairs = enumerate(zip(arrays_in(arguments), arrays_in(originals), strict=False))
    return [at for at, (own, other) in pairs if _arrays.is_writable(own) and differ(own, other)]


class Outputs:
    """What the reference returns, and the named arguments or else all that it writes.

    One call shows them, which began with copies of `first`. The lists are of positions among all
    arrays of a call.
    """

    def __init__(
        self,
        places: Sequence[int],
        has_own_reference: bool,
        first: Arguments,
        arguments: Arguments,
        returned: object,
    ) -> None:
        arrays, own = arrays_in(arguments), arrays_in(returned, with_numbers=True)
        self.named = [list(map(id, arrays)).index(id(arguments[at])) for at in places]
        # Those on which it leaves a gradient unreturned.
        self._differentiated = [
            at
            for at, (each, given) in enumerate(zip(arrays, arrays_in(first), strict=False))
            if not places
            and (gradient := _arrays.gradient_of(each)) is not None
            and given.is_leaf
            and all(differ(gradient, one) for one in own)
        ]
        if not own and not places and not self._differentiated:
            raise Error("the reference returns no array; if it writes in place, give `outputs=[N]`")
        changed = changed_in(arguments, first)
        self.changed = self.named + changed
        # The reference returns what the functions write.
        self._gives_written = bool(
            has_own_reference
            and places
            and len(own) == len(places)
            and not {*self.named} & {*changed}
        )
        # Those that it writes and returns.
        self._given_back = [
            at
            for each in ([] if places else own)
            for at in changed
            if _arrays.shares_memory(arrays[at], each)
        ]
        self.written = self.named or [at for at in changed if at not in self._given_back]
        self._returns = True  # whether the outputs go on with what a function returns
        found = self.of_reference(arguments, returned)
        self._returns = len(found) > len(self.written) + len(self._differentiated)
        self.has_views = self.gives_input(arguments, returned)

    def of(self, arguments: Arguments, returned: object) -> list[Array]:
        arrays = arrays_in(arguments)
        written = [arrays[at] for at in self.written]
        # Beside outputs that the user has named, a number is a status.
        own = arrays_in(returned, with_numbers=not self.named) if self._returns else []
        own = own or [arrays[at] for at in self._given_back]
        own = [each for each in own if not any(_arrays.shares_memory(each, one) for one in written)]
        gradients = {at: _arrays.gradient_of(arrays[at]) for at in self._differentiated}
        for at, gradient in gradients.items():
            if gradient is None:
                reason = f"it leaves no gradient on array {at} of the arguments; the reference does"
                raise Disqualified("wrong", reason)
        return [*written, *own, *gradients.values()]

    def of_reference(self, arguments: Arguments, returned: object) -> list[Array]:
        if self._gives_written:
            return arrays_in(returned, with_numbers=True)
        return self.of(arguments, returned)

    def names(self, count: int) -> list[str]:
        """Empty for one that goes by its position."""
        unnamed = [] if self.named else self.written
        first = [f"array {at} of the arguments, which the reference writes" for at in unnamed]
        last = [f"the gradient of array {at} of the arguments" for at in self._differentiated]
        return first + [""] * (count - len(first) - len(last)) + last

    def has_overwritten(self, arguments: Arguments, originals: Arguments) -> bool:
        """Whether a call has changed an input that the reference leaves."""
        return any(at not in self.changed for at in changed_in(arguments, originals))

    def gives_input(self, arguments: Arguments, returned: object) -> bool:
        """Whether it has returned a view of an argument that the reference does not write."""
        kept = [each for at, each in enumerate(arrays_in(arguments)) if at not in self.changed]
        pairs = itertools.product(kept, self.of(arguments, returned))
        return any(_arrays.shares_memory(*pair) for pair in pairs)
