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


def arrays_in(value: Any, with_numbers: bool = False) -> list[Array]:
    if library_of(value):
        return [value]
    if with_numbers and isinstance(value, int | float | complex | np.generic):
        return [np.asarray(value)]
    return [array for each in _parts(value).values() for array in arrays_in(each, with_numbers)]


def map_arrays(function: Callable[[Array], Array], value: Any, done: dict[int, Any]) -> Any:
    """The same structure with other arrays. An array that comes twice stays one array."""
    if library_of(value):
        if id(value) not in done:
            done[id(value)] = function(value)
        return done[id(value)]
    if not arrays_in(value):
        return copy.copy(value) if type(value) in (list, dict) else value
    parts = {key: map_arrays(function, each, done) for key, each in _parts(value).items()}
    kind: Any = type(value)
    if isinstance(value, tuple):
        return getattr(kind, "_make", kind)(parts.values())
    if isinstance(value, Mapping) and not isinstance(value, dict):
        return kind({key: parts[key] for key in value})
    made = copy.copy(value)
    for key, each in parts.items():
        if isinstance(made, dict | list):
            made[key] = each
        else:
            object.__setattr__(made, key, each)  # it may be frozen
    return made


def wait_for(value: Any) -> None:
    """JAX computes in threads of its own, which no wait for a device covers."""
    if jax := sys.modules.get("jax"):
        jax.block_until_ready([each for each in arrays_in(value) if library_of(each) == "jax"])
