"""`%kerf` and `%%kerf` for IPython."""

import ast
import re
from typing import Any

from IPython.core.error import UsageError
from IPython.core.magic import needs_local_scope, no_var_expand
from IPython.display import display

from kerf._callbacks import Step
from kerf._results import Result
from kerf._timing import time

OPTION = re.compile(
    r"""\s*(?:(?P<returns>-o)|--(?P<name>reset|verify|clock)(?:=|\s+)
        (?P<value>"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[^\s"']\S*))(?=\s|$)""",
    re.VERBOSE,
)


def split_options(line: str) -> tuple[dict[str, str], str]:
    """Unlike a shell's splitting, it leaves the statement exactly as it was typed."""
    options = {}
    while found := OPTION.match(line):
        value = found["value"] or ""
        if value.startswith(("'", '"')):
            value = value[1:-1].replace("\\" + value[0], value[0])
        options[found["name"] or "returns"] = value
        line = line[found.end() :]
    if re.match(r"\s*--[a-z]", line):
        raise UsageError(
            f'cannot read {line.split()[0]}; the options are --reset "STATEMENT", '
            '--verify "STATEMENT", --clock device|span|wall and -o'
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


def register(shell: Any) -> None:
    def kerf(line: str, cell: str | None = None, local_ns: Any = None) -> Result | None:
        """Times the device commands of a statement or a cell, as kerf.time does.

        %kerf [--reset "STATEMENT"] [--verify "STATEMENT"] [--clock CLOCK] [-o] STATEMENT

        --reset runs before each call, untimed. --verify fails by raising, or by being an expression
        that is False. -o returns the result. After %%kerf, the statement is run once, as setup.
        Names that the statements assign are shared among them, and then forgotten.
        """
        options, statement = split_options(line)
        namespace = shell.user_ns | dict(local_ns or {})
        steps = {
            name: as_step(shell.transform_cell(options[name]), namespace)
            for name in ("reset", "verify")
            if name in options
        }
        if cell is not None:
            as_step(shell.transform_cell(statement), namespace)()
        source = statement if cell is None else cell
        if not source.strip():
            raise UsageError("give a statement to time")
        clock: Any = options.get("clock", "device")
        run = as_step(shell.transform_cell(source), namespace)
        result = time(run, reset=steps.get("reset"), verify=steps.get("verify"), clock=clock)
        if "returns" in options:
            return result
        display(result)
        return None

    shell.register_magic_function(no_var_expand(needs_local_scope(kerf)), "line_cell")
