"""The arrays within tuples, lists, mappings and data classes."""

import copy
import dataclasses
import sys
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from kerf._arrays import Array, library_of


def _parts(value: Any) -> dict[Any, Any]:
    if isinstance(value, Mapping):
        return {key: value[key] for key in sorted(value, key=str)}
    if isinstance(value, tuple | list):
        return dict(enumerate(value))
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {each.name: getattr(value, each.name, None) for each in dataclasses.fields(value)}
    return {}


def arrays_in(value: Any, with_numbers: bool = False, outer: tuple[int, ...] = ()) -> list[Array]:
    """`outer` has the ids of what holds the value, to which a part may refer back."""
    if library_of(value):
        return [value]
    if with_numbers and isinstance(value, int | float | complex | np.generic):
        return [np.asarray(value)]
    parts = () if id(value) in outer else _parts(value).values()
    return [array for each in parts for array in arrays_in(each, with_numbers, (*outer, id(value)))]


def map_arrays(function: Callable[[Array], Array], value: Any, done: dict[int, Any]) -> Any:
    """The same structure with other arrays. What comes twice stays one thing."""
    if id(value) in done:
        return done[id(value)]
    if library_of(value):
        done[id(value)] = function(value)
    elif not arrays_in(value):
        return copy.copy(value) if type(value) in (list, dict) else value
    elif isinstance(value, tuple):
        parts = [map_arrays(function, each, done) for each in value]
        kind: Any = type(value)
        # One that is written in C, as PyTorch's results are, takes its parts as a list.
        return kind(parts) if hasattr(kind, "n_fields") else tuple.__new__(kind, parts)
    elif isinstance(value, Mapping) and not isinstance(value, dict):
        mapping: Any = type(value)
        return mapping({key: map_arrays(function, each, done) for key, each in value.items()})
    else:
        made = done[id(value)] = copy.copy(value)
        for key, each in _parts(value).items():
            if isinstance(made, dict | list):
                made[key] = map_arrays(function, each, done)
            else:
                object.__setattr__(made, key, map_arrays(function, each, done))  # it may be frozen
    return done[id(value)]


def wait_for(value: Any) -> None:
    """JAX computes in threads of its own, which no wait for a device covers."""
    if jax := sys.modules.get("jax"):
        jax.block_until_ready([each for each in arrays_in(value) if library_of(each) == "jax"])
