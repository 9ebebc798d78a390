"""Copies, fills and describes the arrays of NumPy, PyOpenCL, PyTorch, CuPy and JAX."""

import math
import sys
from collections.abc import Callable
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
INTEGERS = ("bool", "int8", "int16", "int32", "int64")
PLAIN = (tuple, list, dict, int, float)
DELAY_SOURCE = """extern "C" __global__ void delay(long long cycles) {
  for (const long long start = clock64(); clock64() - start < cycles;) continue;
}"""


def library_of(value: Any) -> str | None:
    """None for anything but a dense array. It imports nothing."""
    if isinstance(value, PLAIN):
        return None
    for name, kind in CLASSES.items():
        if isinstance(value, getattr(sys.modules.get(name), kind, ())):
            is_dense = name != "torch" or getattr(value, "layout", 0) is sys.modules[name].strided
            return name if is_dense else None
    return "numpy" if isinstance(value, np.ndarray) else None


def is_plain(array: Array) -> bool:
    """A subclass could put its work off until it is read."""
    library = library_of(array) or "numpy"
    if library == "torch" and type(array) is sys.modules["torch"].nn.Parameter:
        return True
    return library == "jax" or type(array) is getattr(
        sys.modules[library], CLASSES.get(library, "ndarray")
    )


def is_writable(array: Array) -> bool:
    library = library_of(array)
    if library == "torch":  # one that is expanded has several elements in one place
        return all(step or size < 2 for size, step in zip(array.shape, array.stride(), strict=True))
    if library == "numpy":
        return bool(array.flags.writeable)
    return library not in (None, "jax") and not _has_gaps_on_opencl(array)


def _has_gaps_on_opencl(array: Array) -> bool:
    """PyOpenCL can neither copy nor read such a view, but only the buffer that holds it."""
    return library_of(array) == "pyopencl.array" and not array.flags.forc


def _buffer_of(array: Array) -> Array:
    return type(array)(array.queue, array.base_data.size, np.uint8, data=array.base_data)


def _lanes(array: Array) -> list[str]:
    """PyOpenCL gives a vector of three a fourth field, which may hold anything."""
    return [name for name in getattr(array.dtype, "names", None) or () if name != "padding0"]


def type_name(array: Array) -> str:
    """Of a vector type, such as float4, that of its lanes."""
    kinds = {array.dtype[name] for name in _lanes(array)}
    return str(kinds.pop() if len(kinds) == 1 else array.dtype).removeprefix("torch.")


def roundoff(array: Array) -> float:
    """0 for integers."""
    return ROUNDOFF.get(type_name(array)[:11], 0)


def is_real(array: Array) -> bool:
    """Of a floating type that its library can compute in."""
    is_half_on_opencl = library_of(array) == "pyopencl.array" and type_name(array) == "float16"
    is_packed = type_name(array) == "complex32" or _lanes(array) or _has_gaps_on_opencl(array)
    return 0 < roundoff(array) < 2**-7 and not is_half_on_opencl and not is_packed


def shares_memory(one: Array, other: Array) -> bool:
    """Whether they may."""
    library = library_of(one)
    if library != library_of(other) or library == "jax":
        return one is other
    if library == "torch":
        return bool(one.untyped_storage().data_ptr() == other.untyped_storage().data_ptr())
    if library == "pyopencl.array":
        return bool(one.base_data == other.base_data)
    return bool(sys.modules[library or "numpy"].may_share_memory(one, other))


def with_same_strides(how: Callable[[Array], Array], array: Array) -> Array:
    """What `how` makes of each element. A library's own copy would close the gaps between them."""
    library = library_of(array)
    if library == "torch" and array.is_contiguous():
        return how(array)
    if library not in ("torch", "numpy", "cupy") or 0 in array.shape or not is_plain(array):
        return how(array)
    steps = array.stride() if library == "torch" else [s / array.itemsize for s in array.strides]
    span = 1 + sum((size - 1) * step for size, step in zip(array.shape, steps, strict=True))
    if span == math.prod(array.shape) or any(step < 0 or step % 1 for step in steps):
        return how(array)
    if library == "torch":
        made = how(array.detach().as_strided([span], [1])).as_strided(array.shape, steps)
        return made.requires_grad_(array.requires_grad)
    view = sys.modules[library].lib.stride_tricks.as_strided
    made = how(view(array, (int(span),), (array.itemsize,)))
    return view(made, array.shape, tuple(int(step) * made.itemsize for step in steps))


