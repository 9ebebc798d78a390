"""`@kerf.autotune`: chooses a kernel's setting at its first call for each key, and keeps it."""

import contextlib
import functools
import inspect
import itertools
import sys
import types
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from kerf import _arrays, _native
from kerf._axes import label_of, values_of
from kerf._callbacks import with_named
from kerf._nested import arrays_in
from kerf._trials import Setting, Trials


class Autotuned:
    """Takes the place of a Triton kernel, or of a function whose keywords are the settings."""

    def __init__(
        self,
        kernel: Any,
        axes: dict[str, list[Any]],
        configs: list[Any],
        key: Sequence[str],
        options: dict[str, Any],
    ) -> None:
        self.fn = inner = kernel
        while not inspect.isfunction(inner) and hasattr(inner, "fn"):
            inner = inner.fn
        functools.update_wrapper(self, inner, updated=())
        parameters = inspect.signature(inner).parameters
        self.arg_names = [
            name for name, each in parameters.items() if each.kind < each.VAR_POSITIONAL
        ]
        self._defaults = {
            name: each.default
            for name, each in parameters.items()
            if each.default is not each.empty
        }
        for name in (*key, *options["reset_to_zero"]):
            if name not in parameters:
                raise ValueError(f"`{name}` is no parameter of {inner.__name__}")
        self._inner, self._axes, self._configs, self._key = inner, axes, configs, key
        self._options = options
        self._winners: dict[tuple[Any, ...], tuple[Setting, Any]] = {}
        self.best_config: Any = None  # of the latest call: one of `configs`, or a dict

    def __get__(self, instance: Any, _owner: Any = None) -> Any:
        is_method = instance is not None and inspect.isfunction(self.fn)
        return types.MethodType(self, instance) if is_method else self

    def __getitem__(self, grid: Any) -> Callable[..., Any]:
        return functools.partial(self.run, grid=grid, warmup=False)

    def run(self, *arguments: Any, **keywords: Any) -> Any:
        named = dict(zip(self.arg_names, arguments, strict=False)) | keywords
        arrays = [each for each in named.values() if hasattr(each, "dtype")]
        key = (
            *(named.get(name) for name in self._key),
            *(each.dtype for each in arrays),
            getattr(arrays[0], "device", None) if arrays else None,
        )
        if key not in self._winners:
            self._winners[key] = self._choose(arguments, keywords, named)
            for each in self._zeroed(named):
                _arrays.fill(each, 0)
            if hook := self._options["pre_hook"]:
                hook(named | self._winners[key][0], reset_only=True)
        setting, self.best_config = self._winners[key]
        return self._launch(arguments, keywords, setting, self.best_config)

    __call__ = run

    def _zeroed(self, named: dict[str, Any]) -> list[Any]:
        """An optional array may be None, or not be given."""
        return _arrays_among([named.get(name) for name in self._options["reset_to_zero"]])

    def _launch(
        self, arguments: Any, keywords: dict[str, Any], setting: Setting, config: Any
    ) -> Any:
        if hook := getattr(config, "pre_hook", None):
            hook(dict(zip(self.arg_names, arguments, strict=False)) | keywords | setting)
        return getattr(self.fn, "run", self.fn)(*arguments, **keywords, **setting)

    def _choose(
        self, arguments: Any, keywords: dict[str, Any], named: dict[str, Any]
    ) -> tuple[Setting, Any]:
        configs = self._configs
        if prune := self._options["early_config_prune"]:
            configs = prune(configs, dict(zip(self.arg_names, arguments, strict=False)), **keywords)
        listed = {_text_of(_setting_of(each)): each for each in configs}
        axes = _axes_of(map(_setting_of, configs)) if self._configs else self._axes
        if clash := sorted(axes.keys() & named.keys()):
            raise TypeError(f"`{clash[0]}` is a setting, so the call must not give it")
        where = with_named(self._options["where"] or (lambda: True))

        def allows(setting: Setting) -> bool:
            return (not self._configs or _text_of(setting) in listed) and bool(
                where(self._defaults | named | setting)
            )

        def config_of(setting: Setting) -> Any:
            return listed.get(_text_of(setting), setting)

        if len(configs) == 1 and allows(only := _setting_of(configs[0])):
            return only, configs[0]
        arrays = _arrays_among([*arguments, *keywords.values()])
        kept_as = self._kept_as(named, arrays, axes, listed)
        setting = _parse(_native.load_kept(kept_as), axes) if kept_as else None
        if setting is None or not allows(setting):
            trials = Trials(
                lambda setting: self._launch(arguments, keywords, setting, config_of(setting)),
                named,
                arrays,
                self._zeroed(named),
                self._options,
            )
            compile_all = functools.partial(self._compile, arguments, keywords)
            setting = trials.search(axes, allows, map(_setting_of, configs), compile_all)
            if kept_as:
                _native.keep(kept_as, _text_of(setting))
        return setting, config_of(setting)

    def _kept_as(
        self,
        named: dict[str, Any],
        arrays: list[Any],
        axes: dict[str, list[Any]],
        listed: Iterable[str],
    ) -> str:
        """All that a winner depends on. Empty if there is no source to show an edit."""
        jit = next((each for each in _layers(self.fn) if hasattr(each, "cache_key")), None)
        try:
            source = jit.cache_key if jit else _source_of(self._inner)
        except (OSError, TypeError, ValueError):
            return ""
        parts = [
            "autotune 1",
            source,
            getattr(sys.modules.get("triton"), "__version__", "") if jit else "",
            {name: list(map(label_of, axes[name])) for name in sorted(axes)},
            list(listed),
            [label_of(named.get(name)) for name in self._key],
            [(_arrays.type_name(each), _arrays.device_of(each)) for each in arrays],
            [self._options[name] for name in ("evaluations", "rtol", "atol")],
        ]
        return repr(parts)

    def _compile(self, arguments: Any, keywords: dict[str, Any], settings: list[Setting]) -> None:
        """A setting that does not compile says so when it is run."""
        mode = getattr(sys.modules.get("triton"), "AsyncCompileMode", None)
        if (
            "warmup" not in keywords
            or mode is None
            or "ignore_errors" not in inspect.signature(mode).parameters
        ):
            return
        from concurrent.futures import ThreadPoolExecutor

        # Errors must not leave this block, or Triton would stay in the mode.
        with ThreadPoolExecutor(len(settings)) as pool, mode(pool, ignore_errors=True):
            for setting in settings:
                with contextlib.suppress(Exception):
                    self.fn.run(*arguments, **keywords | {"warmup": True}, **setting)


