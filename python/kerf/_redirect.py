"""Makes the worker of an old build import that build's modules, and not today's."""

import os
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType

from kerf._imports import is_installed


class Redirect:
    """Leads from the files below any of `originals` to their copies below `copy`."""

    def __init__(self, originals: list[Path], copy: Path) -> None:
        self.originals = originals
        self.copy = copy

    def copy_of(self, place: Path) -> Path | None:
        if place.is_relative_to(self.copy) or is_installed(place):
            return None
        original = next(filter(place.is_relative_to, self.originals), None)
        return original and self.copy / place.relative_to(original)

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        """For a module that another finder knows, as that of an editable install does."""
        others = (each.find_spec(name, path, target) for each in sys.meta_path if each is not self)
        spec = next(filter(None, others), None)
        if spec is None or spec.origin is None or not spec.has_location:
            return spec
        folder = Path(spec.origin).parents[0 if spec.submodule_search_locations is None else 1]
        copy = self.copy_of(folder)
        return (copy and PathFinder.find_spec(name, [str(copy)])) or spec


def project_of(file: Path) -> Path:
    """Its repository, or else the folder above its own."""
    repositories = (folder for folder in file.parents if (folder / ".git").exists())
    return next(repositories, file.parent.parent)


def enter_build(file: Path, kept_root: str, kept_folder: str) -> set[Path]:
    """Sets the module path and the working folder. Gives the folders of the build's own files."""
    folders = {file.parent, Path.cwd(), project_of(file)}
    redirect = None
    if kept_root:
        redirect = Redirect([Path("/")], Path(kept_root))
        folder = Path(kept_root + kept_folder)
        folder.mkdir(parents=True, exist_ok=True)
        # Today's too: a file that is read from there must be noted, so that its change shows.
        original = "/" / file.relative_to(kept_root)
        project = project_of(original)
        folders |= {Path(kept_folder), original.parent, project, Path(f"{kept_root}{project}")}
        folders |= {folder} if kept_folder != "/" else set()
    elif checkout := os.environ.get("KERF_CHECKOUT"):
        # A build that makes an editable install leads every side to the copy that was built last.
        redirect = Redirect([*Path.cwd().parent.iterdir(), Path(checkout)], Path.cwd())
    if redirect:
        places = [Path(entry).absolute() for entry in sys.path]
        sys.path[:] = [str(each) for p in places for each in (redirect.copy_of(p), p) if each]
        sys.meta_path.insert(0, redirect)
    if kept_root:
        os.chdir(folder)
    sys.path.insert(0, str(file.parent))
    return folders
