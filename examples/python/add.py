"""The add workload's formula in six ways. It needs a GPU, and all five GPU libraries."""

import cupy
import jax
import numpy as np
import torch
import triton
import triton.language as tl
from numba import cuda

import breakeven

BLOCK = 1024
np.row_stack = np.vstack  # numba-cuda 0.30 needs this name, which NumPy 2.5 lacks


def add(a, b):
    return a / (a * a) + b / (b * b)


@cuda.jit
def numba_kernel(a, b, out):
    i = cuda.grid(1)
    if i < out.size:
        out[i] = a[i] / (a[i] * a[i]) + b[i] / (b[i] * b[i])


def with_numba(a, b):
    out = cuda.device_array_like(a)
    numba_kernel.forall(out.size)(a, b, out)
    return out


@triton.jit
def triton_kernel(a, b, out, n, BLOCK: tl.constexpr):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    x, y = tl.load(a + i, i < n), tl.load(b + i, i < n)
    tl.store(out + i, x / (x * x) + y / (y * y), i < n)


def with_triton(a, b):
    out = torch.empty_like(a)
    triton_kernel[(triton.cdiv(len(a), BLOCK),)](a, b, out, len(a), BLOCK)
    return out


result = breakeven.measure(
    name="add",
    make=lambda n, rng: (1 + rng.random(n, np.float32), 1 + rng.random(n, np.float32)),
    cpu={"numpy": add},
    gpu={
        "cupy": breakeven.cupy(cupy.fuse(add)),
        "torch": breakeven.torch(add),
        "numba": breakeven.numba(with_numba),
        "triton": breakeven.torch(with_triton),
        "jax": breakeven.jax(jax.jit(add)),
    },
    sizes=[10**3, 10**5, 10**7],
)
print(result)
raise SystemExit(0 if result.ok else 1)
