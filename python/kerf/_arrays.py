"""The few operations that checking needs, on the arrays of NumPy, PyOpenCL, PyTorch, CuPy and JAX.

Values stay on their device wherever its library can compare them there.
"""

import math
import sys
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

Array = Any

# Half the gap between 1 and the next number.
ROUNDOFF = {
    "float64": 2**-53,
    "complex128": 2**-53,
    "float32": 2**-24,
    "complex64": 2**-24,
    "float16": 2**-11,
    "complex32": 2**-11,
    "bfloat16": 2**-8,
    "float8_e4m3": 2**-4,
    "float8_e5m2": 2**-3,
}
CLASSES = {"torch": "Tensor", "cupy": "ndarray", "jax": "Array", "pyopencl.array": "Array"}


def library_of(value: object) -> str | None:
    """None for anything but an array. It imports nothing."""
    for name, kind in CLASSES.items():
        if isinstance(value, getattr(sys.modules.get(name), kind, ())):
            return name
    return "numpy" if isinstance(value, np.ndarray) else None


def is_plain(array: Array) -> bool:
    """A subclass could put its work off until it is read."""
    library = library_of(array) or "numpy"
    return library == "jax" or type(array) is getattr(
        sys.modules[library], CLASSES.get(library, "ndarray")
    )


def is_writable(array: Array) -> bool:
    library = library_of(array)
    if library == "torch":  # one that is expanded has several elements in one place
        return str(array.layout) == "torch.strided" and 0 not in array.stride()
    return library not in (None, "jax") and (library != "numpy" or array.flags.writeable)


def type_name(array: Array) -> str:
    return str(array.dtype).removeprefix("torch.")


def roundoff(array: Array) -> float:
    """0 for integers."""
    return ROUNDOFF.get(type_name(array)[:11], 0)


def is_real(array: Array) -> bool:
    """Of a floating type that its library can compute in."""
    is_half_on_opencl = library_of(array) == "pyopencl.array" and type_name(array) == "float16"
    return 0 < roundoff(array) < 2**-7 and not is_half_on_opencl


def map_arrays(function: Callable[[Array], Array], value: Any, done: dict[int, Any]) -> Any:
    """Through tuples, lists and dicts. An array that comes twice stays one array."""
    if library_of(value):
        if id(value) not in done:
            done[id(value)] = function(value)
        return done[id(value)]
    if type(value) in (tuple, list):
        return type(value)(map_arrays(function, each, done) for each in value)
    if type(value) is dict:
        return {key: map_arrays(function, each, done) for key, each in value.items()}
    return value


def arrays_in(value: Any, with_numbers: bool = False) -> list[Array]:
    if isinstance(value, Mapping):
        value = [value[key] for key in sorted(value, key=str)]
    if isinstance(value, tuple | list):
        return [array for each in value for array in arrays_in(each, with_numbers)]
    if with_numbers and isinstance(value, int | float | complex | np.generic):
        return [np.asarray(value)]
    return [value] if library_of(value) else []


def copy(array: Array) -> Array:
    """It takes its turn on the current stream or the array's queue, and waits for nothing else."""
    library = library_of(array)
    if library == "torch":
        return array.detach().clone().requires_grad_(array.requires_grad)
    return array.copy("K") if library in ("numpy", "cupy") else array.copy()


def compute(array: Array, formula: Callable[[Array], Array]) -> Array:
    """A new array of the same type, whatever the formula would promote it to."""
    if not is_real(array):
        return copy(array)
    if library_of(array) == "torch":
        return formula(array.detach()).requires_grad_(array.requires_grad)
    with np.errstate(all="ignore"):  # an output may hold anything before it is written
        made = formula(array)
    if library_of(array) == "numpy":
        return np.asanyarray(made, array.dtype)
    return made if made.dtype == array.dtype else made.astype(array.dtype)


def widen(array: Array) -> Array:
    """A copy in the next higher precision, where a library's functions are likely to follow."""
    wider = {"float16": "float32", "bfloat16": "float32", "float32": "float64"}.get(
        type_name(array)
    )
    library = library_of(array)
    if wider is None or library == "pyopencl.array" or (library == "jax" and wider == "float64"):
        return copy(array)
    if library == "torch":
        made = array.detach().to(getattr(sys.modules["torch"], wider))
        return made.requires_grad_(array.requires_grad)
    with np.errstate(all="ignore"):  # an output may hold anything before it is written
        return array.astype(wider)