def copy(array: Array) -> Array:
    """It takes its turn on the current stream or the array's queue, and waits for nothing else."""
    library = library_of(array)
    if library == "torch":
        return array.detach().clone().requires_grad_(array.requires_grad)
    if _has_gaps_on_opencl(array):
        layout = {"offset": array.offset, "strides": array.strides}
        data = _buffer_of(array).copy().base_data
        return type(array)(array.queue, array.shape, array.dtype, data=data, **layout)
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
    is_kept = library == "pyopencl.array" or (library == "jax" and wider == "float64")
    if wider is None or is_kept or _lanes(array):
        return copy(array)
    if library == "torch":
        made = array.detach().to(getattr(sys.modules["torch"], wider))
        return made.requires_grad_(array.requires_grad)
    with np.errstate(all="ignore"):  # an output may hold anything before it is written
        return array.astype(wider)


def assign(array: Array, values: Array) -> None:
    if library_of(array) == "torch":
        array.data.copy_(values.data)  # through `detach`, autograd would take it for a change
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
        array.data.fill_(value)
    elif library_of(array) == "pyopencl.array":
        pattern = np.array([value]).astype(array.dtype)
        sys.modules["pyopencl"].enqueue_fill_buffer(
            array.queue, array.base_data, pattern, array.offset, array.nbytes
        )
    else:
        array.fill(value)


def poison(array: Array) -> None:
    fill(array, math.nan if roundoff(array) else 0x55)


def can_come_late(array: Array) -> bool:
    """Whether it can be filled in its turn on a stream. A packed type, such as float4, cannot."""
    library = library_of(array)
    return (
        (library == "cupy" or (library == "torch" and array.is_cuda))
        and is_writable(array)
        and (roundoff(array) > 0 or type_name(array).removeprefix("u") in INTEGERS)
    )


def delay_stream(array: Array) -> None:
    """Keeps the current stream of its card busy for some milliseconds, and returns at once."""
    cycles = 4_000_000
    if library_of(array) == "torch":
        with sys.modules["torch"].cuda.device(array.device):
            sys.modules["torch"].cuda._sleep(cycles)
    else:
        with array.device:
            sys.modules["cupy"].RawKernel(DELAY_SOURCE, "delay")((1,), (1,), (np.int64(cycles),))


def gradient_of(array: Array) -> Array | None:
    """What a backward pass has left on a tensor of PyTorch's."""
    gradient = array.grad if library_of(array) == "torch" and array.is_leaf else None
    return gradient if library_of(gradient) else None


def queues_of(arrays: list[Array]) -> set[Any]:
    return {each.queue for each in arrays if library_of(each) == "pyopencl.array"}


def device_of(array: Array) -> str:
    library = library_of(array)
    if library == "torch" and array.is_cuda:
        return str(sys.modules["torch"].cuda.get_device_name(array.device))
    if library == "pyopencl.array":
        return f"{array.queue.device.name} {array.queue.device.driver_version}"
    if library == "cupy":
        return str(sys.modules["cupy"].cuda.runtime.getDeviceProperties(array.device.id)["name"])
    return str(array.device.device_kind) if library == "jax" else "host"


def on_host(array: Array) -> Array:
    library = library_of(array)
    if library == "torch":
        return exact(array).cpu().resolve_conj().numpy()
    if _has_gaps_on_opencl(array):
        whole = _buffer_of(array).get()
        values = np.ndarray(array.shape, array.dtype, whole, array.offset, array.strides)
    else:
        values = array.get() if library in ("cupy", "pyopencl.array") else np.asarray(array)
    if _lanes(array) and roundoff(array):
        return np.stack([values[name] for name in _lanes(array)], -1)
    return values


def exact(array: Array) -> Array:
    """In a type that has all arithmetic, and holds the same values."""
    if roundoff(array) < 2**-20:
        return array.detach() if library_of(array) == "torch" else array
    if library_of(array) == "torch":
        return array.detach().cfloat() if array.is_complex() else array.detach().float()
    return array.astype("float32")
