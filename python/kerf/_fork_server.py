"""Makes the slow imports once, and forks a worker for each of kerf's requests.

A request holds the numbers that the worker's descriptors are to have, and then the case files, each
ended by a NUL. With it come a status socket and those descriptors. The status socket gets the
worker's process id and later its exit code. When kerf shuts it, or dies, the worker is killed.
"""

import contextlib
import fcntl
import functools
import importlib
import importlib.util
import mmap
import os
import secrets
import signal
import socket
import struct
import sys
import threading
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

from kerf._imports import imported_modules, is_installed

# Importing these starts no driver, after which a forked child would hang.
SAFE_TO_FORK = ("numpy", "torch", "triton", "cupy", "numba", "pyopencl", "reikna")
CONTROL_SOCKET = 3
MOST_REQUEST_BYTES = 1 << 20


@functools.cache
def preload(file: bytes) -> None:
    # The worker meets any error again, and can report it.
    with contextlib.suppress(Exception):
        named = {name.partition(".")[0] for name in imported_modules(Path(os.fsdecode(file)))}
        for name in filter(named.__contains__, SAFE_TO_FORK):
            spec = importlib.util.find_spec(name)
            if spec and spec.origin and is_installed(Path(spec.origin)):
                importlib.import_module(name)


def run(serve: Callable[[], int]) -> int:
    os.dup2(0, 2)  # it was the first worker's, and the input is /dev/null
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    control = socket.socket(fileno=CONTROL_SOCKET)
    while True:
        request, descriptors, _, _ = socket.recv_fds(control, MOST_REQUEST_BYTES, 8)
        if not request:
            return 0
        targets, *files, _ = request.split(b"\0")
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)  # an import may wait for a program
        for file in files:
            preload(file)
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        if fork() == 0:
            control.close()
            status = socket.socket(fileno=descriptors[0])
            keep(status, dict(zip(map(int, targets.split()), descriptors[1:], strict=True)), serve)
        for descriptor in descriptors:
            os.close(descriptor)


def fork() -> int:
    with warnings.catch_warnings(
        action="ignore", category=DeprecationWarning
    ):  # of NumPy's threads
        return os.fork()


def keep(status: socket.socket, descriptors: dict[int, int], serve: Callable[[], int]) -> NoReturn:
    """Stands between kerf and one worker, as that is not kerf's child."""
    try:
        os.setpgid(0, 0)  # so that it outlives the server, and can end the worker's children
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        worker = fork()
        if worker == 0:
            status.close()
            become_worker(descriptors, serve)
        with contextlib.suppress(OSError):
            os.setpgid(worker, worker)
        for descriptor in descriptors.values():
            os.close(descriptor)

        def kill_when_told() -> None:
            with contextlib.suppress(OSError):
                status.send(struct.pack("i", worker))
                status.recv(1)
            os.killpg(worker, signal.SIGKILL)

        threading.Thread(target=kill_when_told).start()
        os.waitid(os.P_PID, worker, os.WEXITED | os.WNOWAIT)
        with contextlib.suppress(OSError):
            os.killpg(worker, signal.SIGKILL)
        code = os.waitstatus_to_exitcode(os.waitpid(worker, 0)[1])
        status.send(struct.pack("i", code))
    finally:
        os._exit(0)


def random_padding() -> list[object]:
    """A fork has the server's addresses, which would favour one side in all of its launches.

    While this lives, new mappings, new blocks of the heap and new objects lie at other places.
    """
    small = [bytes(size) for size in range(0, 512, 16) for _ in range(secrets.randbelow(64))]
    pages = 1 + secrets.randbelow(1 << 12)
    return [mmap.mmap(-1, pages * mmap.PAGESIZE), bytes(secrets.randbelow(1 << 16)), small]


def become_worker(descriptors: dict[int, int], serve: Callable[[], int]) -> NoReturn:
    os.setpgid(0, 0)
    # Copies above every target first, so that placing one cannot close the source of another.
    above = max(descriptors) + 1
    copies = {to: fcntl.fcntl(source, fcntl.F_DUPFD, above) for to, source in descriptors.items()}
    for source in descriptors.values():
        os.close(source)
    for target, copy in copies.items():
        os.dup2(copy, target)
        os.close(copy)
    _padding = random_padding()
    code = serve()
    sys.stdout.flush()
    os._exit(code)
