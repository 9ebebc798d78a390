"""Copies the packages that were installed since a folder was made into it, for `kerf bisect`."""

import importlib.metadata
import shutil
import sys
from pathlib import Path


def copy_new_packages(folder: Path) -> None:
    since = folder.stat().st_mtime_ns
    records = [record for entry in sys.path for record in Path(entry).glob("*.dist-info/RECORD")]
    for record in records:
        if record.stat().st_mtime_ns < since:
            continue
        for name in importlib.metadata.Distribution.at(record.parent).files or []:
            file = record.parents[1] / name
            if ".." not in name.parts and not name.is_absolute() and file.is_file():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(file, folder / name)


if __name__ == "__main__":
    copy_new_packages(Path(sys.argv[1]))
