"""A short way to write a kernel's arguments."""

from typing import Any


def input_maker(**arguments: Any) -> list[dict[str, Any]]:
    """Gives `run`'s `input`. A tuple is a value and its C type, as in `n=(1024, "int")`."""
    return [
        {"name": name, "value": given[0], "type": given[1]}
        if isinstance(given, tuple)
        else {"name": name, "value": given}
        for name, given in arguments.items()
    ]
