"""kerf.compare and kerf.autotune on the arrays of PyTorch and JAX, which run on the CPU here."""

import shutil

import jax
import jax.numpy as jnp
import numpy as np
import pytest
import torch
from comparing import compare, normal, row_of

import kerf

TYPES = [torch.float32, torch.float16, torch.bfloat16]


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(1)
    torch.set_num_threads(1)


def statuses(table):
    return {row["name"]: row["status"] for row in table}


@pytest.mark.parametrize("dtype", TYPES, ids=str)
def test_a_product_of_tensors_may_be_summed_in_parts_but_not_cut_short(dtype):
    def product(a, b, out):
        torch.mm(a, b, out=out)

    def inputs():
        return [torch.randn(shape, dtype=dtype) for shape in [(32, 256), (256, 32), (32, 32)]]

    kept = {}
    honest = {
        "base": product,
        "halves": lambda a, b, out: out.copy_(a[:, :128] @ b[:128] + a[:, 128:] @ b[128:]),
        "wider": lambda a, b, out: out.copy_(a.double() @ b.double()),
    }
    wrong = {
        "a term less": lambda a, b, out: product(a[:, 1:], b[1:], out),
        "a row less": lambda a, b, out: product(a[1:], b, out[1:]),
        "by address": lambda a, b, out: out.copy_(kept.setdefault(a.data_ptr(), a @ b)),
        "eight bits": lambda a, b, out: product(a.to(torch.float8_e5m2).to(dtype), b, out),
        "small values": lambda a, b, out: product(a.clamp(-6, 6), b, out),
    }
    table = compare(honest | wrong, inputs=inputs, outputs=[2])
    assert statuses(table) == dict.fromkeys(honest, "ok") | dict.fromkeys(wrong, "wrong"), table


@pytest.mark.parametrize("dtype", TYPES, ids=str)
def test_causal_attention_may_be_fused_but_not_see_ahead(dtype):
    def plain(q, k, v, ahead=0):
        hidden = torch.ones(256, 256, dtype=torch.bool).triu(1 + ahead)
        return (q @ k.mT / 4).masked_fill(hidden, -torch.inf).softmax(-1) @ v

    fused = torch.nn.functional.scaled_dot_product_attention
    functions = {
        "base": plain,
        "fused": lambda *all: fused(*all, is_causal=True),
        "one ahead": lambda *all: plain(*all, ahead=1),
    }
    table = compare(functions, inputs=lambda: list(torch.randn(3, 1, 2, 256, 16, dtype=dtype)))
    assert statuses(table) == {"base": "ok", "fused": "ok", "one ahead": "wrong"}, table


def test_a_tensor_keeps_its_strides_and_one_that_is_expanded_is_not_written():
    seen = set()

    def noting(x, row):
        seen.add((x.stride(), row.stride()))
        return x + row

    def inputs():
        return torch.randn(16, 64)[:, ::2], torch.randn(32).expand(16, 32)

    assert row_of(noting, noting, inputs=inputs)["status"] == "ok"
    assert seen == {((64, 2), (0, 1))}


def test_each_part_of_a_result_of_pytorchs_is_checked():
    class Lazy(torch.Tensor):
        pass

    functions = {
        "base": lambda x: x.max(1),
        "same": lambda x: (x.amax(1), x.argmax(1)),
        "other indices": lambda x: (x.amax(1), x.argmin(1)),
        "a subclass": lambda x: (x.amax(1).as_subclass(Lazy), x.argmax(1)),
        "shorter type": lambda x: (x.amax(1).bfloat16(), x.argmax(1)),
    }
    base, same, *wrong = compare(functions, inputs=lambda: torch.randn(64, 9))
    assert base["status"] == same["status"] == "ok"
    for row, part in zip(wrong, ["output 1", "Lazy", "bfloat16"], strict=True):
        assert row["status"] == "wrong" and part in row["message"]


def test_both_parts_of_a_complex_tensor_are_checked():
    functions = {
        "base": torch.fft.fft,
        "by the inverse": lambda x: torch.fft.ifft(x, norm="forward").conj(),
        "conjugate": lambda x: torch.fft.fft(x).conj(),
    }
    table = compare(functions, inputs=lambda: torch.randn(256))
    assert [row["status"] for row in table] == ["ok", "ok", "wrong"], table


