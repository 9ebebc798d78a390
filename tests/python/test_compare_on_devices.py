"""kerf.compare on a device: its table, its arrays, and work that is done elsewhere."""

import pickle
import time

import numpy as np
import pandas
import pyopencl as cl
import pyopencl.array as cla
import pytest
from comparing import compare, normal, row_of

import kerf


@pytest.fixture(scope="module")
def on_device(kernels):
    def spun(turns):
        def function(x):
            kernels.spin_kernel(kernels.queue, x.shape, None, x.data, 0)
            scratch = x.copy()
            kernels.spin_kernel(kernels.queue, x.shape, None, scratch.data, turns)
            return x * 2

        return function

    return spun, lambda n: cla.to_device(kernels.queue, normal(n))


def test_the_table_has_each_point_and_goes_into_pandas_and_a_plot(on_device):
    spun, inputs = on_device
    table = kerf.compare(
        {"slow": spun(20_000), "fast": spun(1)},
        inputs=inputs,
        axes={"n": [256, 512]},
        bytes=lambda n: 8 * n,
        flops=1e6,
    )
    frame = pandas.DataFrame(table)
    assert list(frame["name"]) == ["slow", "fast"] * 2 and list(frame["n"]) == [256, 256, 512, 512]
    assert set(frame["clock"]) == {"device"} and set(frame["error"]) == {0}
    fast = table.rows[1]
    assert fast["speedup_low"] <= fast["speedup"] <= fast["speedup_high"] and fast["speedup"] > 2
    assert fast["gb_per_s"] == pytest.approx(2048 / fast["time_ns"])
    assert table.means["fast"] == pytest.approx((fast["speedup"] * frame["speedup"][3]) ** 0.5)
    assert all(word in str(pickle.loads(pickle.dumps(table))) for word in ("TFLOP/s", "geometric"))
    assert [len(line.get_ydata()) for line in table.plot().axes[0].lines] == [2, 2]


@pytest.mark.parametrize("name", ["float3", "float4"])
def test_vectors_of_reals_may_differ_by_rounding(kernels, name):
    queue, vector = kernels.queue, getattr(cl.cltypes, name)

    def function(formula):
        source = f"""kernel void f(global {name}* x, global {name}* out) {{
          out[get_global_id(0)] = x[get_global_id(0)] {formula}; }}"""
        kernel = cl.Program(queue.context, source).build().f
        return lambda x, out: kernel(queue, x.shape, None, x.data, out.data)

    def inputs():
        return cla.to_device(queue, normal(256).view(vector)), cla.empty(queue, 64, vector)

    functions = {each: function(each) for each in ("/ 3.0f", "* 0.333333f", "* 0.33f")}
    table = compare(functions, inputs=inputs, outputs=[1])
    assert [row["status"] for row in table] == ["ok", "ok", "wrong"], table


def test_a_view_with_gaps_is_checked_like_any_array(kernels):
    functions = {
        "base": lambda x: (x * 2)[1::2],
        "same": lambda x: (x + x)[1::2],
        "others": lambda x: (x * 2)[::2],
    }
    table = compare(functions, inputs=lambda: cla.to_device(kernels.queue, normal(256)))
    assert [row["status"] for row in table] == ["ok", "ok", "wrong"]


def test_work_on_the_host_is_not_ok(kernels):
    def honest(x, out):
        out[:] = x * 2

    def inputs():
        return cla.to_device(kernels.queue, normal(64)), cla.empty(kernels.queue, 64, np.float32)

    row = row_of(lambda x, out: out.set(x.get() * 2), honest, inputs=inputs, outputs=[1])
    assert row["status"] == "failed" and "to the host and back" in row["message"]


@pytest.mark.parametrize("profiling", [0, cl.command_queue_properties.PROFILING_ENABLE])
def test_work_on_another_queue_is_ok_only_if_it_is_waited_for(kernels, profiling):
    queue = kernels.queue
    other = cl.CommandQueue(queue.context, properties=profiling)

    def copy_on(where, x, out):
        event = cl.enqueue_copy(where, out.data, x.data)
        where.flush()
        return event

    def left(x, out):
        copy_on(other, x, out)
        time.sleep(0.002)  # long enough for so small a copy

    def left_after_a_wait(x, out):
        copy_on(other, x, out).wait()
        cl.enqueue_fill_buffer(other, out.data, np.float32(0), 0, out.nbytes).wait()
        left(x, out)

    functions = {
        "own queue": lambda x, out: copy_on(queue, x, out),
        "waits": lambda x, out: copy_on(other, x, out).wait(),
        "barrier": lambda x, out: cl.enqueue_barrier(queue, wait_for=[copy_on(other, x, out)]),
        "event of the array": lambda x, out: out.add_event(copy_on(other, x, out)),
        "left": left,
        "left after a wait": left_after_a_wait,
    }

    def inputs():
        return cla.to_device(queue, normal(64)), cla.empty(queue, 64, np.float32)

    rows = compare(functions, inputs=inputs, outputs=[1]).rows
    assert [row["status"] for row in rows] == 4 * ["ok"] + 2 * ["wrong"], rows
    assert all("no wait for other streams" in row["message"] for row in rows[4:])


def test_a_function_that_only_reads_its_data_back_is_timed_by_the_wall_clock(kernels):
    def inputs():
        return cla.to_device(kernels.queue, normal(64))

    def mapped(x):
        return np.asarray(x.map_to_host()) * 2

    def mostly_on_the_host(x):
        x.get()
        time.sleep(0.02)
        return x * 2

    for function in (lambda x: x.get() * 2, mapped):
        assert row_of(function, lambda x: x * 2, inputs=inputs)["clock"] == "wall"
    row = row_of(mostly_on_the_host, lambda x: x * 2, inputs=inputs, probe=False)
    assert "longer than the device" in row["message"]
