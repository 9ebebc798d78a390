"""What was written against the package of a released version still works."""

import json
import runpy
import shutil
from pathlib import Path

import pytest

import kerf

COMPAT = Path(__file__).parents[1] / "compat"
each_version = pytest.mark.parametrize("version", ["v2", "v3"])


def frozen(project, version):
    shutil.copytree(COMPAT / version, project.folder, dirs_exist_ok=True)
    return project


def takes_every_call(then, now):
    def by_position(parameters):
        return [each for each in parameters if each[1].startswith("POSITIONAL")]

    added = [each for each in now if each not in then]
    return (
        all(each in now for each in then)
        and by_position(now)[: len(by_position(then))] == by_position(then)
        and all(default is not None or kind.startswith("VAR_") for _, kind, default in added)
    )


def test_a_lost_moved_or_newly_required_parameter_is_a_break():
    a, b = ["a", "POSITIONAL_OR_KEYWORD", None], ["b", "POSITIONAL_OR_KEYWORD", "1"]
    assert takes_every_call([a], [a, b])
    assert not takes_every_call([a, b], [a])
    assert not takes_every_call([a], [b, a])
    assert not takes_every_call([b], [b, a])


@each_version
def test_every_name_is_still_there_with_its_parameters(version):
    now = runpy.run_path(str(COMPAT / "python_interface.py"))["interface"]()
    then = json.loads((COMPAT / version / "record.json").read_text())["python"]
    assert "kerf.Result.time_ns" in then
    assert set(then) <= set(now)
    assert [name for name in then if not takes_every_call(then[name] or [], now[name] or [])] == []


@each_version
def test_the_script_runs(project, version):
    frozen(project, version).call("python", "script.py")


def test_the_fixture_stores_under_the_same_names(project):
    frozen(project, "v3").call("python", "-m", "pytest", "with_pytest.py", "--kerf-db", "own.db")
    stored = kerf.open(project.folder / "own.db").results()
    ends = [each["case"].partition("test_all")[2] for each in stored]
    assert ends == ["", "/old", "/new", "/impl:sum"]


def test_a_comparison_gives_the_same_cases(project):
    results = frozen(project, "v3").run("cases.py", status=3)
    statuses = {name: each["status"] for name, each in results.items()}
    assert statuses == {"twice/n:256/impl:sum": "ok", "twice/n:256/impl:off": "wrong"}


def test_the_case_file_gives_the_same_cases(project):
    filled, never = frozen(project, "v2").run("cases.py").values()
    assert filled["case"] == "fill/n:16/kind:real/group:2x3"
    assert (filled["verified"], filled["clock"]) == (True, "span")
    assert filled["gb_per_s"] == pytest.approx(64 / filled["time_ns"])
    assert (never["status"], never["message"]) == ("skipped", "opencl")
