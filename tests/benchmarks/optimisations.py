"""Four ways to shorten the wait for several kernels that do not shorten the kernels.

As a script, it gives the verdicts of `kerf.ab` and of the gate on each and on its reverse. The gate
runs a copy of this file, in which it switches OPTIMISED. It needs PyTorch, Triton and a Hopper GPU.
"""

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
import triton
import triton.language as tl

import kerf

OPTIMISED = False
Call = Callable[[], object]


def random(*shape: int) -> Any:
    return torch.randn(*shape, device="cuda", dtype=torch.bfloat16) / shape[-1] ** 0.5


def as_graph(call: Call) -> Call:
    call()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        call()
    return lambda: (graph.replay(), call)  # the call keeps its tensors alive


@triton.jit  # type: ignore[untyped-decorator]
def layer(weights, before, after, width: tl.constexpr, early: tl.constexpr):  # type: ignore[no-untyped-def]
    rows, columns = tl.program_id(0) * 8 + tl.arange(0, 8), tl.arange(0, width)
    if early:
        tl.extra.cuda.gdc_launch_dependents()
    tile = tl.load(weights + rows[:, None] * width + columns).to(tl.float32)
    if early:
        tl.extra.cuda.gdc_wait()
    tl.store(after + rows, tl.sum(tile * tl.load(before + columns), 1))


def dependent_launch(optimised: bool) -> Call:
    weights, values = random(32, 2048, 2048), random(33, 2048)

    def chain() -> None:
        for at, own in enumerate(weights):
            arguments = own, values[at], values[at + 1], 2048, optimised
            layer[(256,)](*arguments, num_warps=8, launch_pdl=optimised)

    return as_graph(chain)


def two_streams(optimised: bool) -> Call:
    rows, side = random(2, 8, 1 << 19), torch.cuda.Stream()

    def both() -> None:
        own = torch.cuda.current_stream()
        if optimised:
            side.wait_stream(own)
        with torch.cuda.stream(side if optimised else own):
            rows[0].softmax(1)
        rows[1].softmax(1)
        if optimised:
            own.wait_stream(side)

    return both


def graph_branches(optimised: bool) -> Call:
    return as_graph(two_streams(optimised))


def eager_to_graph(optimised: bool) -> Call:
    values = random(1 << 20)

    def steps() -> None:
        for _ in range(150):
            values.neg_()

    return as_graph(steps) if optimised else steps


WAYS = {
    way.__name__: way for way in (dependent_launch, two_streams, graph_branches, eager_to_graph)
}


@kerf.case("optimisation", way=WAYS)
def optimisation(state: kerf.State, way: Callable[[bool], Call]) -> None:
    state.needs("cuda")
    state.measure(way(OPTIMISED))


def main() -> None:
    from harness import Kerf, report

    for name, way in WAYS.items():
        plain, optimised = way(False), way(True)
        for title, found in (
            (name, kerf.ab(plain, optimised)),
            ("  its reverse", kerf.ab(optimised, plain)),
        ):
            report(f"{title}, by kerf.ab", f"{found.verdict} {found.ratio:.2f} {found.message}")
    with tempfile.TemporaryDirectory() as folder:
        cases, program = Path(folder, "cases.py"), Kerf(Path(kerf.__file__).parent)
        for night, is_on in enumerate((False, True, True, False), 1):
            text = Path(__file__).read_text()
            cases.write_text(text.replace("OPTIMISED = False", f"OPTIMISED = {is_on}", 1))
            outcome = program(
                "run", cases, "--backend", "cuda", "--compare", "--db", f"{folder}/db"
            )
            report(f"night {night}, optimised: {is_on}", f"exit status {outcome.status}")
            for each in outcome.document["comparisons"]:
                figures = f"{each['verdict']} {each['ratio'] or 1:.2f} {each['message']}"
                report(f"  {each['case']} {each['metric']}", figures)


if __name__ == "__main__":
    main()
