"""Every code block in the manual is compiled, run, or held against the file that it was copied from."""

import contextlib
import re
import subprocess
import sys
from unittest import mock

import numpy as np
import pytest
from reading_pages import PAGES, ROOT, Block, blocks_of, has_cuda, name_of, prose_of
from running import cmake_setting, require
from shell_commands import Shell

import breakeven
from breakeven.estimate.profile import find_profile

BLOCKS = [block for page in PAGES for block in blocks_of(page)]
INCLUDE = re.compile(r"^#include .*", re.MULTILINE)
FOLDERS = [f"-I{ROOT / folder}" for folder in (".", "bench/include", "kernels/include")]


def is_excerpt(code, source):
    """Line breaks and quotes do not count, so a message can be an excerpt of the test that expects it."""

    def bare(text):
        return re.sub(r'[\s"]', "", text)

    parts = re.split(r"^ *(?://|#) \.\.\.$", code, flags=re.MULTILINE)
    return re.search(".*".join(re.escape(bare(part)) for part in parts), bare(source)) is not None


def check_cpp(blocks, folder):
    """Headers take most of the time, so the blocks share a file. CUDA's front end reads host code too."""
    require(has_cuda(), "CUDA")
    includes = [line for block in blocks for line in INCLUDE.findall(block.code)]
    bodies = [
        f'namespace block_{index} {{\n#line 1 "{block.place}"\n{INCLUDE.sub("", block.code)}\n}}'
        for index, block in enumerate(blocks)
    ]
    (folder / "block.cu").write_text("\n".join(includes + bodies) + "\n")
    flags = ["-std=c++20", "--extended-lambda", "--expt-relaxed-constexpr", "-arch=compute_75"]
    nvcc = cmake_setting("CMAKE_CUDA_COMPILER")
    command = [nvcc, *flags, "-ptx", "-fdevice-syntax-only", *FOLDERS, "block.cu"]
    compiled = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert compiled.returncode == 0, compiled.stdout + compiled.stderr


def check_python(code, folder):
    """It runs on the CPU alone, at one small size. A test in it is held against its own result."""
    results, real = [], breakeven.measure

    def briefly(*, gpu=None, require_gpu=False, **arguments):
        results.append(real(**arguments | {"sizes": [64], "min_time": 0.001, "repetitions": 1}))
        results[-1].save("baseline.json")
        return results[-1]

    def planned(real=breakeven.pipeline, **arguments):
        results.append(real(**arguments | {"sizes": [64], "min_time": 0.001, "gpu": "h100"}))
        return results[-1]

    with (
        contextlib.chdir(folder),
        mock.patch.object(breakeven, "pipeline", autospec=True, side_effect=planned),
        pytest.MonkeyPatch.context() as patch,
        mock.patch.object(breakeven, "search", autospec=True, side_effect=briefly),
        mock.patch.object(breakeven, "measure", autospec=True, side_effect=briefly),
    ):
        patch.setitem(sys.modules, "cupy", np)
        exec(code, names := {})
        for name in filter(lambda name: name.startswith("test_"), names):
            names[name]()
    assert results and all(result.ok for result in results)


def check_data_sheet(code, folder):
    (folder / "sheet.json").write_text(code)
    assert find_profile(str(folder / "sheet.json")).limits


def check(block, folder):
    match block.language, block.marker.split():
        case _ if block.generated:
            pass  # test_figures.py makes it again
        case "text", ["picture"]:
            pass  # a drawing, with nothing to run
        case _, ["excerpt", path]:
            assert is_excerpt(block.code, (ROOT / path).read_text()), f"{path} has no such lines"
        case "cpp", []:
            check_cpp([block], folder)
        case "python", []:
            check_python(block.code, folder)
        case "json", ["data", "sheet"]:
            check_data_sheet(block.code, folder)
        case "sh", []:
            Shell(folder).check_script(block.code)
        case "console", []:
            Shell(folder).check_session(block.code)
        case _:
            raise AssertionError("nothing checks this kind of block: see docs/development.md")


def is_compiled(block):
    return block.language == "cpp" and not block.marker


@pytest.mark.parametrize("block", [one for one in BLOCKS if not is_compiled(one)], ids=lambda one: one.place)
def test_the_block(block, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    check(block, tmp_path)


@pytest.mark.parametrize("page", [one for one in PAGES if any(map(is_compiled, blocks_of(one)))], ids=name_of)
def test_the_cpp_compiles(page, tmp_path):
    check_cpp(list(filter(is_compiled, blocks_of(page))), tmp_path)


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_no_block_is_written_in_a_form_that_would_be_overlooked(page):
    assert not re.search(r"```|~~~|<pre|\n\n(?: {4}|\t)", prose_of(page))


def test_the_tutorials_second_file_holds_all_of_its_first():
    """Only the second is built with the examples."""
    first, faster = ((ROOT / "examples/tutorial" / name).read_text() for name in ("first.cu", "faster.cu"))
    remaining = iter(faster.splitlines())
    assert all(line in remaining for line in first[first.index("#include") :].splitlines())


@pytest.mark.parametrize(
    ("language", "marker", "code"),
    [
        ("text", "", "anything"),
        (
            "cpp",
            "excerpt examples/saxpy/saxpy.cu",
            "return breakeven::main(argc, argv, {saxpy});\n// ...\nint main",
        ),
        ("cpp", "", "void on_the_host() { undeclared(); }"),
        ("python", "", "import breakeven; breakeven.search(name='a', make=tuple, cpu={}, sizes=[1])"),
        ("sh", "", "frobnicate"),
        ("sh", "", "build/bench --size=10"),
        ("sh", "", "build/bench --benchmark_filter=scan/gpu_absent/"),
        ("sh", "", "scripts/breakeven scan --sizes=10"),
        ("sh", "", "scripts/breakeven absent"),
        ("sh", "", "scripts/explain examples/absent.cu"),
        ("sh", "", "scripts/publish h100 everything"),
        ("sh", "", "cmake -B build -DBREAKEVEN_TEST=OFF"),
        ("console", "", "$ echo one\ntwo\n"),
    ],
)
def test_a_wrong_block_is_noticed(language, marker, code, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises((AssertionError, TypeError, SystemExit)):
        check(Block("", language, code, marker, generated=False), tmp_path)
