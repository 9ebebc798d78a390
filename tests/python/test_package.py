import importlib.metadata
import re
import subprocess

import pytest

import kerf


def test_importing_loads_no_driver_and_no_other_package(project):
    script = "import kerf, sys; print(open('/proc/self/maps').read(), sorted(sys.modules))"
    printed = project.call("python", "-c", script)
    assert "_native" in printed
    assert not re.search("libpocl|libcuda|'numpy'|'IPython'", printed)
    assert importlib.metadata.requires("kerf-bench") == ["numpy"]


def test_the_wheel_needs_only_the_c_and_cpp_runtimes():
    programs = [*kerf.PREFIX.glob("bin/*"), *kerf.PREFIX.rglob("*.so")]
    found = re.findall(r"(\S+) => (\S+)", subprocess.check_output(["ldd", *programs], text=True))
    outside = {name.split(".so")[0] for name, path in found if "site-packages" not in path}
    assert len(programs) > 5
    assert outside <= {
        "libc",
        "libm",
        "libdl",
        "librt",
        "libpthread",
        "libstdc++",
        "libgcc_s",
        "libz",
    }


def test_each_library_in_the_wheel_comes_with_its_licence():
    files = [str(file) for file in importlib.metadata.files("kerf-bench")]
    notices = [file for file in files if re.search("/licenses/.*/copyright", file)]
    static = 3  # glslang, SPIRV-Tools and SPIRV-Cross, in kerf-shader
    assert len(notices) == static + sum(file.startswith("kerf_bench.libs/") for file in files)
    assert any(file.endswith("/Apache-2.0") for file in files)


def test_the_package_times_a_shader(project, examples):
    project.variables["VK_DRIVER_FILES"] = "/usr/share/vulkan/icd.d"
    suite = examples / "shaders" / "saxpy.yaml"
    results = project.run(suite, "--param", "n=4096", "--device", "lavapipe")
    assert [each["verified"] for each in results.values()] == [True, True]


def test_a_plugin_builds_against_the_packages_headers(project, examples):
    flags = ["-std=c++20", "-shared", "-fPIC", f"-I{kerf.PREFIX}/include"]
    subprocess.run(
        ["c++", *flags, examples / "counter.cpp", "-o", project.folder / "c.so"], check=True
    )
    (result,) = project.run("c.so", "--filter", "4096").values()
    assert result["verified"]


def test_the_stubs_come_along_and_name_all_of_the_module():
    stubs = (kerf.PREFIX / "_native.pyi").read_text()
    declared = set(re.findall(r"^(?:def|class) (\w+)", stubs, re.MULTILINE))
    assert declared == {name for name in dir(kerf._native) if not name.startswith("_")}
    assert (kerf.PREFIX / "py.typed").exists()


@pytest.mark.parametrize(
    ("program", "file", "expected"),
    [
        ("python", "compare_sums.py", "sampled     wrong"),
        ("python", "fft_times.py", "10: fft_pass 100%"),
        ("python", "host_cost.py", "times as long"),
        ("python", "pyoclk_script.py", "to y: True"),
        ("python", "reikna_fft.py", "by the device clock"),
        ("ipython", "numba_counter.ipy", "by the wall clock"),
    ],
)
def test_the_examples_run(project, examples, program, file, expected):
    project.variables |= {"NUMBA_ENABLE_CUDASIM": "1", "IPYTHONDIR": str(project.folder)}
    assert expected in project.call(program, examples / "python" / file)
