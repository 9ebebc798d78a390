"""The process that loads a case file. kerf starts it; people do not."""

import io
import sys

from kerf import _fork_server, _native
from kerf._loading import load


def serve() -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):  # a crash must not lose buffered output
        sys.stdout.reconfigure(line_buffering=True)
    return _native.serve(load)


if __name__ == "__main__":
    sys.exit(_fork_server.run(serve) if sys.argv[1:] == ["--fork-server"] else serve())
