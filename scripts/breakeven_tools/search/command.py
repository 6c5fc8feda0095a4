"""Find the size from which the GPU is worth it, by running the program at sizes that close in on it."""

import argparse
import os
from dataclasses import replace
from pathlib import Path

from breakeven_tools import flags, machine, verdicts
from breakeven_tools.builder import is_source
from breakeven_tools.errors import FAILED, OK, UsageError
from breakeven_tools.keys import Key
from breakeven_tools.merge import json_text, merged
from breakeven_tools.program import Program, Refusal, find_program
from breakeven_tools.runs import Run
from breakeven_tools.saving import save_all
from breakeven_tools.search.rounds import Search, Subject
from breakeven_tools.series import series_of
from breakeven_tools.sides import RESIDENT
from breakeven_tools.text import one_line

_PASSED_ON = ("benchmark_min_time", "max_row_seconds", "axis", "threads", "devices", "cache", "seed")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "workload",
        metavar="WORKLOAD",
        help="such as add or stencil; or a .cu or .cpp file to build and search",
    )
    add(
        "--bench",
        metavar="PATH",
        help="the program or its source (default build/bench, else breakeven-bench)",
    )
    add("--types", metavar="LIST", help="such as f32,u32, or all; a search for each (default f32)")
    add("--steps", metavar="LIST", help="a search for each (default: the workload's own for each size)")
    add(
        "--max_size",
        type=flags.largest_count,
        metavar="N",
        help="such as 1e6 or 2^20 (default: the largest default size)",
    )
    add(
        "--time_limit",
        type=flags.seconds,
        default=110,
        metavar="SECONDS",
        help="for each search (default 110)",
    )
    add("--out", type=Path, metavar="FILE", help="save every row measured, as JSON for `report`")
    add = parser.add_argument_group("passed on to the program").add_argument
    add("--benchmark_min_time", default="0.05s", metavar="TIME", help="default 0.05s")
    add("--max_row_seconds", default="5", metavar="N", help="default 5")
    add("--axis", action="append", metavar="NAME=LIST", help="such as tile=8,16; once for each axis")
    add("--threads", metavar="N")
    add("--devices", metavar="LIST")
    add("--cache", metavar="warm|cold")
    add("--seed", metavar="N")
    flags.take_compiler_flags(parser)


def _program(options: argparse.Namespace) -> Program:
    if is_source(options.workload) and options.bench:
        raise UsageError(f"--bench: the program is to be built from {options.workload}")
    path = find_program(
        options.workload if is_source(options.workload) else options.bench, options.compiler_flags
    )
    return Program(path, flags.passed_on(options, *_PASSED_ON))


def _require_gpu(program: Program) -> None:
    """Call it once the program has taken the other flags. A refusal can then only be for want of a GPU."""
    try:
        program.list_rows(["--require_gpu"])
    except Refusal as refusal:
        raise UsageError(f"the search needs a GPU ({refusal})") from refusal


def _subjects(program: Program, options: argparse.Namespace) -> dict[Subject, list[Key]]:
    """With the rows of each at the default sizes."""
    listed = [
        k for k in program.list_rows(flags.passed_on(options, "types", "steps")).values() if not k.of_machine
    ]
    chosen = [key for key in listed if key.workload == options.workload or is_source(options.workload)]
    if not chosen:
        known = ", ".join(dict.fromkeys(key.workload for key in listed)) or "none"
        in_types = f" in {options.types}" if options.types else ""
        raise UsageError(f"there is no workload '{options.workload}'{in_types}; the program has {known}")
    if options.steps is not None and all(key.steps is None for key in chosen):
        raise UsageError(f"--steps: {options.workload} has no steps")
    _require_gpu(program)
    if not any(map(RESIDENT.includes, chosen)):
        raise UsageError(f"{options.workload} has no gpu_ variant")
    subjects: dict[Subject, list[Key]] = {}
    for key in chosen:
        steps = None if options.steps is None else key.steps
        subjects.setdefault(Subject(key.workload, key.type, steps), []).append(key)
    return subjects


def _check_destination(path: Path) -> None:
    if path.is_dir():
        raise UsageError(f"--out: {path} is a folder")
    if not os.access(path if path.exists() else path.parent, os.W_OK) or not path.parent.is_dir():
        raise UsageError(f"--out: cannot write {path}")


def _save(found: Run, program: Program, options: argparse.Namespace) -> None:
    """The context names the search, since no one start of the program made the file."""
    given = flags.passed_on(options, "types", "steps", "max_size") + program.flags
    origin = {
        "executable": Path(program.path).name,
        "breakeven_arguments": ["search", Path(options.workload).name, *given],
    }
    save_all({options.out: json_text(replace(found, context=found.context | origin)).encode()})


def run(options: argparse.Namespace) -> int:
    if options.out:
        _check_destination(options.out)
    program = _program(options)
    results: list[Run] = []
    for subject, listed in _subjects(program, options).items():
        search = Search(program, subject, listed, options.time_limit)
        search.run(options.max_size)
        if not search.runs:
            continue
        results.append(merged(search.runs))
        if options.out:
            _save(merged(results), program, options)
        if len(results) == 1:
            print(one_line(machine.headline(results[0])))
        for series in series_of(results[-1]):
            print("\n" + verdicts.as_text(series), flush=True)
    if not results:
        raise UsageError("no row could run")
    found = merged(results)
    for note in found.omissions() + found.warnings():
        print(one_line(note))
    return FAILED if found.failed() else OK
