"""Runs the programs as a user would, and reads what they report."""

import functools
import json
import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("BREAKEVEN_BUILD", ROOT / "build")).resolve()
BENCH = BUILD / "bench"
STAND_IN = BUILD / "tests" / "stand_in"
PROBES = BUILD / "tests" / "probes"

# Two samples a row, no pilots and no limit/ rows: these tests are about behaviour, not speed.
QUICK = ["--benchmark_min_time=2x", "--max_row_seconds=0", "--memory_limit=400MiB"]
OUR_WORKLOADS = "^(add|pi|pi_rng|scan|stencil)/"


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def context(self):
        return strict_json(self.out)["context"]

    @property
    def rows(self):
        return strict_json(self.out)["benchmarks"]

    @property
    def variants(self):
        return [row["name"].split("/")[1] for row in self.rows]

    def assert_all_right(self):
        assert self.status == 0, self.err
        assert self.rows
        for row in self.rows:
            assert row["verified"] == (0 if "/bound_" in row["name"] else 1), row["name"]

    def assert_refused(self, naming):
        assert self.status == 2
        assert self.out == ""
        assert naming in self.err.splitlines()[-1]


def strict_json(text):
    return json.loads(text, parse_constant=lambda word: pytest.fail(f"{word} is not JSON"))


def run(*command, env=None, stdin="", **options):
    done = subprocess.run(
        [str(word) for word in command],
        input=stdin,
        capture_output=True,
        text=True,
        timeout=600,
        env={**os.environ, **(env or {})},
        check=False,
        **options,
    )
    return Outcome(done.returncode, done.stdout, done.stderr)


def measure(program, selection, *flags, **options):
    """Runs the selected rows quickly. `program` may be a list that starts with a launcher."""
    command = program if isinstance(program, list) else [program]
    return run(
        *command, f"--benchmark_filter={selection}", "--benchmark_format=json", *QUICK, *flags, **options
    )


def require(present, what):
    """CI installs every optional tool, so there a missing one is a failure."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


def cmake_setting(name):
    """Empty if the build has none."""
    found = re.search(rf"^{name}:\w+=(.*)", (BUILD / "CMakeCache.txt").read_text(), re.MULTILINE)
    return found[1] if found else ""


def built_with(define):
    return define in (BUILD / "compile_commands.json").read_text()


@functools.cache
def why_no_gpu():
    listed = run(BENCH, "--require_gpu", "--benchmark_list_tests")
    return listed.err.strip() if listed.status else ""


def require_gpu():
    if why_no_gpu():
        pytest.skip(why_no_gpu())


def mpirun(ranks, program):
    require(shutil.which("mpirun") and built_with("BREAKEVEN_MPI=1"), "Open MPI")
    flags = ["--allow-run-as-root", "--oversubscribe", "--bind-to", "none"]
    flags += ["-x", "ASAN_OPTIONS=detect_leaks=0"]  # Open MPI has leaks of its own
    return ["mpirun", *flags, "-n", ranks, program]
