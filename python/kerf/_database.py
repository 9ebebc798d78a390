"""Reads a database as plain records."""

import json
import os
from typing import Any

from kerf import _native

Records = list[dict[str, Any]]


class Database:
    """A run is named by its id, "latest", "latest~N", a label, a commit or a branch."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = os.path.abspath(path)
        self.runs()  # so that a wrong path fails here

    def runs(self) -> Records:
        """With the keys of `kerf runs --format json`."""
        return list(json.loads(_native.runs(self.path))["runs"])

    def results(self, run: int | str = "latest") -> Records:
        """With the keys of `kerf show --format json`."""
        return list(json.loads(_native.results(self.path, str(run)))["results"])

    def samples(self, run: int | str = "latest") -> Records:
        """One record for each stored sample, with its case, device, side and launch."""
        return _native.samples(self.path, str(run))

    def comparisons(self, run: int | str | None = None, base: int | str | None = None) -> Records:
        """With the keys of `kerf compare --format json`. With no `base`, against the history."""
        names = [None if each is None else str(each) for each in (base, run)]
        return list(json.loads(_native.comparisons(self.path, *names))["comparisons"])

    def __repr__(self) -> str:
        return f"kerf.open({self.path!r})"


def open(path: str | os.PathLike[str] = "kerf.db") -> Database:
    """Nothing is held open: each call reads the file as it then is."""
    return Database(path)