def _source_of(function: Any) -> str:
    """With the plain values that it takes from around it."""
    around = inspect.getclosurevars(function)
    values = {**around.globals, **around.nonlocals}
    plain = {k: v for k, v in sorted(values.items()) if isinstance(v, int | float | str | None)}
    return inspect.getsource(function) + repr(plain)


def _arrays_among(arguments: list[Any]) -> list[Any]:
    # `triton.reinterpret` wraps a tensor.
    given = [each.base if type(each).__name__ == "TensorWrapper" else each for each in arguments]
    raw = getattr(sys.modules.get("pyopencl"), "MemoryObjectHolder", ())
    for each in given:
        is_memory = isinstance(each, raw) or hasattr(type(each), "__cuda_array_interface__")
        if is_memory and not _arrays.library_of(each):
            raise TypeError(
                f"kerf cannot put a {type(each).__name__} back after the search; give an array of "
                "NumPy, PyOpenCL, PyTorch, CuPy or JAX"
            )
    return arrays_in(given)


def _layers(kernel: Any) -> Iterable[Any]:
    while kernel is not None:
        yield kernel
        kernel = getattr(kernel, "fn", None)


def _setting_of(config: Any) -> Setting:
    return dict(config if isinstance(config, Mapping) else config.all_kwargs())


def _text_of(setting: Setting) -> str:
    return "\n".join(f"{name}={label_of(setting[name])}" for name in sorted(setting))


def _parse(text: str | None, axes: dict[str, list[Any]]) -> Setting | None:
    lines = (text or "").split("\n")
    found = {
        name: value
        for name, values in axes.items()
        for value in values
        if f"{name}={label_of(value)}" in lines
    }
    return found if text and len(found) == len(lines) else None


def _axes_of(settings: Iterable[Setting]) -> dict[str, list[Any]]:
    """So that the search can tell which of them are alike. One that a setting lacks is `...`."""
    listed = list(settings)
    names = dict.fromkeys(itertools.chain.from_iterable(listed))
    return {
        name: list({label_of(v): v for v in (each.get(name, ...) for each in listed)}.values())
        for name in names
    }


def autotune(
    configs: Iterable[Any] | None = None,
    key: Iterable[str] = (),
    *,
    axes: Mapping[str, Iterable[Any]] | None = None,
    where: Callable[..., object] | None = None,
    evaluations: int = 100,
    reset_to_zero: Iterable[str] | None = None,
    restore_value: Iterable[str] | None = None,
    pre_hook: Callable[..., object] | None = None,
    post_hook: Callable[..., object] | None = None,
    prune_configs_by: Mapping[str, Any] | None = None,
    rtol: float | None = None,
    atol: float | None = None,
    **timing: object,
) -> Callable[[Any], Autotuned]:
    """In place of `triton.autotune`. The settings are `configs`, or the combinations of `axes`.

    At most `evaluations` of them are tried, for each value of the arguments in `key`, each set of
    types and each device. `where` gets the settings and arguments that it names. Every array is put
    back after the search, so `restore_value` adds nothing. `pre_hook` and `post_hook` run around
    each call of the search, untimed. Of `prune_configs_by`, only `early_config_prune` is used.
    Triton's keywords for timing and caching have no effect.
    """
    if unknown := timing.keys() - {"warmup", "rep", "use_cuda_graph", "do_bench", "cache_results"}:
        raise TypeError(f"kerf.autotune takes no `{min(unknown)}`")
    if (configs is None) == (axes is None):
        raise TypeError("give either `axes` or `configs`")
    values = {name: values_of(name, given) for name, given in (axes or {}).items()}
    listed = [] if configs is None else values_of("configs", configs)
    options = {
        "where": where,
        "evaluations": evaluations,
        "reset_to_zero": list(reset_to_zero or ()),
        "pre_hook": pre_hook,
        "post_hook": post_hook,
        "early_config_prune": (prune_configs_by or {}).get("early_config_prune"),
        "rtol": rtol,
        "atol": atol,
    }
    names = [key] if isinstance(key, str) else list(key)
    return lambda kernel: Autotuned(kernel, values, listed, names, options)
