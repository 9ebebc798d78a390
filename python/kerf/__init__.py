"""Benchmarks GPU kernels and flags regressions. The manual is in share/doc/kerf, beside this."""

import importlib
from typing import TYPE_CHECKING, Any

from kerf._cases import case
from kerf._command import PREFIX
from kerf._database import Database, open
from kerf._errors import Error, WrongResult
from kerf._results import Comparison, Result
from kerf._state import Device, State
from kerf._table import Table
from kerf._timing import ab, time
from kerf._tuning import Best, tune

if TYPE_CHECKING:
    from kerf._autotune import autotune
    from kerf._comparing import compare

__all__ = [
    "PREFIX",
    "Best",
    "Comparison",
    "Database",
    "Device",
    "Error",
    "Result",
    "State",
    "Table",
    "WrongResult",
    "ab",
    "autotune",
    "case",
    "compare",
    "open",
    "time",
    "tune",
]


def __getattr__(name: str) -> Any:
    """These import NumPy, which the command line and pytest's start need not wait for."""
    if module := {"autotune": "_autotune", "compare": "_comparing"}.get(name):
        return getattr(importlib.import_module(f"kerf.{module}"), name)
    raise AttributeError(f"module 'kerf' has no attribute {name!r}")


def load_ipython_extension(shell: Any) -> None:
    """IPython calls this for `%load_ext kerf`."""
    from kerf._magic import register

    register(shell)
