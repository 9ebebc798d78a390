"""Comparisons that are stored and gated: `state.compare` in a case file, and pytest's fixture."""

import kerf

CASE_FILE = """
    import os, time
    import numpy as np, pyopencl.array as cla
    import kerf

    @kerf.case("double", n=[64, 128])
    def double(state, n):
        state.compare(
            {"times": lambda x: x * 2, "plus": lambda x: x + x, "wrong": lambda x: x * 3, MORE},
            inputs=lambda n: cla.to_device(state.queue, np.random.randn(n).astype("f")),
            bytes=lambda n: 8 * n,
        )

    @kerf.case("other", n=range(9))
    def other(state, n):
        state.needs("cuda")
        state.measure(print)
"""


def test_work_that_is_moved_to_the_host_gives_no_speed_up_in_a_case_file(project):
    project.write(
        "c.py",
        """
        import time
        import numpy as np, pyopencl.array as cla
        import kerf

        @kerf.case("double")
        def double(state):
            state.compare(
                {"busy": lambda x: [x * 2 for _ in range(20)][0],
                 "idle": lambda x: time.sleep(0.1) or x * 2},
                inputs=lambda: cla.to_device(state.queue, np.random.randn(1 << 18).astype("f")),
                probe=False,
            )
        """,
    )
    text = project.call("kerf", "run", "c.py", "--launches", 5)
    assert any("idle" in line and "wall time" in line for line in text.splitlines()), text


def test_a_case_file_gives_each_function_a_case_and_a_crash_costs_one(project):
    project.write("c.py", CASE_FILE.replace("MORE", '"crash": lambda x: os.abort()'))
    results = project.run("c.py", "--filter", "n:64", status=3)
    statuses = {"times": "ok", "plus": "ok", "wrong": "wrong", "crash": "crashed"}
    assert {k: v["status"] for k, v in results.items()} == {
        f"double/n:64/impl:{name}": status for name, status in statuses.items()
    }
    assert results["double/n:64/impl:plus"]["verified"]
    assert list(project.run("c.py", "--param", "impl=plus", "--filter", "128")) == [
        "double/n:128/impl:plus"
    ]
    text = project.call("kerf", "run", "c.py", "--launches", 2, "--concurrent", status=3)
    assert "speed-up" in text and "geometric mean  plus" in text
    assert text.count("skipped") == 1 and "9 cases" in text


def test_a_function_may_skip_its_own_case(project):
    project.write("c.py", CASE_FILE.replace("MORE", '"cuda": lambda x: state.needs("cuda")'))
    results = project.run("c.py", "--filter", "64/impl:(cuda|plus)")
    assert [each["status"] for each in results.values()] == ["ok", "skipped"]


def test_a_function_is_paired_with_its_old_build_and_may_not_vanish(project):
    def night(more, status):
        project.write("c.py", CASE_FILE.replace("MORE", more))
        words = ["run", "c.py", "--compare", "--filter", "64/impl:last", "--launches", 7]
        return project.kerf(*words, status=status)["comparisons"][0]

    night('"last": lambda x: x * 2', 0)
    slower = night('"last": lambda x: [x * 2 for _ in range(100)][0]', 1)
    assert (slower["verdict"], slower["basis"]) == ("regression", "pairs")
    project.write("c.py", CASE_FILE.replace("MORE", ""))
    words = ["run", "c.py", "--compare", "--filter", "64/impl:(last|plus)"]
    assert "missing" in [each["verdict"] for each in project.kerf(*words, status=3)["comparisons"]]


def test_the_fixture_shows_what_it_measured_and_stores_it(project):
    project.write(
        "test_it.py",
        """
        import time
        import numpy as np

        def test_slower(kerf_bench):
            found = kerf_bench.ab(lambda: None, lambda: time.sleep(0.002), budget=0)
            assert found.verdict != "regression"

        def test_table(kerf_bench):
            kerf_bench.time(lambda: None)
            kerf_bench.compare({"a": np.abs}, inputs=lambda n: np.random.randn(n), axes={"n": [9]})
        """,
    )
    out = project.call("pytest", "--kerf-db", "kerf.db", status=1)
    assert "kerf measured" in out and "times as long" in out
    assert [each["case"] for each in project.kerf("show")["results"]] == [
        "test_it.py::test_slower/old",
        "test_it.py::test_slower/new",
        "test_it.py::test_table",
        "test_it.py::test_table/n:9/impl:a",
    ]
    project.call("pytest", "--kerf-db", "kerf.db", "-k", "table")
    rows = kerf.open(project.folder / "kerf.db").comparisons()
    assert len({each["case"] for each in rows}) == 2 and all(each["base"] for each in rows)


def test_a_function_that_raises_is_stored_with_its_device(project):
    project.write(
        "test_it.py",
        """
        import numpy as np, pyopencl as cl, pyopencl.array as cla, pytest

        queue = cl.CommandQueue(cl.create_some_context(False))

        @pytest.mark.parametrize("first", [lambda x: x * 2, lambda x: 1 / 0])
        def test_table(kerf_bench, first):
            kerf_bench.compare(
                {"a": first, "b": lambda x: 1 / 0},
                inputs=lambda: cla.to_device(queue, np.random.randn(9)),
                budget=0,
            )
        """,
    )
    project.call("pytest", "--kerf-db", "kerf.db")
    rows = kerf.open(project.folder / "kerf.db").results()
    assert [each["status"] for each in rows] == ["ok"] + 3 * ["failed"]
    assert all(each["device"] == rows[0]["device"] for each in rows)
