import contextlib
import ctypes
import os
import signal
import threading
import time
from pathlib import Path

import numpy as np
import pyopencl as cl
import pytest

import kerf


def test_reset_and_verify_serve_a_queue_that_has_no_profiling(kernels):
    result = kerf.time(
        kernels.bump,
        reset=lambda: kernels.count.fill(0),
        verify=lambda: kernels.count.get() == [4096],
    )
    assert (result.clock, result.commands, result.shares) == ("device", 1, {"bump": 1.0})
    assert result.verified and not result.warnings
    assert 0 < result.time_ns == result.device_ns <= result.span_ns
    assert 0 < result.enqueue_ns <= result.wall_ns
    assert "pocl" in result.devices[0]


def test_the_hosts_times_come_from_calls_that_are_not_traced(kernels):
    def run():
        event = cl.enqueue_copy(kernels.count.queue, kernels.count.data, np.zeros(1, np.int32))
        with contextlib.suppress(cl.RuntimeError):
            time.sleep(0.3 if event.profile.end else 0)  # only a traced command has stamps

    result = kerf.time(run)
    assert result.clock == "device" and result.wall_ns < 0.3e9


def test_a_cold_cache_is_flushed_outside_the_time(kernels):
    result = kerf.time(kernels.bump, cache="cold", sample_time=0.001)
    assert (result.commands, result.shares) == (1, {"bump": 1.0})
    with pytest.raises(ValueError, match="warm or cold"):
        kerf.time(kernels.bump, cache="hot")


def test_a_forgotten_reset_is_a_wrong_result_with_its_cause(kernels):
    def verify():
        assert kernels.count.get()[0] == 4096, "it has counted on"

    kernels.count.fill(0).get()
    with pytest.raises(kerf.WrongResult, match="(?s)counted on.*restore it in `reset`") as raised:
        kerf.time(kernels.bump, verify=verify)
    assert isinstance(raised.value.__cause__, AssertionError)


def test_verify_may_return_false(kernels):
    with pytest.raises(
        kerf.WrongResult, match="after the first iteration: `verify` returned False"
    ):
        kerf.time(kernels.bump, verify=lambda: kernels.x.get() < -1)


@pytest.mark.parametrize("several", [tuple, list, iter, lambda parts: dict(enumerate(parts))])
def test_each_of_several_answers_of_verify_must_hold(kernels, several):
    assert kerf.time(kernels.bump, verify=lambda: several([True, None])).verified
    with pytest.raises(kerf.WrongResult):
        kerf.time(kernels.bump, verify=lambda: several([True, kernels.x.get() < -1]))


def test_work_that_only_the_first_call_does_gets_a_warning(kernels):
    left = [lambda: kernels.spin(1_000_000)]
    result = kerf.time(lambda: (left and left.pop()(), kernels.bump()))
    assert "issued 2 commands and a later one only 1" in result.warnings[0]


def test_a_first_call_that_leaves_the_others_nothing_to_do_gets_a_warning(kernels):
    turns = iter([3_000_000])
    assert "in the first iteration" in repr(kerf.time(lambda: kernels.spin(next(turns, 0))))


def test_a_timed_call_is_verified_too():
    with pytest.raises(kerf.WrongResult, match="not after a timed one"):
        kerf.time(int, verify=[False, True].pop, clock="wall")


def test_sample_time_holds_where_the_calls_turn_slow():
    calls = iter(range(10**6))
    kerf.time(lambda: next(calls) < 9 or time.sleep(0.01), sample_time=0.05, warm_up=0)
    assert next(calls) < 40


