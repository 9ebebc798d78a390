"""What a source imports, and whether that is installed or belongs to the user's project."""

import ast
import functools
import sys
import sysconfig
from pathlib import Path

from kerf._command import PREFIX

LIBRARIES = (PREFIX, Path(sysconfig.get_path("stdlib")), Path(sys.prefix, "lib"))


@functools.cache
def is_installed(file: Path) -> bool:
    return not {"site-packages", "dist-packages"}.isdisjoint(file.parts) or any(
        map(file.is_relative_to, LIBRARIES)
    )


def imported_modules(file: Path) -> set[str]:
    """Their full names, wherever in the file the statements stand."""
    names = set()
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and node.module and node.level == 0:
            names.add(node.module)
    return names
