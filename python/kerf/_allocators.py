"""Gives back the device memory that libraries keep for later allocations."""

import gc
import sys


def release_device_memory() -> None:
    """The next launch's arrays then lie at the place that it draws, and not where these lay."""
    gc.collect()
    if (torch := sys.modules.get("torch")) and torch.cuda.is_initialized():
        torch.cuda.empty_cache()
    if cupy := sys.modules.get("cupy"):
        cupy.get_default_memory_pool().free_all_blocks()
