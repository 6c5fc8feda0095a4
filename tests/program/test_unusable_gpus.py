"""Configuring and running where `nvidia-smi` answers, but the driver or the GPU is of no use to CUDA."""

import os

import pytest
from running import BENCH, ROOT, measure, run

pytestmark = pytest.mark.usefixtures("nvcc")


@pytest.mark.parametrize(
    ("capabilities", "driver", "architectures", "notice"),
    [
        ("8.6 9.0 8.6", "99.0", "86;90", None),
        ("8.0", "11.4", "80", "driver is for CUDA 11.4, too old"),
        ("6.1", "99.0", "75-virtual;90", "6.1 will not be used"),
        ("99.0 [N/A]", "99.0", "75-virtual;90", "does not know compute capability 99.0"),
    ],
)
def test_configuring_chooses_what_the_toolkit_can_build(
    nvcc, tmp_path, capabilities, driver, architectures, notice
):
    (tmp_path / "nvidia-smi").write_text(f"""#!/bin/sh
set -f
if [ $# = 0 ]; then echo "| CUDA Version: {driver} |"; else printf '%s\\n' {capabilities}; fi
""")
    (tmp_path / "nvidia-smi").chmod(0o755)
    (tmp_path / "CMakeLists.txt").write_text(f"""cmake_minimum_required(VERSION 3.25)
project(probe CXX)
include("{ROOT}/cmake/cuda.cmake")
""")
    flags = [f"-S{tmp_path}", f"-B{tmp_path}/build", "-DBREAKEVEN_CUDA=ON", f"-DCMAKE_CUDA_COMPILER={nvcc}"]
    outcome = run("env", "-u", "CUDAARCHS", "cmake", *flags, env={"PATH": f"{tmp_path}:{os.environ['PATH']}"})
    assert outcome.status == 0, outcome.err
    assert [notice in line for line in outcome.err.splitlines()] == ([True] if notice else [])
    assert (
        f"CMAKE_CUDA_ARCHITECTURES:STRING={architectures}\n"
        in (tmp_path / "build/CMakeCache.txt").read_text()
    )


def test_under_an_old_driver_the_cpu_rows_run_and_one_line_says_why(tmp_path):
    driver = (
        "int cuInit(unsigned flags) { return 0; } int cuDriverGetVersion(int* v) { *v = 11040; return 0; }"
    )
    assert (
        run("cc", "-shared", "-fPIC", "-xc", "-", "-o", tmp_path / "libcuda.so.1", stdin=driver).status == 0
    )
    libraries = f"{tmp_path}:{os.environ.get('LD_LIBRARY_PATH', '')}"
    outcome = measure(BENCH, "^add/", "--sizes=100", env={"LD_LIBRARY_PATH": libraries})
    outcome.assert_all_right()
    assert set(outcome.variants) == {"cpu_scalar", "cpu_simd", "cpu_tuned"}
    (line,) = outcome.err.splitlines()
    assert "the NVIDIA driver is for CUDA 11.4, and this build uses CUDA" in line
