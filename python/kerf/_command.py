"""The `kerf` command, which is the package's own executable."""

import os
import signal
import sys
from pathlib import Path

# Holds bin/, include/, lib/ and share/, as a prefix of `cmake --install` does.
PREFIX = Path(__file__).parent
PROGRAM = PREFIX / "bin" / "kerf"


def main() -> None:
    if not os.environ.get("KERF_PYTHON"):
        os.environ["KERF_PYTHON"] = sys.executable
    for ignored in (signal.SIGPIPE, signal.SIGXFSZ):  # by Python, which would outlast the exec
        signal.signal(ignored, signal.SIG_DFL)
    os.execv(PROGRAM, [str(PROGRAM), *sys.argv[1:]])