def test_a_command_that_passes_by_the_tracer_keeps_its_place_and_is_warned_of(kernels):
    # As an extension's function does, the driver's own entry goes straight to the queue.
    word = ctypes.c_void_p
    table = ctypes.cast(kernels.queue.int_ptr, ctypes.POINTER(ctypes.POINTER(word)))[0]
    enqueue_task = ctypes.CFUNCTYPE(ctypes.c_int, *[word] * 5)(table[60])

    def run():
        kernels.x.fill(0)
        kernels.spin_kernel.set_args(kernels.x.data, 30)
        gate = cl.UserEvent(kernels.queue.context)
        waits = (word * 1)(gate.int_ptr)
        enqueue_task(kernels.queue.int_ptr, kernels.spin_kernel.int_ptr, 1, waits, None)
        threading.Timer(0.1, gate.set_status, [0]).start()
        assert kernels.x.get()[0] == 2
        assert kernels.bump().command_queue == kernels.queue

    assert "cannot be seen" in repr(kerf.time(run))


def test_an_out_of_order_queue_keeps_its_barriers_and_gains_no_order(kernels):
    queue = cl.CommandQueue(kernels.queue.context, properties=1)  # out of order

    def run():
        gate = cl.UserEvent(queue.context)
        cl.enqueue_marker(queue, [gate])
        kernels.bump(queue).wait()
        cl.enqueue_barrier(queue)
        held = kernels.bump(queue)
        time.sleep(0.002)
        assert held.command_execution_status > cl.command_execution_status.RUNNING
        gate.set_status(cl.command_execution_status.COMPLETE)

    assert kerf.time(lambda: (kernels.bump(queue), run())).commands == 3


def test_commands_of_every_queue_count_and_a_pause_does_not(kernels):
    other = cl.CommandQueue(kernels.queue.context)

    def run():
        kernels.spin(10).wait()
        time.sleep(0.05)
        kernels.bump(other)
        cl.enqueue_copy(other, bytearray(4), kernels.count.data)

    result = kerf.time(run)
    assert (result.commands, set(result.shares)) == (3, {"spin", "bump", "(read)"})
    assert sum(result.shares.values()) == pytest.approx(1)
    assert result.span_ns - result.device_ns > 49e6
    assert result.summary.startswith("The host's enqueue dominates")


def test_the_device_time_is_that_of_the_events(kernels):
    queue = cl.CommandQueue(
        kernels.queue.context, properties=cl.command_queue_properties.PROFILING_ENABLE
    )
    events = []
    result = kerf.time(lambda: events.append(kernels.bump(queue)))
    assert set(result.samples_ns) <= {each.profile.end - each.profile.start for each in events}


def test_a_wait_inside_run_is_no_enqueue_time(kernels):
    result = kerf.time(lambda: kernels.spin(300_000).wait())
    assert result.summary.startswith("The device dominates")


def test_host_code_is_timed_by_the_wall_clock_and_says_so():
    result = kerf.time(lambda: time.sleep(0.002))
    assert (result.clock, result.device_ns, result.commands) == ("wall", None, 0)
    assert result.time_ns >= 2e6
    assert "issues no command that kerf can see" in repr(result)


@pytest.mark.parametrize("calls_before", [0, 30])
@pytest.mark.parametrize("step", ["run", "reset"])
def test_an_exception_passes_through_and_leaves_the_queue_as_it_was(kernels, step, calls_before):
    calls = iter(range(calls_before))
    steps = {"run": kernels.bump, "reset": None, step: lambda: (kernels.bump(), next(calls))}
    with pytest.raises(StopIteration):
        kerf.time(steps["run"], reset=steps["reset"], warm_up=0, sample_time=60)
    gate = cl.UserEvent(kernels.queue.context)
    with pytest.raises(ZeroDivisionError):
        kerf.time(lambda: (cl.enqueue_barrier(kernels.queue, [gate]), kernels.bump(), 1 / 0))
    gate.set_status(cl.command_execution_status.COMPLETE)
    event = kernels.bump()
    event.wait()
    assert event.command_queue == kernels.queue
    with pytest.raises(cl.RuntimeError, match="PROFILING_INFO_NOT_AVAILABLE"):
        _ = event.profile.start
    assert kerf.time(kernels.bump).commands == 1


