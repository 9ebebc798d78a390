"""Describes the public names of the Python package, for the record and for the test against it."""

import dataclasses
import importlib
import inspect
from typing import Any

MODULES = ["kerf", "kerf.oclk", "kerf.oclk.tuner", "kerf.oclk.benchmark"]


def parameters_of(function: Any) -> list[list[str | None]]:
    """Each one's name, kind and default."""
    return [
        [each.name, each.kind.name, None if each.default is each.empty else repr(each.default)]
        for each in inspect.signature(function).parameters.values()
    ]


def members_of(value: Any) -> dict[str, Any]:
    if inspect.ismodule(value):
        own = [
            name
            for name, member in vars(value).items()
            if getattr(member, "__module__", None) == value.__name__
        ]
        names = getattr(value, "__all__", own)
    else:
        fields = dataclasses.fields(value) if dataclasses.is_dataclass(value) else ()
        names = [*vars(value), *(field.name for field in fields)]
    return {name: getattr(value, name, None) for name in names if not name.startswith("_")}


def interface() -> dict[str, list[list[str | None]] | None]:
    """From each dotted name to its parameters, or to None if it is no function."""
    found = {}
    pending: list[tuple[str, Any]] = [(name, importlib.import_module(name)) for name in MODULES]
    for name, value in pending:
        found[name] = parameters_of(value) if inspect.isfunction(value) else None
        if inspect.ismodule(value) or inspect.isclass(value):
            pending += [(f"{name}.{inner}", each) for inner, each in members_of(value).items()]
    return found
