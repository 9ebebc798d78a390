"""`%kerf` and `%%kerf` for IPython."""

import ast
import contextlib
import re
import symtable
from collections.abc import Iterable, Iterator
from typing import Any

from IPython.core.error import UsageError
from IPython.core.magic import needs_local_scope, no_var_expand
from IPython.display import display

from kerf._callbacks import Step
from kerf._results import Result
from kerf._timing import time

OPTION = re.compile(
    r"""\s*(?:-(?P<flags>[oq]+)|--(?P<name>reset|verify|clock)(?:=|\s+)
        (?P<value>"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[^\s"']\S*))(?=\s|$)""",
    re.VERBOSE,
)


def split_options(line: str) -> tuple[dict[str, str], str]:
    """Unlike a shell's splitting, it leaves the statement exactly as it was typed."""
    options: dict[str, str] = {}
    while found := OPTION.match(line):
        value = found["value"] or ""
        if value.startswith(("'", '"')):
            value = value[1:-1].replace("\\" + value[0], value[0])
        options |= dict.fromkeys(found["flags"] or [found["name"]], value)
        line = line[found.end() :]
    if re.match(r"\s*(--[a-z]|-[oq]*([nrp]\s*\d|[tcv]\s+\w))", line):  # also those of %timeit
        raise UsageError(
            f'cannot read {line.split()[0]}; the options are --reset "STATEMENT", '
            '--verify "STATEMENT", --clock device|span|wall, -o and -q; kerf chooses the number of '
            "calls itself"
        )
    return options, line.strip()


def as_step(source: str, namespace: dict[str, Any]) -> Step:
    """If the source ends with an expression, the step returns its value."""
    tree = ast.parse(source, "<kerf>")
    last = tree.body[-1] if tree.body else None
    if not isinstance(last, ast.Expr):
        code = compile(tree, "<kerf>", "exec")
        return lambda: exec(code, namespace)
    value = compile(ast.Expression(last.value), "<kerf>", "eval")
    if len(tree.body) == 1:
        return lambda: eval(value, namespace)
    before = compile(ast.Module(tree.body[:-1], []), "<kerf>", "exec")

    def step() -> object:
        exec(before, namespace)
        return eval(value, namespace)

    return step


class FunctionScope(dict[str, Any]):
    """A function's local names as globals, so that comprehensions see them, over the notebook's."""

    def __init__(self, own: dict[str, Any], notebook: dict[str, Any]) -> None:
        super().__init__(own)
        self.notebook = notebook

    def __missing__(self, name: str) -> Any:
        return self.notebook[name]


@contextlib.contextmanager
def forgetting(sources: Iterable[str], namespace: dict[str, Any]) -> Iterator[None]:
    """Afterwards, the names that the sources themselves assign are as they were."""
    tables = [symtable.symtable(source, "<kerf>", "exec") for source in sources]
    symbols = [symbol for table in tables for symbol in table.get_symbols()]
    names = {each.get_name() for each in symbols if each.is_assigned() or each.is_imported()}
    before = {name: namespace[name] for name in names & namespace.keys()}
    try:
        yield
    finally:
        for name in names:
            namespace.pop(name, None)
        namespace.update(before)


def register(shell: Any) -> None:
    def kerf(line: str, cell: str | None = None, local_ns: Any = None) -> Result | None:
        """Times the device commands of a statement or a cell, as kerf.time does.

        %kerf [--reset "STATEMENT"] [--verify "STATEMENT"] [--clock CLOCK] [-o] [-q] STATEMENT

        --reset runs before each call, untimed. --verify fails by raising, or by being an expression
        that is False. -o returns the result, and -q shows nothing. After %%kerf, the statement is
        run once, as setup. Names that the statements assign are forgotten afterwards.
        """
        options, statement = split_options(line)
        texts = {name: text for name, text in options.items() if name in ("reset", "verify")}
        texts |= {"run": statement} if cell is None else {"setup": statement, "run": cell}
        if not texts["run"].strip():
            raise UsageError("give a statement to time")
        sources = {name: shell.transform_cell(text) for name, text in texts.items()}
        namespace = shell.user_ns
        if local_ns and local_ns is not namespace:
            namespace = FunctionScope(local_ns, namespace)
        steps: dict[str, Any] = {name: as_step(each, namespace) for name, each in sources.items()}
        clock: Any = options.get("clock", "device")
        with forgetting(sources.values(), namespace):
            if "setup" in steps:
                steps.pop("setup")()
            result = time(**steps, clock=clock)
        if "o" in options:
            return result
        if "q" not in options:
            display(result)
        return None

    shell.register_magic_function(no_var_expand(needs_local_scope(kerf)), "line_cell")
