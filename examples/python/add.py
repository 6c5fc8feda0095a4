"""The add workload's formula in six ways. It needs a GPU, and all five GPU libraries."""

import cupy
import jax
import numba
import numpy as np
import torch
import triton
import triton.language as tl

import breakeven

np.row_stack = np.vstack  # numba-cuda 0.30 needs this name, which NumPy 2.5 lacks


def add(a, b):
    return a / (a * a) + b / (b * b)


@triton.jit
def kernel(a, b, out, n):
    i = tl.program_id(0) * 1024 + tl.arange(0, 1024)
    x, y = tl.load(a + i, i < n), tl.load(b + i, i < n)
    tl.store(out + i, x / (x * x) + y / (y * y), i < n)


def with_triton(a, b):
    out = torch.empty_like(a)
    kernel[(triton.cdiv(len(a), 1024),)](a, b, out, len(a))
    return out


result = breakeven.measure(
    name="add",
    make=lambda n, rng: (1 + rng.random(n, np.float32), 1 + rng.random(n, np.float32)),
    cpu={"numpy": add},
    gpu={
        "cupy": breakeven.cupy(cupy.fuse(add)),
        "torch": breakeven.torch(add),
        "numba": breakeven.numba(numba.vectorize("f4(f4, f4)", target="cuda")(add)),
        "triton": breakeven.torch(with_triton),
        "jax": breakeven.jax(jax.jit(add)),
    },
    sizes=[10**3, 10**5, 10**7],
)
print(result)
raise SystemExit(0 if result.ok else 1)
