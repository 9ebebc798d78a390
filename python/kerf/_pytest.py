"""The pytest plugin, with the fixture `kerf_bench`."""

import functools
from collections import Counter
from collections.abc import Callable, Generator
from typing import Any

import pytest

import kerf
from kerf import _native

Stored = list[tuple[str, str, _native.Record]]
RUN = pytest.StashKey[tuple[Stored, list[str]]]()


class Bench:
    """Has kerf's `time`, `ab` and `compare`, and keeps what they measure for one test."""

    def __init__(self, test: str, stored: Stored) -> None:
        self._test, self._stored = test, stored
        self._names: Counter[str] = Counter()
        self.shown: list[str] = []
        self.time = self._keeping(kerf.time, lambda result: {"": result._record})
        self.ab = self._keeping(
            kerf.ab, lambda found: {"/old": found.old._record, "/new": found.new._record}
        )
        self.compare = self._keeping(
            kerf.compare,
            lambda table: {
                f"/{row['problem']}/impl:{row['name']}".replace("//", "/"): row["_record"]
                for row in table._measured
            },
        )

    def _keeping(
        self, measure: Callable[..., Any], records_of: Callable[[Any], dict[str, _native.Record]]
    ) -> Callable[..., Any]:
        @functools.wraps(measure)
        def call(*arguments: Any, **options: Any) -> Any:
            found = measure(*arguments, **options)
            self.shown.append(repr(found))
            for suffix, record in records_of(found).items():
                self._names[suffix] += 1
                again = f"#{self._names[suffix]}" if self._names[suffix] > 1 else ""
                self._stored.append((self._test + suffix + again, self._test, record))
            return found

        return call


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--kerf-db", metavar="FILE", help="store what kerf_bench measures, as one run")


def pytest_configure(config: pytest.Config) -> None:
    config.stash[RUN] = [], []
    if config.getoption("kerf_db") and config.getoption("numprocesses", None):
        raise pytest.UsageError(
            "--kerf-db stores times, which parallel tests would spoil; use -n 0"
        )


@pytest.fixture
def kerf_bench(request: pytest.FixtureRequest) -> Bench:
    """Has `time`, `ab` and `compare`. A failure shows what they have measured."""
    stored, tests = request.config.stash[RUN]
    tests.append(request.node.nodeid)
    return Bench(request.node.nodeid, stored)


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, Any, None]:
    report = (yield).get_result()
    bench = (getattr(item, "funcargs", None) or {}).get("kerf_bench")
    if report.when == "call" and bench and bench.shown:
        report.sections.append(("kerf measured", "\n\n".join(bench.shown)))


def pytest_sessionfinish(session: pytest.Session) -> None:
    database, (stored, tests) = session.config.getoption("kerf_db"), session.config.stash[RUN]
    if database and stored:
        try:
            _native.store(str(session.config.invocation_params.dir / database), stored, tests)
        except kerf.Error as error:
            pytest.exit(f"--kerf-db: {error}", pytest.ExitCode.USAGE_ERROR)
