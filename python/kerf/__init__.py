"""Benchmarks GPU kernels and flags regressions. The manual is in share/doc/kerf, beside this."""

from typing import Any

from kerf._cases import case
from kerf._command import PREFIX
from kerf._database import Database, open
from kerf._errors import Error, WrongResult
from kerf._results import Comparison, Result
from kerf._state import Device, State
from kerf._timing import ab, time
from kerf._tuning import Best, tune

__all__ = [
    "PREFIX",
    "Best",
    "Comparison",
    "Database",
    "Device",
    "Error",
    "Result",
    "State",
    "WrongResult",
    "ab",
    "case",
    "open",
    "time",
    "tune",
]


def load_ipython_extension(shell: Any) -> None:
    """IPython calls this for `%load_ext kerf`."""
    from kerf._magic import register

    register(shell)
