"""What the benchmarks share: running kerf, and counting outcomes."""

import argparse
import json
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]


@dataclass
class Outcome:
    status: int
    document: dict[str, Any]

    def regressed(self, metric: str = "time") -> set[str]:
        return {
            each["case"]
            for each in self.document["comparisons"]
            if each["verdict"] == "regression" and each["metric"] == metric
        }


@dataclass
class Kerf:
    build: Path

    @property
    def program(self) -> Path:
        return self.build / "bin" / "kerf"

    def plugin(self, name: str) -> Path:
        return self.build / "tests" / "plugins" / f"{name}.so"

    def __call__(self, *words: object, env: dict[str, str] | None = None) -> Outcome:
        """Runs a subcommand. Anything but a verdict is an error."""
        settings = [f"{name}={value}" for name, value in (env or {}).items()]
        command = ["env", *settings, str(self.program), *map(str, words), "--format", "json"]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode not in (0, 1):
            raise RuntimeError(f"{command} exited with {done.returncode}:\n{done.stderr}")
        return Outcome(done.returncode, json.loads(done.stdout))


@dataclass
class Rate:
    hits: int = 0
    tries: int = 0

    def add(self, hit: bool) -> None:
        self.hits += hit
        self.tries += 1

    def __str__(self) -> str:
        return f"{self.hits} of {self.tries} ({100 * self.hits / max(self.tries, 1):.1f}%)"


def parser_for(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="kerf's build folder")
    parser.add_argument("--seed", type=int, default=1)
    return parser


def report(check: str, figure: object) -> None:
    print(f"{check:<60}  {figure}", flush=True)
