"""The examples: their CPU rows anywhere, and all of their rows on a GPU."""

import numpy as np
import pytest
from running import BUILD, built_with, measure, require, why_no_gpu
from scipy import sparse

pytestmark = pytest.mark.skipif(not built_with("BREAKEVEN_CUDA=1"), reason="the examples need CUDA")

COPYING = {"e2e_pageable", "e2e_page_locked"}
MULTI = {"multi_one_thread", "multi_openmp", "multi_threads"}
SPLIT = COPYING | MULTI | {"e2e_overlapped", "e2e_staged", "e2e_zero_copy"}
# An awkward size that makes several pieces, and the rows that a GPU adds.
EXAMPLES = {
    "saxpy": (700_001, SPLIT | {"gpu_per_thread"}),
    "blur": (301, COPYING | MULTI | {"gpu_columns", "gpu_rows"}),
    "spmv": (20_011, COPYING | {"gpu_eight_a_row", "gpu_cusparse"}),
    "gemm": (601, SPLIT | {"gpu_tiled", "gpu_cublas"}),
    "sort": (100_003, COPYING | {"gpu_thrust"}),
    "nbody": (3001, SPLIT | {"gpu_tiled"}),
    "softmax": (1003, SPLIT | {"gpu_warp_a_row"}),
}


def example(name):
    require((BUILD / "examples" / name).exists(), "cuBLAS and cuSPARSE")
    return BUILD / "examples" / name


@pytest.mark.parametrize("name", EXAMPLES)
def test_every_row_is_right(name):
    size, on_gpu = EXAMPLES[name]
    outcome = measure(example(name), f"^{name}/", f"--sizes=1,33,{size}", "--devices=0,0")
    outcome.assert_all_right()
    assert any(row.get("threaded") for row in outcome.rows)
    assert {variant for variant in outcome.variants if not variant.startswith("cpu_")} == (
        set() if why_no_gpu() else on_gpu
    )


def test_a_product_of_files_matches_numpy(tmp_path):
    a, b = np.random.default_rng(1).uniform(-1, 1, (2, 37, 37)).astype(np.float32)
    np.save(tmp_path / "a.npy", a)
    np.save(tmp_path / "b.npy", np.asfortranarray(b))
    flags = ["--input=b=b.npy", "--input=a=a.npy", "--output=c.npy"]
    outcome = measure(example("gemm"), "/cpu_", *flags, cwd=tmp_path)
    outcome.assert_all_right()
    assert outcome.rows[0]["operations"] == 2 * 37**3
    np.testing.assert_allclose(np.load(tmp_path / "c.npy"), a @ b, atol=1e-4)


def test_a_sparse_matrix_from_files_matches_scipy(tmp_path):
    matrix = sparse.random(50, 50, 0.1, "csr", np.float32, random_state=2)
    x = np.linspace(-1, 1, 50, dtype=np.float32)
    arrays = {"starts": matrix.indptr, "columns": matrix.indices, "values": matrix.data, "x": x}
    for name, values in arrays.items():
        np.save(tmp_path / f"{name}.npy", values)
    flags = [f"--input={name}={name}.npy" for name in arrays]
    outcome = measure(example("spmv"), "/cpu_", *flags, "--output=y.npy", cwd=tmp_path)
    outcome.assert_all_right()
    assert outcome.rows[0]["upload_bytes"] == sum(values.nbytes for values in arrays.values())
    np.testing.assert_allclose(np.load(tmp_path / "y.npy"), matrix @ x, atol=1e-6)


def test_halves_from_a_file_set_both_axes(tmp_path):
    logits = np.random.default_rng(3).normal(0, 2, (5, 70)).astype(np.float16)
    np.save(tmp_path / "in.npy", logits)
    outcome = measure(example("softmax"), "/cpu_", "--input=in.npy", "--output=out.npy", cwd=tmp_path)
    assert [row["name"] for row in outcome.rows] == ["softmax/cpu_openmp/f16/n:5/width:70/manual_time"]
    powers = np.exp(logits.astype(float))
    np.testing.assert_allclose(
        np.load(tmp_path / "out.npy"), powers / powers.sum(1, keepdims=True), 1e-3, 1e-7
    )


@pytest.mark.usefixtures("gpu")
def test_a_tile_that_cannot_be_launched_is_left_out():
    outcome = measure(example("gemm"), "^gemm/(gpu_tiled|e2e_pageable)", "--sizes=128", "--axis=tile=16,64")
    outcome.assert_all_right()
    assert [row.get("tile") for row in outcome.rows] == [16, None]
    assert 0 < outcome.rows[0]["of_fma_limit"] < 1
    assert "cannot launch" in outcome.context["breakeven_left_out"][0]["reason"]
