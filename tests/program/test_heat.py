"""heat2d and heat3d, as a user runs them."""

import h5py
import numpy as np
import pytest
from running import BENCH, BUILD, ROOT, measure, mpirun, run

NO_GPU = {"CUDA_VISIBLE_DEVICES": "-1"}
CPU = ["cpu_scalar", "cpu_simd", "cpu_omp", "cpu_tuned"]
GPU = ["gpu_launch", "gpu_shared", "gpu_graph", "gpu_grid_sync", "gpu_tuned"]
WRAPPED = ["e2e_pageable", "e2e_page_locked", "multi_one_thread", "multi_threads", "multi_openmp"]


def stepped(grid, steps):
    """The definition, in NumPy: the terms are added in order of address."""
    before = [tuple(-np.eye(grid.ndim, dtype=int)[axis]) for axis in range(grid.ndim)]
    offsets = [*before, (0,) * grid.ndim, *(tuple(-i for i in offset) for offset in reversed(before))]
    for _ in range(steps):
        padded = np.pad(grid, 1, mode="edge")
        terms = [
            padded[tuple(slice(1 + i, 1 + i + side) for i, side in zip(offset, grid.shape, strict=True))]
            for offset in offsets
        ]
        grid = sum(terms[1:], terms[0])
        if grid.dtype.kind == "f":
            grid *= grid.dtype.type(1) / grid.dtype.type(len(terms))
    return grid


def random_grid(shape, dtype):
    return (np.random.default_rng(1).random(shape) * 2**31).astype(dtype)


@pytest.mark.parametrize(
    ("workload", "sizes", "cells", "operations"),
    [
        ("heat2d", "1,3,4,99,100,1000", [1, 4, 81, 100, 961], 5),
        ("heat3d", "7,8,999,1000", [1, 8, 729, 1000], 7),
    ],
)
def test_a_size_gives_the_largest_square_or_cube(workload, sizes, cells, operations):
    outcome = measure(BENCH, f"^{workload}/", f"--sizes={sizes}", "--steps=3", env=NO_GPU)
    outcome.assert_all_right()
    assert [row["n"] for row in outcome.rows] == [n for n in cells for _ in CPU]
    assert outcome.variants == CPU * len(cells)
    assert outcome.rows[-1]["operations"] == operations * cells[-1] * 3


def test_large_sizes_are_rounded_exactly():
    sizes = f"--sizes={2**26 - 1},2^26,{2**27 - 1},2^27"
    listed = run(
        BENCH, "--benchmark_filter=heat.d/cpu_scalar", sizes, "--memory_limit=8GiB", "--benchmark_list_tests"
    )
    cells = [int(name.split("/")[3].removeprefix("n:")) for name in listed.out.split()]
    assert cells == [8191**2, 8192**2, 11585**2, 406**3, 511**3, 512**3]


def test_every_row_is_right(with_gpu):
    flags = ["--sizes=1,90000", "--steps=0,21", "--types=all", "--devices=0,0,0"]
    outcome = measure(with_gpu, "^heat[23]d/(gpu|e2e|multi)", *flags)
    outcome.assert_all_right()
    assert set(outcome.variants) == {*(GPU if with_gpu == BENCH else ["gpu_tuned"]), *WRAPPED}


@pytest.mark.parametrize("dtype", [np.float32, np.float64, np.uint32])
@pytest.mark.parametrize("shape", [(37, 53), (1, 9), (9, 1), (5, 11, 23), (3, 1, 4)], ids=str)
def test_a_grid_from_a_file_matches_numpy(shape, dtype, tmp_path):
    grid = random_grid(shape, dtype)
    np.save(tmp_path / "in.npy", np.asfortranarray(grid) if dtype == np.float64 else grid)
    flags = ["--input=in.npy", "--output=out.npy", "--steps=7"]
    outcome = measure(BENCH, f"^heat{len(shape)}d/cpu_tuned", *flags, cwd=tmp_path, env=NO_GPU)
    outcome.assert_all_right()
    assert outcome.rows[0]["n"] == grid.size
    np.testing.assert_array_equal(np.load(tmp_path / "out.npy"), stepped(grid, 7), strict=True)


@pytest.mark.parametrize("variant", ["gpu_tuned", "multi_threads"])
@pytest.mark.parametrize("shape", [(301, 700), (90, 70, 66)], ids=str)
def test_an_hdf5_grid_on_the_gpu_matches_numpy(shape, variant, with_gpu, tmp_path):
    grid = random_grid(shape, np.float32)
    with h5py.File(tmp_path / "in.h5", "w") as file:
        file["grid"] = grid
    flags = ["--input=in.h5", "--output=out.npy", "--steps=19", "--devices=0,0,0"]
    measure(with_gpu, f"^heat{len(shape)}d/{variant}", *flags, cwd=tmp_path).assert_all_right()
    np.testing.assert_array_equal(np.load(tmp_path / "out.npy"), stepped(grid, 19), strict=True)


@pytest.mark.parametrize(
    ("workload", "shape"), [("heat2d", (3, 4, 5)), ("heat2d", (12,)), ("heat3d", (3, 4))]
)
def test_a_file_of_another_rank_is_refused(workload, shape, tmp_path):
    np.save(tmp_path / "in.npy", random_grid(shape, np.float32))
    outcome = measure(BENCH, f"^{workload}/", "--input=in.npy", cwd=tmp_path, env=NO_GPU)
    outcome.assert_refused("in.npy has " + " x ".join(map(str, shape)))


def test_ranks_take_slabs(tmp_path):
    grid = random_grid((23, 6, 17), np.uint32)
    np.save(tmp_path / "in.npy", grid)
    flags = ["--input=in.npy", "--output=out.npy", "--steps=30"]
    measure(mpirun(3, BENCH), "^heat3d/ranks_cpu", *flags, cwd=tmp_path).assert_all_right()
    np.testing.assert_array_equal(np.load(tmp_path / "out.npy"), stepped(grid, 30), strict=True)


@pytest.mark.usefixtures("gpu")
def test_the_poisson_example_finds_the_known_solution():
    outcome = run(BUILD / "examples" / "poisson")
    assert outcome.status == 0, outcome.out + outcome.err
    assert "The largest error is 1.06" in outcome.out


@pytest.mark.parametrize(("stencil", "shape", "read"), [("2D", "8, 8", "0, 0, 1"), ("3D", "8, 8, 8", "0, 1")])
def test_a_read_with_the_wrong_number_of_offsets_is_one_clear_error(nvcc, tmp_path, stencil, shape, read):
    (tmp_path / "rule.cu").write_text(f"""#include <breakeven/grid_stencil.cuh>
struct Rule {{ __device__ float operator()(const auto& u) const {{ return u({read}); }} }};
void step(std::span<float> in, std::span<float> out) {{
  breakeven::Stencil{stencil}<float, Rule>({{{shape}}})(in, out, 1);
}}""")
    outcome = run(
        nvcc, "-std=c++20", f"-I{ROOT}", f"-I{ROOT}/kernels/include", "-ptx", "rule.cu", cwd=tmp_path
    )
    assert "u(dy, dx) in two dimensions" in outcome.err and "1 error detected" in outcome.err
