"""The tests run on PoCL alone, against the installed package."""

import json
import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

os.environ["OCL_ICD_VENDORS"] = "/etc/OpenCL/vendors/pocl.icd"
os.environ["CUDA_VISIBLE_DEVICES"] = ""
os.environ["VK_DRIVER_FILES"] = "/nonexistent"
os.environ["MPLBACKEND"] = "agg"
for variable in [name for name in os.environ if name.startswith(("GITHUB_", "CI_", "KERF_"))]:
    del os.environ[variable]

pytest.register_assert_rewrite("comparing")

SOURCE = """
kernel void bump(global uint* count) { atomic_inc(count); }
kernel void spin(global float* x, int turns) {
  float value = x[get_global_id(0)];
  for (int turn = 0; turn < turns; ++turn) value = value * 0.5f + 1;
  x[get_global_id(0)] = value;
}"""


@pytest.fixture(scope="session", autouse=True)
def program_cache(tmp_path_factory):
    """The tests share it with each other, to stay quick, but not with the developer."""
    os.environ["KERF_CACHE_DIR"] = str(tmp_path_factory.mktemp("cache"))


class Kernels:
    """On a queue without profiling, as most programs make it."""

    def __init__(self):
        import pyopencl as cl
        import pyopencl.array

        self.queue = cl.CommandQueue(cl.Context(cl.get_platforms()[0].get_devices()))
        self.count = pyopencl.array.zeros(self.queue, 1, "uint32")
        self.x = pyopencl.array.zeros(self.queue, 64, "float32")
        program = cl.Program(self.queue.context, SOURCE).build()
        self.bump_kernel, self.spin_kernel = program.bump, program.spin
        self.spin_kernel.set_scalar_arg_dtypes([None, "int32"])

    def bump(self, queue=None):
        return self.bump_kernel(queue or self.queue, (4096,), (64,), self.count.data)

    def spin(self, turns):
        return self.spin_kernel(self.queue, (64,), (64,), self.x.data, turns)


@pytest.fixture(scope="session")
def kernels():
    return Kernels()


class Project:
    """A working folder, and the programs of the environment under test."""

    def __init__(self, folder):
        self.folder = folder
        self.variables = {}

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text))
        return path

    def start(self, program, *words):
        return subprocess.Popen(
            [Path(sys.executable).with_name(program), *map(str, words)],
            cwd=self.folder,
            env=os.environ | self.variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def call(self, program, *words, status=0):
        process = self.start(program, *words)
        self.out, self.err = process.communicate(timeout=300)
        assert process.returncode == status, self.out + self.err
        return self.out

    def kerf(self, command, *words, status=0):
        if command in ("run", "ab", "tune", "bisect"):
            words = (*words, "--concurrent")
        return json.loads(self.call("kerf", command, *words, "--format", "json", status=status))

    def run(self, *words, status=0):
        """The results of a quick run, by their cases."""
        quick = ["--launches", 2, "--sample-time", "2ms"]
        results = self.kerf("run", *words, *quick, status=status)["results"]
        return {each["case"]: each for each in results}

    def git(self, *words):
        command = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com", *words]
        return subprocess.check_output(command, cwd=self.folder, text=True).strip()


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


@pytest.fixture(scope="session")
def examples():
    import kerf

    return kerf.PREFIX / "share" / "doc" / "kerf" / "examples"
