"""An axis's values are Python's objects, and the library knows them by their texts."""

import ast
from collections.abc import Iterable
from typing import Any

MOST_VALUES = 1_000_000


def values_of(name: str, given: Iterable[Any]) -> list[Any]:
    if isinstance(given, str | bytes) or not isinstance(given, Iterable):
        raise TypeError(f"the axis `{name}` needs a list of values, such as [{given!r}]")
    values = [value for value, _ in zip(given, range(MOST_VALUES + 1), strict=False)]
    if not 0 < len(values) <= MOST_VALUES:
        raise ValueError(f"the axis `{name}` needs 1 to {MOST_VALUES} values")
    # A set's order differs from process to process.
    return sorted(values, key=label_of) if isinstance(given, set | frozenset) else values


def label_of(value: Any) -> str:
    if isinstance(value, tuple | list):
        return "x".join(map(label_of, value))
    return str(getattr(value, "__name__", value))


class Axis:
    """A parameter of a case. A dict names its values itself."""

    def __init__(self, name: str, given: Iterable[Any]) -> None:
        self.name = name
        values = values_of(name, given)
        self.by_label = {
            label_of(value): given[value] if isinstance(given, dict) else value for value in values
        }
        self.is_named = isinstance(given, dict)
        if len(self.by_label) < len(values) or any(" at 0x" in each for each in self.by_label):
            raise ValueError(
                f"the values of the axis `{name}` need distinct names that stay the same from run "
                'to run; give a dict, such as {"small": ..., "large": ...}'
            )

    def value_of(self, label: str) -> Any:
        """A text that `--param` has brought takes the type of the axis's own values."""
        if label in self.by_label:
            return self.by_label[label]
        kinds = set() if self.is_named else {type(value) for value in self.by_label.values()}
        if kinds == {str}:
            return label
        try:
            if kinds in ({tuple}, {list}):
                return kinds.pop()(map(ast.literal_eval, label.split("x")))
            value = ast.literal_eval(label)
        except (SyntaxError, ValueError):
            value = label
        if type(value) is int and kinds == {float}:
            return float(value)
        for kind in kinds:
            if type(value) is kind or (type(value) is int and hasattr(kind, "__index__")):
                return kind(value)
        raise ValueError(f"{self.name}={label} is not like its values: {', '.join(self.by_label)}")