def test_ctrl_c_stops_a_callable_that_runs_no_python(request):
    # A shell's background job starts with this signal ignored.
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, inherited))
    threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        kerf.time(int, warm_up=200)


def test_a_long_warm_up_does_not_fill_the_memory():
    def resident_bytes():
        return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE")

    calls = iter(range(2_000_000))
    sizes = []

    def run():
        if next(calls) % 200_000 == 0:
            sizes.append(resident_bytes())

    with pytest.raises(StopIteration):
        kerf.time(run, warm_up=200)
    assert max(sizes) - sizes[1] < 16 * 2**20


def test_a_measurement_inside_another_is_refused(kernels):
    with pytest.raises(kerf.Error, match="one at a time"):
        kerf.time(lambda: kerf.time(kernels.bump))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"run": None}, "`run` must be a function"),
        ({"reset": 0}, "`reset` must be a function"),
        ({"clock": "cpu"}, "one of device, span, wall"),
        ({"sample_time": float("nan")}, "`sample_time` must be from 0"),
    ],
)
def test_a_bad_argument_is_named(arguments, message):
    with pytest.raises((TypeError, ValueError), match=message):
        kerf.time(**{"run": int} | arguments)


def test_a_driver_that_the_first_call_loads_is_seen(project):
    script = """
        import functools, sys
        import kerf
        sys.path.insert(0, sys.argv[1])
        from conftest import Kernels
        made = functools.cache(Kernels)
        result = kerf.time(lambda: made().bump())
        print(result.clock, result.commands, len(result.devices), result.warnings)
    """
    file = project.write("late.py", script)
    assert project.call("python", file, os.path.dirname(__file__)) == "device 1 1 []\n"


def test_ab_tells_more_work_from_less(kernels):
    little, much = (lambda: kernels.spin(10_000)), (lambda: kernels.spin(80_000))
    slower = kerf.ab(little, much, budget=30)
    assert slower.verdict == "regression"
    assert 1 < slower.ratio_low <= slower.ratio <= slower.ratio_high
    assert repr(slower).startswith("regression: ")
    assert kerf.ab(much, little, budget=30).verdict == "improvement"


def test_ab_verifies_the_new_side(kernels):
    with pytest.raises(kerf.WrongResult, match="the new function"):
        kerf.ab(
            kernels.bump,
            lambda: (kernels.bump(), kernels.bump()),
            reset=lambda: kernels.count.fill(0),
            verify=lambda: kernels.count.get()[0] == 4096,
        )


def test_ab_verifies_no_side_on_what_the_other_wrote():
    written = set()
    both = kerf.ab(int, lambda: written.add(1), verify=lambda: 1 in written, clock="wall", budget=0)
    assert (both.old.verified, both.new.verified) == (False, True)


def test_a_kernels_name_stays_text_in_a_notebook_and_a_terminal(kernels):
    result = kerf.time(kernels.bump)
    result.shares["<b>k<int>\x1b[2J"] = 0
    assert "&lt;b&gt;k&lt;int&gt;" in result._repr_html_()
    assert "<b>k<int>?[2J" in repr(result)


async def coroutine():
    return True


@pytest.mark.parametrize("step", ["run", "reset"])
@pytest.mark.parametrize("lazy", [lambda: coroutine(), lambda: (yield), lambda: map(int, "1")])
@pytest.mark.filterwarnings("ignore:coroutine")
def test_a_step_that_only_promises_its_work_is_refused(step, lazy):
    with pytest.raises(TypeError, match=f"`{step}` gave a lazy"):
        kerf.time(**{"run": int, step: lazy}, clock="wall")


@pytest.mark.parametrize(
    "answer", [(n for n in ()), np.ones(1).all, coroutine, "differs", 3, np.ones(2), np.ones(0) > 0]
)
def test_an_answer_that_is_no_truth_value_is_no_pass(answer):
    with pytest.raises(kerf.WrongResult, match="truth values"):
        kerf.time(int, verify=coroutine if answer is coroutine else lambda: answer, clock="wall")
