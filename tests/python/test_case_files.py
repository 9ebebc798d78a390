import os
import signal
import time
from pathlib import Path

import pytest

HEAD = """
import ctypes, os, time
import numpy as np, pyopencl as cl, pyopencl.array
import kerf

def bumping(state):
    source = "kernel void bump(global uint* count) { atomic_inc(count); }"
    bump = cl.Program(state.queue.context, source).build().bump
    count = pyopencl.array.zeros(state.queue, 1, np.uint32)
    return count, lambda: bump(state.queue, (64,), None, count.data)
"""


def test_axes_tags_counters_and_rates_reach_the_results(project):
    cases = """
@kerf.case("a", n=[1, 2], dtype=[np.float32], shape=[(2, 3)], mode={"slow": None},
           where=lambda n: n != 2, tags={"fast": None, "big": lambda n, **_: n > 5})
def a(state, n, dtype, shape, mode):
    assert (type(n), dtype, shape, mode) == (int, np.float32, (2, 3), None)
    count, run = bumping(state)
    state.bytes(1000)
    state.counter("items", n, better="higher")
    state.measure(run, reset=lambda: count.fill(0), verify=lambda: count.get() == 64)
"""
    project.write("bench.py", HEAD + cases)
    listed = project.kerf("list", "bench.py", "--param", "n=1,2,7")["cases"]
    assert [(each["case"], each["tags"]) for each in listed] == [
        ("a/n:1/dtype:float32/shape:2x3/mode:slow", ["fast"]),
        ("a/n:7/dtype:float32/shape:2x3/mode:slow", ["fast", "big"]),
    ]
    (result,) = project.run("bench.py", "--param", "n=7").values()
    assert (result["status"], result["clock"], result["verified"]) == ("ok", "device", True)
    assert result["gb_per_s"] == pytest.approx(1000 / result["time_ns"])
    metrics = {each["name"]: each["value"] for each in result["metrics"]}
    assert (metrics["items"], metrics["share:bump"]) == (7, 100)
    assert "pyopencl " in result["context"]["python"]


def test_each_fault_costs_its_own_case(project):
    cases = """
FAULTS = {
    "crash": lambda state: state.measure(lambda: ctypes.string_at(0)),
    "exit": lambda state: exit(0),
    "hang": lambda state: time.sleep(100),
    "raise": lambda state: state.measure(lambda: {}["key"]),
    "wrong": lambda state: state.measure(bumping(state)[1], verify=lambda: False),
    "idle": lambda state: state.measure(int),
    "forget": lambda state: None,
    "skip": lambda state: state.skip("not today"),
    "cuda": lambda state: state.needs("cuda"),
    "host": lambda state: state.measure(int, clock="wall"),
    "fine": lambda state: state.measure(bumping(state)[1]),
}
@kerf.case("f", fault=FAULTS)
def f(state, fault):
    fault(state)
"""
    project.write("bench.py", HEAD + cases)
    results = project.run("bench.py", "--timeout", "6s", status=3)
    results = {name.removeprefix("f/fault:"): each for name, each in results.items()}
    assert {name: each["status"] for name, each in results.items()} == {
        "crash": "crashed",
        "exit": "failed",
        "hang": "timeout",
        "raise": "failed",
        "wrong": "wrong",
        "idle": "failed",
        "forget": "failed",
        "skip": "skipped",
        "cuda": "skipped",
        "host": "ok",
        "fine": "ok",
    }
    assert "SIGSEGV" in results["crash"]["message"]
    assert results["raise"]["message"] == "KeyError: 'key'"
    assert 'bench.py", line 16' in results["raise"]["output"]
    assert results["skip"]["message"] == "not today"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("import absent_module", "No module named 'absent_module'"),
        ("def (", "SyntaxError"),
        ("import kerf", "it has no case"),
        ("import kerf\n@kerf.case\ndef f(state): ...", "a case needs a name"),
        ("import kerf\n@kerf.case('a', n=4)\ndef f(state, n): ...", "`n` needs a list"),
        ("import kerf\n@kerf.case('a', n=[4])\ndef f(state): ...", "must take (state, n)"),
        ("import kerf\n@kerf.case('a', n=[object()])\ndef f(state, n): ...", "distinct names"),
    ],
)
def test_a_file_that_cannot_be_loaded_names_the_cause(project, text, cause):
    project.write("bench.py", text)
    project.call("kerf", "list", "bench.py", status=2)
    assert cause in project.err


