"""Is the GPU worth it for a Python function, and from what size?

`search` finds that size, and `measure` times the sizes that you name. Both check every result against the
first CPU function's. `cupy`, `torch`, `numba` and `jax` wrap a function that wants that library's arrays.
"""

from breakeven.api import measure, search
from breakeven.libraries import GpuFunction, cupy, jax, numba, torch
from breakeven.result import Result

__all__ = ["GpuFunction", "Result", "cupy", "jax", "measure", "numba", "search", "torch"]
