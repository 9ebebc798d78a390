"""Case files under the paired gate, `ab` and `bisect`. The work is a pause, to be beyond noise."""

import subprocess
import sysconfig

import pytest

BENCH = """
    import time, kerf, work
    @kerf.case("pause")
    def pause(state):
        seconds = work.milliseconds() / 1000
        state.measure(lambda: time.sleep(seconds), clock="wall")
"""
QUICK = ["--sample-time", "5ms", "--warm-up", "1ms"]


def work_of(milliseconds):
    return f"def milliseconds(): return {milliseconds}"


def night(project, status):
    compared = project.kerf("run", "cases/bench.py", "--compare", *QUICK, status=status)
    return next(each for each in compared["comparisons"] if each["metric"] == "time")


def install_editable(project):
    """By a finder, as setuptools does it for a package that is not on the path."""
    finder = f"""
        import sys, importlib.machinery as machinery
        class Finder:
            def find_spec(name, path, target=None):
                if name == "work":
                    return machinery.PathFinder.find_spec(name, [{str(project.folder / "src")!r}])
        sys.meta_path.append(Finder)
    """
    project.variables["PYTHONPATH"] = str(
        project.write(".e/site-packages/sitecustomize.py", finder).parent
    )


@pytest.mark.parametrize("place", ["beside", "path", "editable", "data", "data beside"])
def test_a_change_in_a_local_file_is_paired_against_the_old_one(project, place):
    project.write("cases/bench.py", BENCH)
    file, text_of = "src/work.py", work_of
    if place == "beside":
        file = "cases/work.py"
    elif place == "path":
        project.variables["PYTHONPATH"] = str(project.folder / "src")
    elif place == "editable":
        install_editable(project)
    else:
        file, text_of = "cases/pause.txt", str
        path = repr(file) if place == "data" else "__file__.replace('work.py', 'pause.txt')"
        project.write("cases/work.py", work_of(f"int(open({path}).read())"))
    project.write(file, text_of(1))
    if place.startswith("data"):
        project.git("init", "-q")
        project.git("add", file)
    assert night(project, 0)["verdict"] == "new"
    project.write(file, text_of(9))
    slower = night(project, 1)
    assert (slower["verdict"], slower["basis"], slower["cause"]) == ("regression", "pairs", "code")


@pytest.mark.parametrize("place", ["package", "absolute path"])
def test_a_change_that_cannot_be_kept_is_not_passed_as_level_pairs(project, place):
    project.write("cases/bench.py", BENCH)
    project.variables["PYTHONPATH"] = str(project.folder / "site-packages")
    for milliseconds in (1, 9):
        if place == "package":
            project.write("site-packages/work.py", work_of(milliseconds))
            project.write("site-packages/work-1.dist-info/RECORD", f"work.py,{milliseconds}")
        else:
            data = project.write("pause.txt", str(milliseconds))
            project.write("cases/work.py", work_of(f"int(open({str(data)!r}).read())"))
        process = project.start(
            "kerf", "run", "cases/bench.py", "--compare", "--concurrent", *QUICK
        )
        process.communicate()
    (judged, *_) = project.kerf("compare", status=process.returncode)["comparisons"]
    assert judged["basis"] != "pairs"
    assert judged["ratio"] > 2


@pytest.mark.parametrize(
    ("file", "use", "git"),
    [
        ("cases/token.json", "open('cases/token.json').read()", "ignores"),
        ("cases/token.json", "open('cases/token.json').read()", "does not track"),
        ("cases/token.json", "open('cases/token.json').read()", "is absent"),
        ("cases/settings.py", "import settings", "ignores"),
        ("cases/settings.py", "import settings", "cannot answer"),
        ("cases/settings.py", "import settings", "ignores the link"),
        ("cases/api.so.key", "open('cases/api.so.key').read()", "ignores"),
    ],
)
def test_a_private_file_is_in_nothing_that_a_night_leaves(
    project, tmp_path_factory, file, use, git
):
    if git == "cannot answer":
        project.write(".git", "gitdir: nowhere")
    elif git != "is absent":
        project.git("init", "-q")
        project.write(".gitignore", file if git.startswith("ignores") else "")
    if git == "ignores the link":
        (project.folder / "cases").mkdir()
        (project.folder / file).symlink_to(tmp_path_factory.mktemp("secrets") / "settings.py")
    for milliseconds in (1, 40):
        project.write(file, f'"MADE-UP-{milliseconds}"')
        project.write(
            "cases/bench.py",
            BENCH.replace(", work", "").replace("work.milliseconds()", str(milliseconds))
            + f"    {use}\n",
        )
        judged = night(project, int(milliseconds == 40))
    assert judged["verdict"] == "regression"
    project.write("kerf.md", project.call("kerf", "compare", "--format", "markdown", status=1))
    project.call("kerf", "report", "--out", "kerf.html")
    left = [*project.folder.glob("kerf.*"), *project.folder.glob("kerf.db.builds/**/*")]
    assert [each for each in left if each.is_file() and b"MADE-UP" in each.read_bytes()] == []
    assert "seconds = 40 / 1000" in (project.folder / "kerf.md").read_text()