def assign(array: Array, values: Array) -> None:
    if library_of(array) == "torch":
        array.detach().copy_(values.detach())
    elif library_of(array) == "pyopencl.array":
        sys.modules["pyopencl"].enqueue_copy(
            array.queue,
            array.base_data,
            values.base_data,
            byte_count=array.nbytes,
            src_offset=values.offset,
            dst_offset=array.offset,
        )
    else:
        array[...] = values


def second_half(array: Array) -> Array | None:
    """A view that can be written, along its first axis; None if there is no such view."""
    library = library_of(array)
    if not is_writable(array) or not array.shape or array.shape[0] < 2 or 0 in array.shape:
        return None
    if library == "pyopencl.array" and not array.flags.c_contiguous:
        return None
    return (array.detach() if library == "torch" else array)[array.shape[0] // 2 :]


def fill(array: Array, value: float) -> None:
    if library_of(array) == "torch":
        array.detach().fill_(value)
    elif library_of(array) == "pyopencl.array":
        pattern = np.array([value]).astype(array.dtype)
        sys.modules["pyopencl"].enqueue_fill_buffer(
            array.queue, array.base_data, pattern, array.offset, array.nbytes
        )
    else:
        array.fill(value)


def poison(array: Array) -> None:
    fill(array, math.nan if roundoff(array) else 0x55)


def wait_for(value: Any) -> None:
    """JAX computes in threads of its own, which no wait for a device covers."""
    if jax := sys.modules.get("jax"):
        jax.block_until_ready([each for each in arrays_in(value) if library_of(each) == "jax"])


def device_of(array: Array) -> str:
    library = library_of(array)
    if library == "torch" and array.is_cuda:
        return str(sys.modules["torch"].cuda.get_device_name(array.device))
    if library == "pyopencl.array":
        return f"{array.queue.device.name} {array.queue.device.driver_version}"
    if library == "cupy":
        return str(sys.modules["cupy"].cuda.runtime.getDeviceProperties(array.device.id)["name"])
    return str(array.device.device_kind) if library == "jax" else "host"


def _on_host(array: Array) -> Array:
    library = library_of(array)
    if library == "torch":
        return _exact(array).cpu().resolve_conj().numpy()
    return array.get() if library in ("cupy", "pyopencl.array") else np.asarray(array)


def _exact(array: Array) -> Array:
    """In a type that has all arithmetic, and holds the same values."""
    if roundoff(array) < 2**-20:
        return array.detach() if library_of(array) == "torch" else array
    return array.detach().float() if library_of(array) == "torch" else array.astype("float32")


def _comparable(*arrays: Array) -> tuple[Any, list[Array]]:
    """The module whose functions take them all."""
    first = library_of(arrays[0]) or ""
    stays = first in ("torch", "cupy") and all(
        library_of(each) == first and each.device == arrays[0].device for each in arrays
    )
    moved = [_exact(each if stays else _on_host(each)) for each in arrays]
    return (sys.modules[first] if stays else np), moved


def typical_size(array: Array) -> float:
    """The root of the mean square, without what is not finite or marks an absent value."""
    if 0 in array.shape or not roundoff(array):
        return 0
    module, (values,) = _comparable(array)
    sizes = abs(values)
    sizes = module.where(sizes < 1e19, sizes, 0)
    if (largest := float(sizes.max())) == 0:
        return 0
    return largest * math.sqrt(float(((sizes / largest) ** 2).mean()))


def worst_error(
    got: Array, wanted: Array, floor: float, share: float = 1, only_finite: bool = False
) -> float:
    """The greatest |got - wanted| / (floor + share * |wanted|).

    It is infinite for integers that differ, and where just one of the two is not finite, unless
    `only_finite` passes over the values at which `wanted` is not.
    """
    if 0 in wanted.shape:
        return 0
    module, (got, wanted) = _comparable(got, wanted)
    if not roundoff(wanted) and (floor == 0 or "bool" in type_name(wanted) + type_name(got)):
        return 0 if bool((got == wanted).all()) else math.inf
    if not roundoff(wanted):
        got, wanted = got * 1.0, wanted * 1.0  # or an unsigned difference would wrap
    with np.errstate(all="ignore"):
        errors = abs(got - wanted) / (abs(wanted) * share + floor)
        if (worst := float(errors.max())) < math.inf:
            return worst
        agree = (got == wanted) | (module.isnan(got) & module.isnan(wanted))
        if only_finite:
            agree |= ~module.isfinite(wanted)
        worst = float(module.where(agree, 0, errors).max())
    return math.inf if math.isnan(worst) else worst
