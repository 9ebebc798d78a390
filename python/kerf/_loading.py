"""Loads a case file in a worker, and launches its cases. The library calls all of this."""

import gc
import importlib.util
import itertools
import sys
import traceback
from collections.abc import Callable
from pathlib import Path

from kerf import _cases, _native
from kerf._allocators import release_device_memory
from kerf._build_files import BuildFiles
from kerf._callbacks import describe
from kerf._command import PREFIX
from kerf._errors import Disqualified, Error, Skipped, WrongResult
from kerf._redirect import enter_build
from kerf._state import State

OnTexts = Callable[[_cases.Texts], bool]


class LoadedFamily:
    def __init__(self, family: _cases.Family, files: BuildFiles, source_hash: str) -> None:
        self.name = family.name
        self._family = family
        self._files = files
        self._source_hash = source_hash

    def axis_texts(self) -> list[tuple[str, list[str]]]:
        return [(axis.name, list(axis.by_label)) for axis in self._family.axes]

    def constraints(self) -> list[OnTexts]:
        return [self._family.on_texts(self._family.where)] if self._family.where else []

    def tag_tests(self) -> list[tuple[str, OnTexts | None]]:
        tags = self._family.tags.items()
        return [(tag, self._family.on_texts(test) if test else None) for tag, test in tags]

    def launch(self, launch: _native.Launch, texts: _cases.Texts) -> None:
        gc.collect()
        gc.freeze()  # what earlier cases have imported would slow each later collection
        launch.set_context("source_hash", self._source_hash)
        try:
            params = self._family.values_of(texts)
            self._family.setup(State(launch, params), **params)
        finally:
            release_device_memory()
            self._files.note()
            launch.set_context("python", self._files.versions)


def import_file(file: Path) -> str:
    """Runs it as a module of the package in which it lies, if any. Gives the module's name."""
    packages = list(
        itertools.takewhile(
            lambda folder: folder.name.isidentifier() and (folder / "__init__.py").is_file(),
            file.parents,
        )
    )
    # Under its own name, unless that would hide a module that it may want.
    is_free = file.stem.isidentifier() and (packages or file.stem not in sys.modules)
    name = file.stem if is_free else "__kerf__"
    if packages:
        package = ".".join(folder.name for folder in reversed(packages))
        sys.path.insert(0, str(packages[-1].parent))
        importlib.import_module(package)
        name = package if name == "__init__" else f"{package}.{name}"
    if name not in sys.modules:
        spec = importlib.util.spec_from_file_location(name, file)
        assert spec is not None
        module = sys.modules[name] = importlib.util.module_from_spec(spec)
        exec(compile(file.read_bytes(), file, "exec", dont_inherit=True), vars(module))
    return name


def load(path: str, kept_root: str, kept_folder: str) -> list[LoadedFamily]:
    # A cached module passes for its source after an edit of the same length in the same second.
    sys.dont_write_bytecode = True
    file = Path(path)
    files = BuildFiles(file, enter_build(file, kept_root, kept_folder))
    sys.argv = [path]
    families: list[_cases.Family] = []
    _cases.registering.append(families)
    name = import_file(file)
    _cases.registering.pop()
    # The cases of a file that it imports are that file's, unless it does nothing but gather them.
    families = [family for family in families if family.module == name] or families
    if not families:
        raise Error('it has no case; mark a function with @kerf.case("group/name")')
    files.note()
    gc.freeze()  # so that no collection has to visit the imports
    source_hash = files.digest()
    sources = files.sources()
    _native.keep_source(source_hash, sources)
    # Only a launch tells a comparison's functions, so the cases that may make one are marked.
    if any(".compare(" in text for text in sources.values()):
        for family in families:
            names = getattr(getattr(family.setup, "__code__", None), "co_names", ())
            if "compare" in names or "measure" not in names:
                family.tags["kerf:compares"] = None
    return [LoadedFamily(family, files, source_hash) for family in families]


def explain(error: BaseException) -> tuple[str, str]:
    """The status and the message of an exception that has ended a callback."""
    if isinstance(error, Skipped):
        return "skipped", str(error)
    if isinstance(error, Disqualified):
        if error.__cause__:
            traceback.print_exception(error.__cause__)
        return error.status, str(error)
    if isinstance(error, Error):
        return "wrong" if isinstance(error, WrongResult) else "failed", str(error)
    frames = error.__traceback__
    while frames and Path(frames.tb_frame.f_code.co_filename).parent == PREFIX:
        frames = frames.tb_next
    traceback.print_exception(type(error), error, frames)
    return "failed", describe(error)
