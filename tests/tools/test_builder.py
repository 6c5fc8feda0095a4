"""`breakeven mine.cu`."""

import json
import os
import re
import shutil
from pathlib import Path

import pytest
from running import cmake_setting
from tool_support import BENCH, ROOT, SCRIPTS, call, needed, start, write_script

from breakeven.builder import compiler

PROGRAMS = Path(__file__).with_name("programs")
QUICK = ["--gpu=h100", "--benchmark_min_time=3x", "--max_size=2^16"]


@pytest.fixture
def build(tmp_path):
    """Runs a command on a file. A sanitized build's libraries need the flags that they were compiled with."""
    needed(BENCH)
    flags = cmake_setting("CMAKE_CXX_FLAGS").split()
    environment = os.environ | {
        "XDG_CACHE_HOME": str(tmp_path / "cache"),
        "BREAKEVEN_BUILD": str(BENCH.parent),
    }
    return lambda *command: start(*command, "--", *flags, cwd=tmp_path, env=environment, timeout=600)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["absent.cu"], "absent.cu: No such file"), (["mine.cu", "--bench=other"], "to be built from mine.cu")],
)
def test_refusals(capsys, arguments, cause):
    status, _, message = call(capsys, *arguments)
    assert status == 2 and cause in message


@pytest.mark.parametrize(
    ("listed", "chosen"),
    [
        ("9.0 9.0", "90"),
        ("6.1 9.0", "90"),
        ("9.0 12.0", "90;75-virtual"),
        ("6.1", "75-virtual"),
        ("", "75-virtual"),
    ],
)
def test_only_gpus_that_the_compiler_knows_get_machine_code(tmp_path, monkeypatch, listed, chosen):
    write_script(tmp_path / "nvidia-smi", f"printf '%s\\n' {listed}")
    nvcc = write_script(tmp_path / "nvcc", "echo sm_61 sm_75 sm_90")
    monkeypatch.setenv("PATH", str(tmp_path))
    assert compiler.gpu_architectures(str(nvcc)) == chosen


def test_the_version_is_the_projects():
    (version,) = re.findall(r"^breakeven (\S+)$", start(SCRIPTS / "breakeven", "--version").stdout)
    assert f"project(breakeven VERSION {version} " in (ROOT / "CMakeLists.txt").read_text()
    assert f'\nversion = "{version}"' in (ROOT / "pyproject.toml").read_text()


def test_a_file_is_built_once_with_optimisation_and_searched(build, tmp_path):
    shutil.copy(PROGRAMS / "cpu_only.cpp", tmp_path / "my first try.cpp")
    first, second = (build(SCRIPTS / "breakeven", "my first try.cpp", *QUICK, "--format=json") for _ in "12")
    assert first.returncode == 0, first.stderr
    assert "building" in first.stderr and "building" not in second.stderr
    found = json.loads(first.stdout)
    assert {(one["workload"], one["data"], one["best_case"]) for one in found["answers"]} == {
        ("square", "resident", True),
        ("square", "transferred", True),
    }
    assert "optimis" not in str(found["warnings"])


def test_the_installed_command_passes_flags_on_and_warns_of_an_unoptimised_build(build, tmp_path):
    installing = ["--install", BENCH.parent, "--prefix", tmp_path / "prefix", "--component", "Unspecified"]
    assert start(needed("cmake"), *installing).returncode == 0
    command = tmp_path / "prefix" / "bin" / "breakeven"
    result = build(command, PROGRAMS / "cpu_only.cpp", *QUICK, "-O0", '-DNAME="mine"')
    assert result.returncode == 0 and "mine f32 (best case)" in result.stdout, result.stderr
    assert "even a perfect kernel" in result.stdout and "without optimisation" in result.stdout


def test_a_compilers_error_is_shown_as_it_is(build, tmp_path):
    (tmp_path / "wrong.cpp").write_text("int main() {\n  return undeclared;\n}\n")
    result = build(SCRIPTS / "breakeven", "wrong.cpp")
    assert result.returncode == 2 and re.search(r"wrong\.cpp:2:10: error: .*undeclared", result.stderr)


def test_a_cuda_file_is_built_for_explain_too(build):
    if not Path(cmake_setting("CMAKE_CUDA_COMPILER")).is_file():
        pytest.skip("this build has no CUDA")
    flags = ["--benchmark_filter=/cpu_", "--types=all", "--sizes=100", "--format=json"]
    result = build(SCRIPTS / "explain", "--bench", PROGRAMS / "slow_kernels.cu", *flags)
    assert result.returncode == 0, result.stderr
    assert [row["name"].partition("/")[0] for row in json.loads(result.stdout)["rows"]] == ["scale", "mix"]
