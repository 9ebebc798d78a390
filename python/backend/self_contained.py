"""scikit-build-core's build back end, with the system's libraries copied into each wheel."""

import json
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from auditwheel.wheeltools import InWheel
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


# Debian's packages whose static libraries are in kerf-shader.
SHADER_PACKAGES = {"glslang-dev", "libspirv-cross-c-shared-dev", "spirv-tools"}


def add_licences(info: Path) -> None:
    """Copies those of the system's packages whose libraries are in the wheel."""
    bill = info / "sboms" / "auditwheel.cdx.json"
    packages = json.loads(bill.read_text())["components"] if bill.exists() else []
    names = {each["name"] for each in packages if not each["purl"].startswith("pkg:pypi/")}
    if (info.parent / "kerf" / "bin" / "kerf-shader").exists():
        names |= SHADER_PACKAGES
    share = Path("/usr/share")
    found = {
        name: [*share.glob(f"doc/{name}/copyright"), *share.glob(f"licenses/{name}/*")]
        for name in names
    }
    if not found or not all(found.values()):
        print("The wheel lacks some libraries' licences; do not pass it on.", file=sys.stderr)
    for name, files in found.items():
        # Debian's files only refer to the common texts.
        text = "".join(file.read_text(errors="replace") for file in files)
        for common in re.findall(r"common-licenses/[\w.+-]*\w", text):
            files.extend(share.glob(common))
        folder = info / "licenses" / name
        folder.mkdir(parents=True)
        for file in files:
            shutil.copyfile(file, folder / file.name)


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
        with InWheel(wheel, Path(wheel_directory) / wheel.name) as root:
            (info,) = Path(root).glob("*.dist-info")
            add_licences(info)
        return wheel.name
