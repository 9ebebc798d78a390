"""scikit-build-core's build back end, with the system's libraries copied into each wheel."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from scikit_build_core import build
from scikit_build_core.build import (
    build_sdist,
    get_requires_for_build_sdist,
    get_requires_for_build_wheel,
    prepare_metadata_for_build_wheel,
)

__all__ = [
    "build_sdist",
    "build_wheel",
    "get_requires_for_build_sdist",
    "get_requires_for_build_wheel",
    "prepare_metadata_for_build_wheel",
]


def build_wheel(
    wheel_directory: str,
    config_settings: dict[str, list[str] | str] | None = None,
    metadata_directory: str | None = None,
) -> str:
    with tempfile.TemporaryDirectory() as bare, tempfile.TemporaryDirectory() as repaired:
        name = build.build_wheel(bare, config_settings, metadata_directory)
        repair = [sys.executable, "-m", "auditwheel", "repair", "--wheel-dir", repaired]
        subprocess.run([*repair, Path(bare) / name], check=True)
        (wheel,) = Path(repaired).iterdir()
        shutil.move(wheel, Path(wheel_directory) / wheel.name)
        return wheel.name
