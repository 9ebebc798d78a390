import json
import os

import numpy as np
import pytest

import kerf
from kerf import oclk
from kerf.oclk.benchmark import run_suite
from kerf.oclk.benchmark_config import Kernel, Suite
from kerf.oclk.tuner import Tuner, TuningSkip

SOURCE = """
kernel void add(global const float* a, global float* out, int whole, float part) {
  out[get_global_id(0)] += a[get_global_id(0)] * part + whole + OFFSET;
}
typedef struct { char small; double large; } Pair;
typedef long Count;
kernel void unpack(Pair pair, Count count, global double* out) {
  out[0] = pair.small, out[1] = pair.large, out[2] = count;
}
kernel void clear(global float* data) { data[get_global_id(0)] = 0; }
"""


@pytest.fixture
def runner(project):
    file = project.write("add.cl", SOURCE)
    with oclk.RunnerCtx(file, ["add", "unpack"], ["-DOFFSET=100"]) as made:
        yield made


def add(runner, a, out, **more):
    arguments = {
        "kernel_name": "add",
        "input": oclk.input_maker(a=a, out=out, whole=1, part=0.5),
        "output": ["out"],
        "local_work_size": [64],
        "global_work_size": [a.size],
    }
    return runner.run(**arguments | more)


def test_outputs_overwrite_the_callers_arrays_whatever_their_layout_and_size(runner):
    a = np.arange(70, dtype=np.float32).reshape(7, 10)
    a.flags.writeable = False
    out = np.zeros((10, 7), np.float32).T
    returned = add(runner, a, out)
    assert returned.results[0] is out
    np.testing.assert_array_equal(out, a / 2 + 101)
    assert os.environ["OCL_ICD_VENDORS"].endswith("pocl.icd")


def test_a_timer_repeats_the_kernel_and_adds_up_its_calls(runner):
    a, out = np.zeros((2, 8), np.float32)
    oclk.clear_timer()
    first = add(runner, a, out, timer=oclk.TimerArgs(True, 2, 3, "t")).timer_result
    assert out[0] == 5 * 101
    assert (first.name, first.cnt, first.stdev) == ("t", 1, 0) and first.total == first.avg > 0
    timer = {"enable": True, "warmup": 0, "repeat": 1, "name": "t"}
    second = add(runner, a, out, timer=timer, local_work_size=[-1]).timer_result
    assert second.cnt == 2 and second.total == pytest.approx(2 * second.avg)


def test_a_struct_is_padded_and_an_untyped_int_is_a_long(runner):
    pair = [{"type": "char", "value": -3}, {"type": "double", "value": 0.1}]
    out = np.zeros(3)
    arguments = oclk.input_maker(pair=pair, count=2**40, out=out)
    sizes = {"local_work_size": [1], "global_work_size": [1]}
    oclk.run(kernel_name="unpack", input=arguments, output=["out"], **sizes)
    assert list(out) == [-3, 0.1, 2**40]


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ({"kernel_name": "absent"}, "no kernel named 'absent'"),
        ({"output": ["result"]}, "the output result is not"),
        ({"input": [], "output": []}, "takes 4 arguments"),
        ({"global_work_size": [0]}, "global_work_size"),
        ({"input": oclk.input_maker(n=(2**31, "int")), "output": []}, "does not fit"),
        ({"input": oclk.input_maker(n=(1, "integer")), "output": []}, "has the type integer"),
    ],
)
def test_a_wrong_call_names_the_cause(runner, more, message):
    with pytest.raises((kerf.Error, ValueError), match=message):
        add(runner, *np.zeros((2, 8), np.float32), **more)


def test_a_compile_error_has_the_compilers_words(project):
    with pytest.raises(kerf.Error, match="OFFSET"):
        oclk.load_kernel(project.write("add.cl", SOURCE), "add")


def test_the_tuner_tries_every_combination_once_and_sorts_them():
    class Sum(Tuner):
        def setup(self):
            self.bias = 100

        @Tuner.worksize_arg("size", 2, list(Tuner.exp2_range(1, 4)), [1])
        @Tuner.tune()
        @Tuner.range_arg("step", 0, 20, 10)
        @Tuner.values_arg("way", "fine", "skipped")
        def cost(self, size, step, way):
            if way == "skipped":
                raise TuningSkip()
            return self.bias - size[0] + step

    tuner = Sum()
    tuner.cost()
    assert [value for _, value in tuner.top_result(9)] == [96, 98, 99, 106, 108, 109]
    assert tuner.top_result(1) == [({"size": [4, 1], "step": 0, "way": "fine"}, 96)]


def test_new_files_run_through_the_command(project):
    project.write("clear.cl", "#define OFFSET 0" + SOURCE)
    for kind in ("benchmark", "tune"):
        project.call("python", "-m", "kerf.oclk", "new", kind, "clear")
    project.call("python", "-m", "kerf.oclk", "new", "tune", "clear", status=2)
    (timed,) = json.loads(project.call("python", "-m", "kerf.oclk", "benchmark", "-s", "json"))
    assert timed["name"] == "clear.clear" and timed["time(ms)"] > 0
    project.call("python", "-m", "kerf.oclk", "tune", "-k", 2)
    (tuned,) = json.loads((project.folder / "output.json").read_text())
    assert (tuned["name"], len(tuned["topk_results"])) == (["tune_clear", "KernelTuner"], 2)


def test_a_suite_can_be_built_in_python(project):
    file = project.write("clear.cl", "#define OFFSET 0" + SOURCE)
    data = {"name": "data", "type": "array", "shape": [64]}
    kernel = Kernel(name="clear", local_work_size=[8], global_work_size=[64], args=[data])
    (timed,) = run_suite(Suite(suite_name="s", kernel_file=str(file), kernels=[kernel]))
    assert str(timed).startswith("[Timer clear] [CNT: 1] [AVG: ")