def test_a_python_without_the_package_is_named(project):
    project.write("bench.py", HEAD)
    project.call("python", "-m", "venv", "--without-pip", "bare")
    for python in ("bare/bin/python", "absent"):
        project.variables["KERF_PYTHON"] = str(project.folder / python)
        project.call("kerf", "list", "bench.py", status=2)
        assert f"install the package kerf-bench for {project.folder / python}" in project.err


@pytest.mark.parametrize("first_line", ["", "import os; os.environ['SET_BEFORE_IMPORTS'] = '1'"])
def test_each_launch_has_a_fresh_process_and_imports_are_made_once(project, first_line):
    text = f"""
        {first_line}
        import sys; was_loaded = "numpy" in sys.modules
        import numpy, os, kerf
        @kerf.case("a")
        def a(state):
            print(os.getpid(), was_loaded, file=open("log", "a"), flush=True)
            state.measure(int, clock="wall")
    """
    project.write("cases/bench.py", text)
    project.write("cases/helper.py", "raise SystemExit('no case file')")
    project.run("cases")
    ids, loaded = zip(
        *map(str.split, (project.folder / "log").read_text().splitlines()), strict=True
    )
    assert len(set(ids)) == 2
    assert set(loaded) == {str(not first_line)}


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_no_process_outlives_kerf(project, stop):
    text = """
        import os, subprocess, kerf
        @kerf.case("a")
        def a(state):
            child = subprocess.Popen(["sleep", "100"])
            print(os.getppid(), os.getpid(), child.pid, file=open("new", "w"), flush=True)
            os.rename("new", "ids")
            child.wait()
    """
    process = project.start("kerf", "run", project.write("bench.py", text), "--concurrent")

    def eventually(holds):
        return any(holds() or time.sleep(0.05) for _ in range(1200))

    def has_ended(process_id):
        try:
            return ") Z" in Path(f"/proc/{process_id}/stat").read_text()
        except OSError:
            return True

    assert eventually((project.folder / "ids").exists)
    os.kill(process.pid, stop)
    process.communicate()
    assert eventually(lambda: all(map(has_ended, (project.folder / "ids").read_text().split())))


def test_once_runs_under_a_wrapper(project, examples):
    file = examples / "python" / "bench_counter.py"
    words = ["--once", "--filter", "4096", "--concurrent", "--wrap", "env WRAPPED=1"]
    assert " ok " in project.call("kerf", "run", file, *words)


def test_tune_searches_a_files_axes_and_picks_a_slow_starter_but_no_wrong_setting(project):
    cases = """
@kerf.case("a", pause=[16, 8, 1, 0], tune="pause")
def a(state, pause):
    if pause == 1 and not os.path.exists("compiled"):
        time.sleep(8)
        os.mkdir("compiled")
    state.measure(lambda: time.sleep(pause / 1000), verify=lambda: pause > 0, clock="wall")
"""
    project.write("bench.py", HEAD + cases)
    found = project.kerf("tune", "bench.py", "--evaluations", 4)
    assert found["best"][0]["setting"] == {"pause": "1"}


def test_files_in_a_package_import_each_other_and_keep_their_own_cases(project):
    common = """
        import kerf
        def add(name): kerf.case(name)(lambda state: state.measure(int, clock="wall"))
    """
    project.write("top/common.py", common)
    project.write("top/__init__.py", "")
    project.write("top/cases/__init__.py", "from . import first")
    project.write("top/cases/first.py", "from ..common import add\nadd('first')")
    project.write("top/cases/second.py", "from top.cases.first import add\nadd('second')")
    assert list(project.run("top/cases/first.py", "top/cases/second.py")) == ["first", "second"]