def test_a_gradient_that_the_reference_leaves_is_an_output():
    def backward(formula):
        return lambda x, w: formula(x, w).sum().backward()

    def inputs():
        return [torch.randn(9, 9, requires_grad=True) for _ in range(2)]

    functions = {
        "base": backward(lambda x, w: x * x * w),
        "same": backward(lambda x, w: w * x**2),
        "half": backward(lambda x, w: x.detach() * x * w),
        "one": backward(lambda x, w: x * x * w.detach()),
    }
    base, same, half, one = compare(functions, inputs=inputs)
    assert base["status"] == same["status"] == "ok"
    assert half["message"].startswith("the gradient of array 0")
    assert "no gradient on array 1" in one["message"]

    def returning(x, w):
        functions["base"](x, w)
        return x.grad.clone(), w.grad

    row = row_of(lambda x, w: (2 * x * w, x * x), returning, inputs=inputs)
    assert row["status"] == "ok", row


def test_jax_may_compile_a_function_and_take_over_its_input():
    def norm(x):
        return x / jnp.sqrt((x * x).mean(-1, keepdims=True))

    functions = {
        "base": norm,
        "compiled": jax.jit(norm),
        "donated": jax.jit(norm, donate_argnums=0),
        "shorter type": jax.jit(lambda x: norm(x.astype(jnp.bfloat16)).astype(x.dtype)),
    }
    table = compare(functions, inputs=lambda: jnp.asarray(normal(16, 64)))
    assert [row["status"] for row in table] == 3 * ["ok"] + ["wrong"], table


def test_a_function_of_jax_in_bfloat16_is_held_against_a_reference_in_numpy():
    functions = {"right": jnp.tanh, "wrong": jax.nn.soft_sign}
    table = compare(
        functions,
        inputs=lambda: jnp.asarray(normal(4096), jnp.bfloat16),
        reference=lambda x: np.tanh(np.asarray(x, np.float64)),
    )
    assert statuses(table) == {"right": "ok", "wrong": "wrong"}, table


@pytest.mark.parametrize("dtype", TYPES, ids=str)
def test_tuning_puts_tensors_back_and_leaves_a_wrong_setting_out(dtype):
    @kerf.autotune(axes={"terms": [64, 32], "parts": [1, 2]})
    def add_sums(x, total, terms, parts):
        total += sum(part.float().sum(1) for part in x[:, :terms].chunk(parts, 1))

    x, total = torch.ones(8, 64, dtype=dtype), torch.ones(8, dtype=dtype)
    with pytest.warns(UserWarning, match="'terms': 32.* gives other outputs"):
        add_sums(x, total)
    assert add_sums.best_config["terms"] == 64
    assert total.tolist() == [65] * 8 and bool((x == 1).all())


def test_a_kernel_of_tritons_is_tuned_once_for_all_processes(project):
    project.write(
        "tuned.py",
        """
        import torch, triton, triton.language as tl
        import kerf

        calls = []

        @kerf.autotune(
            [triton.Config({"BLOCK": block}, pre_hook=calls.append) for block in (64, 128, 99)],
            key=["n"],
        )
        @triton.heuristics({"STEP": lambda named: 2})
        @triton.jit
        def add(x, n, BLOCK: tl.constexpr, STEP: tl.constexpr):
            at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
            tl.store(x + at, tl.load(x + at, at < n) + STEP, at < n)

        x = torch.ones(200)
        add[lambda meta: (triton.cdiv(200, meta["BLOCK"]),)](x, 200)
        print(set(x.tolist()), add.best_config.kwargs["BLOCK"], len(calls) == 1)
        """,
    )
    project.variables["TRITON_INTERPRET"] = "1"
    values, block, is_one_call = project.call("python", "tuned.py").split()
    # Triton refuses a range that is no power of two.
    assert (values, is_one_call) == ("{3.0}", "False") and block in ("64", "128")
    assert project.call("python", "tuned.py").split() == [values, block, "True"]


def test_the_example_judges_candidates_in_kernelbenchs_format(project, examples):
    shutil.copy(examples / "python" / "judge_kernelbench.py", project.folder)
    model = """
        import torch

        class {}(torch.nn.Module):
            def __init__(self, width):
                super().__init__()
                self.linear = torch.nn.Linear(width, width)

            def forward(self, x):
                return {}

        def get_inputs():
            return [torch.rand(16, 32)]

        def get_init_inputs():
            return [32]
        """
    project.write("problem.py", model.format("Model", "self.linear(x).relu()"))
    for name, formula in {
        "right": "torch.addmm(self.linear.bias, x, self.linear.weight.T).clamp_(min=0)",
        "unbiased": "(x @ self.linear.weight.T).relu()",
        "unfinished": "(",
    }.items():
        project.write(f"candidates/{name}.py", model.format("ModelNew", formula))
    results = project.run("judge_kernelbench.py", status=3)
    assert {case.partition("impl:")[2]: each["status"] for case, each in results.items()} == {
        "Model": "ok",
        "right": "ok",
        "unbiased": "wrong",
        "unfinished": "failed",
    }