def test_each_side_of_ab_has_its_own_modules(project):
    for side, milliseconds in {"old": 1, "new": 9}.items():
        project.write(f"{side}/bench.py", BENCH)
        project.write(f"{side}/work.py", work_of(milliseconds))
    compared = project.kerf("ab", "old/bench.py", "new/bench.py", *QUICK, status=1)
    assert compared["comparisons"][0]["verdict"] == "regression"


@pytest.mark.parametrize(
    "build",
    [
        "true",
        "cp src/work.py $SITE; cd $SITE; mkdir -p w.dist-info; echo work.py >w.dist-info/RECORD",
        "echo \"import sys; sys.path.append('$PWD/src')\" >$SITE/sitecustomize.py",
    ],
    ids=["editable beforehand", "the build installs", "the build installs editable"],
)
def test_bisect_imports_each_commits_modules(project, build):
    install_editable(project)
    project.variables |= {"SITE": project.variables["PYTHONPATH"], "PYTHONDONTWRITEBYTECODE": "1"}
    project.write("bench.py", BENCH)
    project.git("init", "-q")
    commits = []
    for milliseconds in ("1", "1 + 0", "9", "9 + 0"):
        project.write("src/work.py", work_of(milliseconds))
        project.git("add", "bench.py", "src")
        project.git("commit", "-qm", "work")
        commits.append(project.git("rev-parse", "HEAD"))
    ends = ["--good", commits[0], "--bad", commits[-1], "--build", build]
    found = project.kerf("bisect", "bench.py", *ends, *QUICK, status=1)
    assert [each["commits"] for each in found["culprits"]] == [[commits[2]]]


@pytest.mark.parametrize("cache", ["named", "torchinductor_me", ".triton/cache", "written"])
def test_generated_modules_are_no_part_of_the_build(project, cache):
    project.variables["TRITON_CACHE_DIR"] = str(project.folder / "named")
    project.write("cases/bench.py", BENCH)
    for milliseconds in (1, 9):
        module = project.write(f"{cache}/key{milliseconds}/generated.py", "")
        text = f"""
            import sys
            {f"open({str(module)!r}, 'w').close()" if cache == "written" else ""}
            sys.path.append({str(module.parent)!r})
            import generated
            {work_of(milliseconds)}
        """
        project.write("cases/work.py", text)
        judged = night(project, int(milliseconds == 9))
    assert (judged["basis"], judged["cause"]) == ("pairs", "code")
    kept = [each.read_bytes() for each in project.folder.glob("kerf.db.builds/*") if each.is_file()]
    assert not any(b"generated.py\0" in each for each in kept)


def test_the_sides_share_their_hash_seed_and_each_launch_has_new_addresses(project):
    for side in ("old", "new"):
        project.write(f"{side}/bench.py", BENCH)
        log = f"print(hash('a'), '{side}', id(bytes(200)), file=open('log', 'a'), flush=True)"
        project.write(f"{side}/work.py", f"{log}\n{work_of(1)}")
    project.kerf("ab", "old/bench.py", "new/bench.py", "--launches", 6, "--threshold", "9000%")
    lines = [line.split() for line in (project.folder / "log").read_text().splitlines()]
    assert len({seed for seed, _, _ in lines}) == 1
    assert len({address for _, side, address in lines if side == "old"}) > 3


def test_an_old_extension_with_an_rpath_leaves_child_processes_working(project):
    source = """
        #include <Python.h>
        static PyModuleDef module = {PyModuleDef_HEAD_INIT, "native"};
        PyObject* PyInit_native(void) { return PyModule_Create(&module); }
        PyObject* unresolved_elsewhere = Py_None;
    """
    flags = f"-shared -fPIC -I{sysconfig.get_path('include')} -Wl,--disable-new-dtags,-rpath,/none"
    library = project.write("cases/bench.py", BENCH).with_name("native.so")
    subprocess.check_call(["cc", *flags.split(), project.write("native.c", source), "-o", library])
    for milliseconds in (1, 9):
        start = "import native, subprocess; subprocess.check_call('true')\n"
        project.write("cases/work.py", start + work_of(milliseconds))
        judged = night(project, int(milliseconds == 9))
    assert judged["basis"] == "pairs"


def test_ab_refuses_sides_that_both_import_one_trees_module(project):
    project.variables["PYTHONPATH"] = str(project.folder / "src")
    for root, milliseconds in {"base": 1, ".": 9}.items():
        project.write(f"{root}/cases/bench.py", BENCH)
        project.write(f"{root}/src/work.py", work_of(milliseconds))
    sides = ["base/cases/bench.py", "cases/bench.py", *QUICK]
    project.call("kerf", "ab", *sides, "--concurrent", status=2)
    assert "base/src/work.py, which differs" in project.err
    project.kerf("ab", *sides, "--env-a", f"PYTHONPATH={project.folder}/base/src", status=1)
