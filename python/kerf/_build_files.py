"""Finds the files that a case file's measured code comes from, so that the gate can keep them."""

import functools
import hashlib
import inspect
import os
import platform
import re
import sys
from pathlib import Path
from typing import Any

from kerf import _native
from kerf._imports import imported_modules, is_installed

# Where libraries such as Triton and torch.compile put the code that they generate.
CACHE_FOLDER = re.compile(r"\.(cache|triton|cupy)|torchinductor_.*")
CACHE_VARIABLE = re.compile(r".*CACHE_?(DIR|HOME|PATH)?")


class BuildFiles:
    """These are the local modules, the files that they read, and the packages that they import."""

    def __init__(self, case_file: Path, folders: set[Path]) -> None:
        """Files that are not modules count only in and below `folders`."""
        self._folders = folders - {Path("/")}
        self._roots = folders | {Path(entry).absolute() for entry in sys.path}
        self._case_file = case_file
        self._modules = {case_file}
        self._seen_modules: set[str] = set()
        self._imported: set[str] = set()
        self._read: set[str] = set()
        self._written: set[str] = set()
        self._parsed: set[Path] = set()
        self._data: set[Path] = set()
        self.versions = ""
        sys.addaudithook(self._audit)

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and not isinstance(arguments[0], int):
            writes = arguments[2] & (os.O_WRONLY | os.O_RDWR)
            (self._written if writes else self._read).add(
                os.path.abspath(os.fsdecode(arguments[0]))
            )
        elif event == "os.rename":
            self._written.add(os.path.abspath(os.fsdecode(arguments[1])))

    def note(self) -> None:
        """Tells the library of all that have been used so far."""
        self._find_modules()
        used = self._read.union(filter(None, _native.loaded_libraries()))
        # Libraries read thousands of files, and comparing text is far quicker than comparing paths.
        below = tuple(os.path.join(folder, "") for folder in self._folders)
        near = (Path(name) for name in used if name.startswith(below) and not name.endswith(".pyc"))
        self._data = {file for file in near if self._is_data(file) and file.is_file()}
        # A package is not kept. Its record has the hash of each of its files, so a change shows.
        records = sorted({record for name in self._imported for record in records_of(name)})
        packages = [record.parent.stem.replace("-", " ") for record in records]
        self.versions = ", ".join([platform.python_version(), *packages])
        for file in self._modules.union(self._data, records):
            _native.note_build_file(str(file))

    def digest(self) -> str:
        hashes = []
        for file in self._modules | self._data:
            with file.open("rb") as stream:
                hashes.append(hashlib.file_digest(stream, "sha256").digest())
        return hashlib.sha256(b"".join(sorted(hashes))).hexdigest()[:16]

    def sources(self) -> dict[str, str]:
        """The local modules that are not private, by names that stay the same in a copy."""
        others = [str(file) for file in self._modules if file != self._case_file]
        private = set(map(Path, _native.private_files(others)))
        modules = [file for file in self._modules - private if file.suffix == ".py"]
        root = os.path.commonpath([file.parent for file in modules])
        return {os.path.relpath(f, root): f.read_text("utf-8", "replace") for f in modules}

    def _find_modules(self) -> None:
        for name in sys.modules.keys() - self._seen_modules:
            self._seen_modules.add(name)
            file = file_of(name)
            if file and not is_installed(file) and file.is_file() and not self._is_generated(file):
                self._modules.add(file)
                self._folders |= {file.parent} - {Path("/")}
        for file in self._modules - self._parsed:
            self._parsed.add(file)
            if file.suffix == ".py":
                self._imported |= {name.partition(".")[0] for name in imported_modules(file)}

    def _is_generated(self, file: Path) -> bool:
        """A project may itself lie in a cache, so the nearest folder that is known decides."""
        if str(file) in self._written:
            return True
        named = filter(CACHE_VARIABLE.fullmatch, os.environ)
        caches = {Path(os.environ[name]).absolute() for name in named}
        for folder in file.parents:
            if folder in self._roots:
                return False
            if folder in caches or CACHE_FOLDER.fullmatch(folder.name):
                return True
        return False

    def _is_data(self, file: Path) -> bool:
        return (
            not is_installed(file)
            and any(
                file.is_relative_to(folder)
                and not any(
                    p.startswith((".", "__pycache__")) for p in file.relative_to(folder).parts[:-1]
                )
                for folder in self._folders
            )
            and not self._is_generated(file)
        )


def file_of(module: str) -> Path | None:
    # Not by getattr, which some lazy modules answer with an import.
    file = inspect.getattr_static(sys.modules.get(module), "__file__", None)
    return Path(file).absolute() if isinstance(file, str) else None


@functools.cache
def records_of(package: str) -> list[Path]:
    """The lists of files of the installed distributions that hold this package."""
    if package == "kerf" or package in sys.stdlib_module_names:
        return []
    lines = [f"\n{package}{end}".encode() for end in "/."]
    records = [record for folder in sys.path for record in Path(folder).glob("*.dist-info/RECORD")]
    return [each for each in records if any(line in b"\n" + each.read_bytes() for line in lines)]
