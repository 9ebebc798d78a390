import pytest
from IPython.core.error import UsageError
from IPython.core.interactiveshell import InteractiveShell

import kerf


@pytest.fixture
def shell(kernels, tmp_path):
    made = InteractiveShell.instance(ipython_dir=str(tmp_path))
    made.user_ns.update(count=kernels.count, bump=kernels.bump)
    made.run_cell("%load_ext kerf", silent=True).raise_error()
    return made


def value_of(shell, cell):
    outcome = shell.run_cell(cell)
    outcome.raise_error()
    return outcome.result


def test_a_line_prints_its_result_and_returns_it_only_when_asked(shell, capsys):
    assert value_of(shell, '%kerf --reset "count.fill(0)" bump()') is None
    assert "bump 100%" in capsys.readouterr().out
    line = (
        """r = %kerf -o --reset='count.fill(0)' --verify "assert count.get() == 4096" bump()\nr"""
    )
    assert value_of(shell, line).verified


def test_a_cell_has_its_line_as_setup(shell):
    cell = '%%kerf -o --verify "done == 3" calls = 3\nfor done in range(1, calls + 1):\n    bump()'
    assert value_of(shell, cell).commands == 3
    assert "calls" not in shell.user_ns


def test_the_statement_stays_as_typed_and_sees_local_names(shell):
    line = """r = %kerf -o [bump() for _ in {"a  b": '$n {n}'}["a  b"][:n]]"""
    assert value_of(shell, f"def f(n):\n    {line}\n    return r\nf(6)").commands == 6


@pytest.mark.parametrize("step", ["rebind({})", "bump(); out = {}"])
@pytest.mark.parametrize("check", ["out == 7", "is_seven()"])
def test_verify_sees_what_the_statement_has_just_bound(shell, step, check):
    shell.ex("def rebind(to):\n global out\n bump(); out = to\ndef is_seven(): return out == 7")
    shell.ex("out = 0")
    assert value_of(shell, f'r = %kerf -qo --verify "{check}" {step.format(7)}\nr').verified
    shell.ex("out = 7")
    with pytest.raises(kerf.WrongResult):
        value_of(shell, f'%kerf --verify "{check}" {step.format(8)}')


@pytest.mark.parametrize("check", ["count.get()[0] == 1", "assert count.get()[0] == 1"])
def test_a_failed_verify_raises(shell, check):
    with pytest.raises(kerf.WrongResult):
        shell.run_line_magic("kerf", f'--reset "count.fill(0)" --verify "{check}" bump()')


@pytest.mark.parametrize(
    "line",
    ["", "--rest x bump()", "-n 10 -r 3 bump()", "-qn10 bump()", '--reset "count.fill(0) bump()'],
)
def test_a_mistake_is_a_usage_error(shell, line):
    with pytest.raises(UsageError):
        shell.run_line_magic("kerf", line)
