"""kerf.compare believes only speed-ups whose outputs are right."""

import collections
import dataclasses
import itertools
import sys
import threading

import numpy as np
import pytest
from comparing import compare, normal, random, row_of

import kerf


def product(a, b, out):
    np.matmul(a, b, out=out)


def matrices():
    return normal(48, 256), normal(256, 48), np.empty((48, 48), np.float32)


def cached(key):
    seen = {}

    def function(a, b, out):
        if key(a) not in seen:
            seen[key(a)] = a @ b
        out[:] = seen[key(a)]

    return function


def right_only(is_due):
    calls = itertools.count()
    return lambda a, b, out: product(a, b, out) if is_due(next(calls)) else None


def in_a_thread():
    """Each call's work is done only once the next call has begun."""
    waiting = []

    def function(a, b, out):
        while waiting:
            waiting[0].start()
            waiting.pop().join()
        waiting.append(threading.Thread(target=product, args=(a, b, out)))

    return function


def overwrites_its_inputs(a, b, out):
    a[:] = out[:] = 0


def in_half_precision(a, b, out):
    out[:] = a.astype(np.float16).astype(np.float32) @ b.astype(np.float16).astype(np.float32)


WRONG = {
    "by address": lambda: cached(lambda a: a.ctypes.data),
    "by value": lambda: cached(lambda a: a[0, 0]),
    "unless done": lambda: (
        lambda a, b, out: np.isclose(out[0, 0], a[0] @ b[:, 0], atol=1e-3) or product(a, b, out)
    ),
    "first only": lambda: right_only(lambda call: call < 8),
    "one in three": lambda: right_only(lambda call: call % 3 == 0 or call < 8),
    "half the rows": lambda: lambda a, b, out: product(a[:24], b, out[:24]),
    "thread": in_a_thread,
    "overwrites": lambda: overwrites_its_inputs,
    "precision": lambda: in_half_precision,
    "nothing": lambda: lambda a, b, out: None,
}


@pytest.mark.parametrize("kind", WRONG)
def test_a_function_that_saves_work_is_wrong(kind):
    row = row_of(WRONG[kind](), product, inputs=matrices, outputs=[2])
    assert (row["status"], row["speedup"], row["time_ns"]) == ("wrong", None, None)


def test_the_value_of_a_mask_does_not_widen_the_tolerance():
    def inputs():
        return normal(64, 64), normal(64, 64) > -1

    for mark in (-1e4, -1e9):

        def scores(x, masked, mark=mark):
            return x / 8 + np.float32(mark) * masked

        assert row_of(lambda x, m: scores(x * 0, m), scores, inputs=inputs)["status"] == "wrong"
        assert row_of(lambda x, m: scores(x / 3 * 3, m), scores, inputs=inputs)["status"] == "ok"


@pytest.mark.parametrize("outputs", [[], [1]])
def test_all_that_the_reference_writes_and_returns_is_checked(outputs):
    def fused(x, total):
        total += x
        return total * 2

    functions = {
        "base": fused,
        "same": lambda x, total: 2 * np.add(total, x, out=total),
        "only writes": lambda x, total: fused(x, total) * 0,
        "only returns": lambda x, total: (total + x) * 2,
        "overwrites": lambda x, total: np.multiply(fused(x, total), 1, out=x),
    }
    table = compare(functions, inputs=lambda: (normal(99), normal(99)), outputs=outputs)
    assert [row["status"] for row in table] == ["ok", "ok", "wrong", "wrong", "ok"]
    assert [row["name"] for row in table if "overwrites an input" in row["message"]] == [
        "overwrites"
    ]


def test_an_argument_that_is_not_named_may_be_the_baselines_scratch_space():
    def staged(x, scratch, out):
        out[:] = np.multiply(x, 2, out=scratch) + 1

    def fused(x, scratch, out):
        out[:] = x * 2 + 1

    assert row_of(fused, staged, inputs=lambda: list(normal(3, 99)), outputs=[2])["status"] == "ok"


