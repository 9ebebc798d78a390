"""Draws the arguments of each call in a comparison, and changes those that kerf may change."""

import random
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from kerf import _arrays, _values
from kerf._arrays import Array
from kerf._nested import arrays_in, map_arrays

Arguments = tuple[Any, ...]


def copied(
    arguments: Arguments,
    how: Callable[[Array], Array] = _arrays.copy,
    done: dict[int, Array] | None = None,
) -> Arguments:
    """`done` has, by their ids, what takes the place of some arrays."""
    return tuple(map_arrays(partial(_arrays.with_same_strides, how), arguments, done or {}))


class Inputs:
    """A place is that of an argument, and a position that of an array among all of a call's."""

    def __init__(self, make: Callable[[], object], output_places: Sequence[int]) -> None:
        self._make = make
        self._output_places = output_places
        self._varied: list[int] = []  # the positions of the arrays whose values kerf may change
        self._repeats = self._shares = False
        self.poisoned: list[int] = []  # the positions of the named outputs that are no inputs too

    def given(self) -> Arguments:
        made = self._make()
        arguments = tuple(made) if isinstance(made, tuple | list) else (made,)
        for place in self._output_places:
            is_there = -len(arguments) <= place < len(arguments)
            if not is_there or not _arrays.is_writable(arguments[place]):
                raise ValueError(f"`outputs` names argument {place}, which is no writable array")
        return arguments

    def find_drawn(self, first: Arguments, second: Arguments, unread: list[int]) -> list[int]:
        """The positions of the inputs that differ from call to call."""
        pairs = list(zip(arrays_in(first), arrays_in(second), strict=False))
        self._shares = any(_arrays.shares_memory(*pair) for pair in pairs)
        skipped = list(map(id, _at(unread, first)))
        return [
            at
            for at, pair in enumerate(pairs)
            if id(pair[0]) not in skipped and _values.differ(*pair)
        ]

    def choose_varied(self, first: Arguments, drawn: list[int], outputs: list[int]) -> None:
        """If all inputs repeat, a result could be kept, so they are scaled by chance.

        Otherwise those that repeat are constants, such as weights. They and masks stay as they are.
        """
        written = list(map(id, _at(outputs, first)))
        self._repeats = not drawn
        self._varied = [
            at
            for at, each in enumerate(arrays_in(first))
            if (self._repeats or at in drawn or id(each) in written)
            and _arrays.is_real(each)
            and not _values.is_mask(each)
        ]

    def draw(self) -> Arguments:
        arguments = self.given()
        if self._repeats:
            return self.scaled(arguments, random.uniform(0.75, 1))
        return copied(arguments) if self._shares else arguments

    def varied(self, arguments: Arguments) -> list[Array]:
        return _at(self._varied, arguments)

    def scaled(self, arguments: Arguments, factor: float) -> Arguments:
        return self.mapped(arguments, partial(_arrays.compute, formula=lambda x: x * factor))

    def mapped(self, arguments: Arguments, how: Callable[[Array], Array]) -> Arguments:
        done = {id(each): _arrays.with_same_strides(how, each) for each in self.varied(arguments)}
        return copied(arguments, done=done)

    def poison(self, arguments: Arguments) -> None:
        for each in _at(self.poisoned, arguments):
            _arrays.poison(each)

    def poison_second_halves(self, arguments: Arguments) -> None:
        for each in _at(self.poisoned, arguments):
            if (half := _arrays.second_half(each)) is not None:
                _arrays.poison(half)

    def restored(self, arguments: Arguments, originals: Arguments) -> Arguments:
        """The originals' values in the arguments' arrays. The outputs stay as they are."""
        outputs = set(map(id, _at(self.poisoned, arguments)))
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


def _at(positions: list[int], arguments: Arguments) -> list[Array]:
    arrays = arrays_in(arguments) if positions else []
    return [each for at, each in enumerate(arrays) if at in positions]
