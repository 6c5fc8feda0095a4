"""How true are the GPU's times? This measures kernels that spin for a known time, through two libraries."""

import cupy
import numpy as np
import torch

import breakeven

# A spin counts cycles, since the GPU's nanosecond timer moves in coarse steps. Its size is its cycles.
cupy_spin = cupy.RawKernel(
    """extern "C" __global__ void spin(long long cycles) {
      for (const long long end = clock64() + cycles; clock64() < end;) {}
    }""",
    "spin",
)


def with_cupy(cycles):
    cupy_spin((1,), (1,), (np.int64(cycles),))
    return cycles


def with_torch(cycles):
    torch.cuda._sleep(cycles)
    return cycles


def measure(sizes):
    gpu = {"cupy": breakeven.cupy(with_cupy), "torch": breakeven.torch(with_torch)}
    result = breakeven.measure(name="spin", make=lambda n, _: n, cpu={"same": int}, gpu=gpu, sizes=sizes)
    return {(row["variant"], row["n"]): row for row in result.rows if row["kind"] == "gpu"}


mhz = measure([1])["gpu_cupy", 1]["clock_mhz"]
rows = measure([1, round(10 * mhz), round(100 * mhz)])
for (variant, cycles), row in rows.items():
    if cycles > 1:
        us = (row["real_time"] - rows[variant, 1]["real_time"]) / 1000
        print(f"{variant}: a spin of {cycles / row['clock_mhz']:.2f} µs reads {us:.2f} µs")
