"""@kerf.autotune, on functions whose keywords are the settings and on a kernel like Triton's."""

import time
import types

import numpy as np
import pyopencl.array as cla
import pytest

import kerf


def test_the_fastest_right_setting_wins_and_the_arrays_are_put_back(kernels):
    calls = []

    def add_one(x, n, turns, skips):
        calls.append(turns)
        kernels.spin(turns)
        if not skips:
            x += 1

    def tuned():
        axes = {"turns": [300_000, 10, 200_000], "skips": [False, True]}
        return kerf.autotune(axes=axes, key=["n"])(add_one)

    first, x = tuned(), cla.zeros(kernels.queue, 64, np.float32)
    with pytest.warns(UserWarning, match="'skips': True} gives other outputs"):
        first(x, 64)
    assert first.best_config == {"turns": 10, "skips": False}
    assert (x.get() == 1).all()
    calls.clear()
    first(x, n=64)
    tuned()(x, 64)  # as in a later process
    assert calls == [10, 10]
    with pytest.warns(UserWarning):
        first(x, 65)
    assert len(calls) > 3


def test_an_output_that_holds_the_answer_already_hides_no_setting_that_leaves_it():
    @kerf.autotune(axes={"part": [1000, 999, 1]})
    def double(x, out, part):
        out[:part] = 2 * x[:part]

    x = np.arange(1000.0)
    with pytest.warns(UserWarning):
        double(x, 2 * x)
    assert double.best_config == {"part": 1000}


def test_the_first_setting_is_not_right_by_rank_and_failures_are_told():
    @kerf.autotune(axes={"a": [1, 2, 3]})
    def odd_first(x, a):
        return x + (a == 1)

    with pytest.raises(kerf.Error, match="more settings agree with it"):
        odd_first(np.ones(4))

    @kerf.autotune(axes={"a": [1, 2]})
    def broken(a):
        raise MemoryError("too large")

    with pytest.raises(kerf.Error, match="no setting works.*too large"):
        broken()
    with pytest.raises(ValueError, match="`m` is no parameter"):
        kerf.autotune(axes={"a": [1]}, key=["m"])(lambda a: 0)


def test_a_large_space_is_searched_within_the_evaluations_and_its_constraint():
    tried = set()

    @kerf.autotune(axes={"a": range(99), "b": range(99)}, evaluations=9, where=lambda a, n: a < n)
    def noting(n, a, b):
        tried.add((a, b))
        return a * 0

    noting(50)
    assert 8 <= len(tried) <= 9 and max(tried)[0] < 50


def test_every_array_among_the_arguments_is_put_back_and_raw_memory_is_refused(kernels):
    class Model:
        @kerf.autotune(axes={"a": [1, 2, 3]}, where=lambda a, most: a <= most)
        def add(self, x, *sums, a, most=2):
            for each in sums:
                each += x

    sums = np.zeros((3, 4))
    Model().add(np.ones(4), *sums)
    assert (sums == 1).all()
    with pytest.raises(TypeError, match="cannot put a Buffer back"):
        Model().add(1, cla.zeros(kernels.queue, 4, np.float32).data)


def test_a_kept_winner_belongs_to_the_values_around_its_function():
    def make(most):
        @kerf.autotune(axes={"a": [1, 2]})
        def limited(x, a):
            if a > most:
                raise MemoryError
            time.sleep(0.02 * (a == 1))
            return x

        limited(np.ones(4))
        return limited.best_config["a"]

    assert [make(2), make(1)] == [2, 1]


def test_a_kept_winner_is_found_in_whatever_order_the_settings_are_named():
    calls = []

    def noting(x, a, b):
        calls.append((a, b))
        return x

    kerf.autotune([{"a": 1, "b": 2}, {"a": 3, "b": 4}])(noting)(np.ones(4))
    winner = calls.pop()
    calls.clear()
    kerf.autotune([{"b": 2, "a": 1}, {"b": 4, "a": 3}])(noting)(np.ones(4))
    assert calls == [winner]


def test_a_kernel_takes_a_grid_and_configs_with_their_hooks():
    def body(out, BLOCK):
        pass

    class Kernel:
        fn = staticmethod(body)

        def run(self, out, *, grid, warmup, BLOCK, num_warps):
            out += grid({"BLOCK": BLOCK})[0] * BLOCK

    def config(block):
        settings = {"BLOCK": block, "num_warps": 4}
        return types.SimpleNamespace(all_kwargs=lambda: settings, pre_hook=hooked.append)

    hooked, out = [], np.full(4, 7.0)
    configs = [config(3), config(16), config(32)]
    prune = {"early_config_prune": lambda configs, named, **keywords: configs[1:]}
    tuned = kerf.autotune(configs, [], reset_to_zero=["out"], prune_configs_by=prune)(Kernel())
    tuned[lambda meta: (64 // meta["BLOCK"],)](out)
    assert list(out) == [64] * 4 and tuned.best_config in configs[1:]
    assert {each["BLOCK"] for each in hooked} == {16, 32}


def test_a_lone_config_needs_no_search_and_tritons_own_timing_may_be_named():
    blocks = []

    @kerf.autotune([{"block": 8}], cache_results=True, warmup=5, rep=20)
    def kernel(block):
        blocks.append(block)

    kernel()
    assert blocks == [8]
    with pytest.raises(TypeError, match="takes no `evaluation`"):
        kerf.autotune([{"block": 8}], evaluation=3)


def test_tritons_hooks_run_around_each_call_of_the_search_and_hide_no_wrong_setting():
    saved, events = [], []

    def before(named, reset_only=False):
        events.append("reset" if reset_only else "before")
        saved.append(named["x"].copy())

    def after(named, exception):
        events.append(type(exception).__name__)
        named["x"][:] = saved.pop()

    @kerf.autotune(axes={"a": [1, 2, 3]}, pre_hook=before, post_hook=after)
    def add(x, a):
        if a == 3:
            raise MemoryError
        x += a

    x = np.zeros(4)
    with pytest.warns(UserWarning, match="other outputs"):
        add(x)
    assert list(x) == [1] * 4 and events.pop() == "reset"
    assert set(events[::2]) == {"before"} and set(events[1::2]) == {"NoneType", "MemoryError"}
    assert len(events) % 2 == 0


def test_an_array_to_zero_may_be_absent():
    @kerf.autotune(axes={"a": [1, 2]}, reset_to_zero=["out", "bias", "scale"])
    def add(out, bias, a, scale=None):
        out += 1

    out = np.full(4, 7.0)
    add(out, None)
    assert list(out) == [1] * 4
