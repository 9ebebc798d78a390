"""The parts of a YAML benchmark, for a script that builds one. `kerf run` checks them."""

from typing import Any


class _Part(dict[str, Any]):
    def __getattr__(self, key: str) -> Any:
        if key not in self:
            raise AttributeError(key)
        return self[key]


class ArgValueGenerator(_Part): ...


class KernelArg(_Part): ...


class Kernel(_Part): ...


class Timer(_Part): ...


class Suite(_Part): ...


dict_to_KernelArg = KernelArg
dict_to_Kernel = Kernel
dict_to_Suite = Suite