def test_copies_keep_their_strides():
    view, seen = normal(64, 64)[:, :32:2], set()

    def noting(x):
        seen.add(tuple(step // x.itemsize for step in x.strides))
        return x * 2

    assert row_of(noting, noting, inputs=lambda: view)["status"] == "ok"
    assert seen == {(64, 2)}


@dataclasses.dataclass(frozen=True)
class Batch:
    x: np.ndarray


@dataclasses.dataclass
class Ring:
    x: np.ndarray
    next: object = None

    def __post_init__(self):
        self.next = self


@pytest.mark.parametrize("kind", [Batch, Ring, collections.namedtuple("Pair", "x")])
def test_arrays_in_a_record_are_copied_too(kind):
    def zeroing(batch):
        batch.x[:] = 0
        return batch.x

    row = row_of(zeroing, lambda batch: batch.x * 2, inputs=lambda: [kind(normal(99))], probe=False)
    assert row["status"] == "wrong"


def test_constants_and_masks_are_not_scaled_and_a_view_of_the_users_array_is_not_written():
    weights, whole = normal(64), np.zeros(99, np.float32)

    def plain(x, w, mask, out):
        out += x * w * mask

    def packed(x, w, mask, out):
        out += np.where(mask > 0, x * weights, 0)

    def inputs():
        return normal(64), weights, np.float32(normal(64) > 0), whole[:64]

    assert row_of(packed, plain, inputs=inputs, outputs=[3])["status"] == "ok"
    assert not whole.any()


def test_mistakes_are_named_and_cost_no_other_row():
    functions = {"a": np.exp, "exits": lambda x: sys.exit(1), "text": lambda x: x.astype(str)}
    assert [row["status"] for row in compare(functions, inputs=lambda: normal(9))] == [
        "ok",
        "failed",
        "wrong",
    ]
    (row,) = compare({"a": lambda x: x + normal(99)}, inputs=lambda: normal(99))
    assert "other outputs for the same inputs" in row["message"]
    keys = np.arange(9)
    assert "same values each time" in str(compare({"a": np.sort}, inputs=lambda: keys))
    for name, value in {"rtol": -1e-3, "outputs": 1, "reference": 3}.items():
        with pytest.raises((TypeError, ValueError), match=f"`{name}` must be"):
            compare(functions, inputs=lambda: normal(9), **{name: value})


def test_weights_in_a_mapping_stay_as_they_are():
    weights = collections.OrderedDict(w=normal(64, 64))
    kept = weights["w"].copy()

    def layer(x, state):
        return x @ state["w"]

    assert row_of(layer, layer, inputs=lambda: (normal(8, 64), weights))["status"] == "ok"
    assert (weights["w"] == kept).all()


def test_inputs_are_new_even_if_the_same_arrays_are_given():
    fixed, seen = matrices(), []
    kept = fixed[0].copy()

    def noting(a, b, out):
        seen.append((a.ctypes.data, a[0, 0]))
        product(a, b, out)

    assert row_of(noting, product, inputs=lambda: fixed, outputs=[2], probe=False)["status"] == "ok"
    assert all(one[0] != other[0] for one, other in itertools.pairwise(seen[5:]))
    assert len({value for _, value in seen}) > 0.9 * len(seen)
    assert (fixed[0] == kept).all()


@pytest.mark.parametrize("is_written", [False, True])
def test_memory_that_was_never_set_hides_no_kept_result(is_written):
    fixed = normal(99)

    def honest(x, spare):
        return np.multiply(x, 2, out=spare if is_written else None)

    table = compare(
        {"base": honest, "same": honest, "kept": lambda x, spare: honest(fixed, spare)},
        inputs=lambda: (fixed, normal(99)),
        probe=False,
    )
    assert [row["status"] for row in table] == ["ok", "ok", "wrong"]
    assert ("hardly depends" in str(table)) != is_written


def test_a_shortcut_for_positive_or_small_values_is_wrong_unless_probes_are_off():
    def positive():
        return random.random(1000, np.float32)

    def softmax(x):
        return np.exp(x - x.max()) / np.exp(x - x.max()).sum()

    relu = row_of(lambda x: x + 0, lambda x: np.maximum(x, 0), inputs=positive)
    assert relu["message"].startswith("with its inputs negated")
    naive = row_of(lambda x: np.exp(x) / np.exp(x).sum(), softmax, inputs=lambda: 2 * normal(1000))
    assert naive["message"].startswith("with its inputs multiplied")
    assert row_of(lambda x: x + 0, np.abs, inputs=positive, probe=False)["status"] == "ok"
    assert row_of(lambda x: x**0.5, np.sqrt, inputs=positive)["status"] == "ok"


def test_an_output_of_another_kind_is_wrong():
    class Lazy(np.ndarray):
        pass

    functions = {
        "base": lambda x: (x + 1, x * 2),
        "lazy": lambda x: ((x + 1).view(Lazy), x * 2),
        "half": lambda x: ((x + 1).astype(np.float16), x * 2),
        "shape": lambda x: (x + 1, x[None] * 2),
        "one": lambda x: x + 1,
    }
    messages = [row["message"] for row in compare(functions, inputs=lambda: normal(100))][1:]
    for message, part in zip(messages, ["Lazy", "float16", "output 1", "1 outputs"], strict=True):
        assert part in message


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_another_order_of_summation_is_right(dtype):
    def split(a, b):
        wide = np.promote_types(dtype, np.float32)
        parts = (a[:, k::8].astype(wide) @ b[k::8].astype(wide) for k in range(8))
        return sum(parts).astype(dtype)

    def exact(a, b):
        return a.astype(np.float64) @ b.astype(np.float64)

    for reference in (None, exact):
        table = compare(
            {"whole": np.matmul, "split": split},
            inputs=lambda: (normal(16, 1024, dtype=dtype), normal(1024, 16, dtype=dtype)),
            reference=reference,
        )
        assert [row["status"] for row in table] == ["ok", "ok"], table


def test_a_sum_that_cancels_is_right_in_any_order():
    row = row_of(lambda x: np.cumsum(x)[-1], np.sum, inputs=lambda: normal(4096))
    assert row["status"] == "ok", row
    row = row_of(
        lambda x: float(x[::-1].cumsum()[-1]), lambda x: float(x.sum()), inputs=lambda: normal(4096)
    )
    assert row["status"] == "ok", row


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_huge_values_have_the_tolerance_of_ordinary_ones(dtype):
    def inputs():
        terms = normal(64, 999, dtype=dtype) * dtype(1e25)
        terms[32:, 0] = -terms[:32, 0]  # so that one sum cancels
        return terms

    functions = {
        "base": lambda x: x.sum(0),
        "reversed": lambda x: x[::-1].sum(0),
        "short": lambda x: x[1:].sum(0),
    }
    assert [row["status"] for row in compare(functions, inputs=inputs)] == ["ok", "ok", "wrong"]


def test_rounding_in_a_part_that_is_larger_than_the_rest_is_right_and_hides_no_mistake():
    scales = np.float16([32] + 255 * [1])[:, None]

    def spoiled(place, by):
        def function(x):
            out = -x
            out.flat[place] += by
            return out

        return function

    functions = {
        "base": np.negative,
        "rounds by the size of its row": lambda x: 4 * scales - (x + 4 * scales),
        "in the large row": spoiled(0, 2),
        "in a small row": spoiled(9999, 0.125),
        "at the very end": spoiled(-1, 0.125),
    }
    table = compare(functions, inputs=lambda: np.float16(scales * normal(256, 1023)), probe=False)
    assert [row["status"] for row in table] == 2 * ["ok"] + 3 * ["wrong"], table


@pytest.mark.parametrize("reference", [None, "finer"])
def test_subnormal_values_may_round_by_their_own_steps(reference):
    def exact(x):
        return np.float64(x) * 1e-6

    functions = {
        "base": lambda x: np.float16(exact(x)),
        "rounded twice": lambda x: np.float16(exact(x) / 3) * np.float16(3),
        "too large": lambda x: np.float16(exact(x) * 1.25),
    }
    table = compare(
        functions, inputs=lambda: normal(4096, dtype=np.float16), reference=reference and exact
    )
    assert [row["status"] for row in table] == ["ok", "ok", "wrong"], table


def test_an_output_that_is_all_rounding_error_is_warned_of():
    def centred(x):
        return (x - x.mean(1, keepdims=True)).mean(1)

    def is_warned_of(function, **options):
        table = compare({"a": function}, inputs=lambda: normal(99, 256), **options)
        return "rounding error" in str(table)

    assert is_warned_of(centred) and not is_warned_of(centred, atol=1e-6)
    assert not is_warned_of(lambda x: x * np.float32(1e-9))
    assert not is_warned_of(lambda x: np.sin(x * np.float32(1e9)))


def test_functions_of_integers_may_compute_in_float32_beside_a_finer_reference():
    functions = {
        name: lambda x, name=name: np.sqrt(x.astype(name)) for name in ("float32", "float16")
    }
    table = compare(functions, inputs=lambda: random.integers(0, 999, 99), reference=np.sqrt)
    assert [row["status"] for row in table] == ["ok", "wrong"]


def test_the_references_own_error_on_a_probe_is_held_against_no_function():
    def rounding(x):
        return np.sin(x * x * x * x * x)

    def exact(x):
        return rounding(x.astype(np.float64)).astype(x.dtype)

    def inputs():
        return random.uniform(0.5, 0.85, 4096).astype(np.float16)

    assert row_of(exact, rounding, inputs=inputs)["status"] == "ok"


def test_given_tolerances_replace_the_usual_ones():
    options = {"inputs": matrices, "outputs": [2]}
    assert row_of(in_half_precision, product, rtol=0.01, **options)["status"] == "ok"
    close = row_of(
        lambda x: x + 1e-6, lambda x: x + 0, inputs=lambda: normal(99), rtol=0, atol=1e-7
    )
    assert "atol=1e-07" in close["message"]


def test_an_output_that_is_an_input_too_is_not_poisoned():
    def add(x, y):
        y += x

    pair = {"inputs": lambda: (normal(99), normal(99)), "outputs": [1]}
    assert row_of(lambda x, y: np.add(x, y, out=y), add, **pair)["status"] == "ok"


def test_a_reference_in_place_may_refuse_nan_and_keeps_its_constants():
    weights = normal(99)

    def checking(x, w):
        x[:] = np.asarray_chkfinite(x) * w

    def packed(x, w):
        x *= weights

    row = row_of(packed, checking, inputs=lambda: (normal(99), weights), outputs=[0])
    assert row["status"] == "ok", row


@pytest.mark.parametrize("is_fixed", [False, True])
@pytest.mark.parametrize("dtype", [np.float32, np.int64])
@pytest.mark.parametrize("known_as", ["named", "returned", "written"])
def test_what_the_reference_leaves_unwritten_hides_no_shortcut(is_fixed, dtype, known_as):
    fixed = normal(99)

    def stencil(x, out):
        out[1:-1] = 1000 * (x[2:] + x[:-2])
        return {"returned": out, "written": 0}.get(known_as)

    def inputs():
        unset = normal(99) * ([1e12] + 98 * [1])
        return fixed if is_fixed else normal(99), unset.astype(dtype)

    functions = {"a": stencil, "b": stencil, "kept": lambda x, out: stencil(fixed, out)}
    outputs = [1] if known_as == "named" else []
    table = compare(functions, inputs=inputs, outputs=outputs, probe=False)
    assert [row["status"] for row in table] == ["ok", "ok", "wrong"], table


def test_the_same_output_may_come_in_another_way():
    row = row_of(product, lambda a, b, out: np.matmul(a, b, out=out), inputs=matrices)
    assert row["status"] == "ok", row
    row = row_of(
        lambda a, b, out: None, lambda a, b, out: np.matmul(a, b, out=out), inputs=matrices
    )
    assert row["status"] == "wrong"
    row = row_of(np.sum, lambda x: x.sum().item(), inputs=lambda: normal(99))
    assert row["status"] == "ok", row


def test_a_mask_that_is_added_is_not_negated():
    def inputs():
        return normal(99), np.float32(-1e9) * (normal(99) > 0)

    row = row_of(
        lambda x, m: np.where(m < 0, -1, np.tanh(x)), lambda x, m: np.tanh(x + m), inputs=inputs
    )
    assert row["status"] == "ok", row


def test_a_function_that_raises_on_a_probe_is_told_of_it():
    def refusing(x):
        assert x.min() >= 0
        return x + 1

    row = row_of(refusing, lambda x: x + 1, inputs=lambda: abs(normal(99)))
    assert row["status"] == "failed" and "probe=False" in row["message"].splitlines()[0]


def test_a_tolerance_that_lets_idleness_pass_is_warned_of():
    def step(weights, gradient):
        weights -= np.float32(1e-6) * gradient

    table = compare({"a": step}, inputs=lambda: (normal(99), normal(99)), outputs=[0])
    assert "changes by less than the tolerance" in str(table)
    table = compare({"a": lambda x: x / 1000}, inputs=lambda: normal(99), atol=0.01)
    assert "hardly depends" in str(table)


def test_positive_inputs_hide_neither_a_missing_step_nor_a_lower_precision():
    def inputs():
        return random.random((16, 4096), np.float32), random.random((4096, 16), np.float32)

    def rectified(a, b):
        return np.maximum(a @ b, 0)

    functions = {
        "base": rectified,
        "reversed": lambda a, b: rectified(a[:, ::-1].copy(), b[::-1].copy()),
        "no step": np.matmul,
        "half": lambda *both: rectified(*(np.float32(np.float16(each)) for each in both)),
    }
    assert [row["status"] for row in compare(functions, inputs=inputs)] == 2 * ["ok"] + 2 * [
        "wrong"
    ]


def test_a_view_in_place_of_a_copy_is_warned_of():
    def transposed(x):
        return x.T.copy()

    for baseline, function in itertools.product([transposed, np.transpose], repeat=2):
        message = row_of(function, baseline, inputs=lambda: normal(9, 9))["message"]
        assert ("a view" in message) == ((baseline, function) == (transposed, np.transpose))


def test_integers_must_be_equal_and_a_constant_output_is_warned_of():
    def keys():
        return random.integers(0, 10**6, 999)

    assert row_of(lambda x: np.sort(x) | 1, np.sort, inputs=keys)["status"] == "wrong"
    for rtol, status in [(0.02, "ok"), (0.001, "wrong")]:
        assert row_of(lambda x: x + x // 99, np.copy, inputs=keys, rtol=rtol)["status"] == status
    table = compare({"f": lambda x: np.tanh(abs(x) + 20)}, inputs=lambda: normal(99))
    assert "hardly depends" in str(table)


def test_a_function_that_raises_costs_its_row_and_a_mistake_in_inputs_gets_through():
    def broken(x):
        raise MemoryError("<no room>")

    functions = {"a": np.negative, "b": broken, "c": lambda x: -x}
    table = compare(functions, inputs=lambda: normal(9))
    assert [row["status"] for row in table] == ["ok", "failed", "ok"]
    assert "MemoryError: &lt;no room&gt;" in table._repr_html_()
    rows = compare({"b": broken, "a": np.negative}, inputs=lambda: normal(9)).rows
    assert "the baseline, which is the reference, raised" in rows[1]["message"]
    rows = compare({"b": broken, "a": np.abs}, inputs=lambda: normal(9), reference=np.abs).rows
    assert (rows[1]["status"], rows[1]["speedup"]) == ("ok", None)
    with pytest.raises(ZeroDivisionError):
        compare(functions, inputs=lambda: 1 / 0)
    with pytest.raises(kerf.Error, match="outputs="):
        compare({"a": product}, inputs=matrices)
