"""`@kerf.case`: the families of a case file."""

import inspect
import traceback
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from kerf._axes import Axis
from kerf._callbacks import with_named

Function = TypeVar("Function", bound=Callable[..., object])
Test = Callable[..., object]
Texts = dict[str, str]


@dataclass
class Family:
    name: str
    setup: Callable[..., object]
    axes: list[Axis]
    where: Test | None
    tags: dict[str, Test | None]
    module: str  # whose top level has registered it, perhaps through another's function

    def values_of(self, texts: Texts) -> dict[str, Any]:
        return {axis.name: axis.value_of(texts[axis.name]) for axis in self.axes}

    def on_texts(self, test: Test) -> Callable[[Texts], bool]:
        """A test gets the parameters that it names."""
        call = with_named(test)
        return lambda texts: bool(call(self.values_of(texts)))


# In a worker, those of the file that is being loaded; elsewhere nothing is registered.
registering: list[list[Family]] = []


def case(
    name: str,
    /,
    *,
    tags: str | Iterable[str] | Mapping[str, Test | None] = (),
    where: Test | None = None,
    tune: str | Iterable[str] = (),
    **axes: Iterable[Any],
) -> Callable[[Function], Function]:
    """Makes a function the setup of a family of cases, one for each combination of the axes.

    `kerf run` calls it once a launch, with a `State` and the parameters by name. It must call
    `state.measure`. `where` rules combinations out. In a dict of `tags`, each has a test of the
    parameters, or None. `tune` names the axes that `kerf tune` is to choose among.
    """
    if not isinstance(name, str):
        raise TypeError('a case needs a name: write @kerf.case("group/name")')
    tests = dict(tags) if isinstance(tags, Mapping) else dict.fromkeys(_listed(tags))
    for setting in _listed(tune):
        if setting not in axes:
            raise ValueError(f"{name}: `tune` names `{setting}`, which is no axis")
        tests[f"tune:{setting}"] = None
    made = [Axis(axis, values) for axis, values in axes.items()]

    def register(setup: Function) -> Function:
        try:
            inspect.signature(setup).bind(None, **axes)
        except TypeError as error:
            wanted = ", ".join(["state", *axes])
            raise TypeError(f"the function of {name} must take ({wanted}): {error}") from None
        if registering:
            frames = (frame for frame, _ in traceback.walk_stack(inspect.currentframe()))
            top = next((each for each in frames if each.f_code.co_name == "<module>"), None)
            module = top.f_globals.get("__name__", "") if top else ""
            registering[-1].append(Family(name, setup, made, where, tests, module))
        return setup

    return register


def _listed(names: str | Iterable[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)
