"""Turns the entries of `run`'s `input` into the bytes that a kernel takes."""

from typing import Any

import numpy

SIGNED = {"char": "i1", "short": "i2", "int": "i4", "long": "i8"}
C_TYPES = {
    **SIGNED,
    **{s + name: "u" + code[1] for name, code in SIGNED.items() for s in ("u", "unsigned ")},
    "half": "f2",
    "float": "f4",
    "double": "f8",
}


def scalar_of(entry: dict[str, Any], declared: str = "") -> Any:
    """With no `type` it has the kernel's; failing that, an int is a long and a float a float."""
    value = entry["value"]
    subject = f"the argument {entry.get('name', 'of a struct')}"
    if isinstance(value, list):
        fields = [scalar_of(each) for each in value]
        layout = numpy.dtype([("", each.dtype) for each in fields], align=True)
        return numpy.array([tuple(each[0] for each in fields)], layout)
    if not isinstance(value, int | float | numpy.number | numpy.bool_):
        raise TypeError(f"{subject} is a {type(value).__name__}; give a number or a NumPy array")
    if entry.get("type") and entry["type"] not in C_TYPES:
        raise ValueError(f"{subject} has the type {entry['type']}; use one of {', '.join(C_TYPES)}")
    is_real = isinstance(value, float | numpy.floating)
    usual = value.dtype if isinstance(value, numpy.generic) else "f4" if is_real else "i8"
    kind: Any = numpy.dtype(C_TYPES.get(entry.get("type") or declared, usual))
    if kind.kind in "iu":
        limits = numpy.iinfo(kind)
        if not limits.min <= value <= limits.max or int(value) != value:
            raise ValueError(f"{subject} is {value}, which does not fit into {kind}")
    return numpy.array([value], kind)


def bytes_of(array: Any) -> Any:
    return array.reshape(-1).view(numpy.uint8)
