"""Find the size from which the GPU is worth it, by running the program at sizes that close in on it."""

import argparse
import math
import os
import re
from dataclasses import replace
from pathlib import Path

from breakeven_tools import machine, verdicts
from breakeven_tools.errors import FAILED, OK, UsageError
from breakeven_tools.merge import json_text, merged
from breakeven_tools.rows import Key
from breakeven_tools.runs import Run
from breakeven_tools.search.choices import candidates
from breakeven_tools.search.program import Program, Subject, find_program
from breakeven_tools.search.rounds import Search
from breakeven_tools.series import RESIDENT, series_of
from breakeven_tools.text import one_line

_PASSED_ON = ("benchmark_min_time", "max_row_seconds", "threads", "devices", "cache", "seed")


def size(text: str) -> int:
    power = re.fullmatch(r"2\^(\d\d?)", text)
    value = 2.0 ** int(power[1]) if power else float(text)
    if not (1 <= value < 2**63 and value.is_integer()):
        raise ValueError(text)
    return int(value)


def seconds(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise ValueError(text)
    return min(float(text), 1e6)  # the longest wait that every platform takes


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("workload", metavar="WORKLOAD", help="such as add, pi, pi_rng, scan or stencil")
    add("--bench", metavar="PATH", help="the program (default build/bench, else breakeven-bench)")
    add("--types", metavar="LIST", help="such as f32,u32, or all; a search for each (default f32)")
    add("--steps", metavar="LIST", help="a search for each (default: the workload's own for each size)")
    add("--max_size", type=size, metavar="N", help="such as 1e6 or 2^20 (default: the largest default size)")
    add("--time_limit", type=seconds, default=110, metavar="SECONDS", help="for each search (default 110)")
    add("--out", type=Path, metavar="FILE", help="save every row measured, as JSON for `report`")
    add = parser.add_argument_group("passed on to the program").add_argument
    add("--benchmark_min_time", default="0.05s", metavar="TIME", help="default 0.05s")
    add("--max_row_seconds", default="5", metavar="N", help="default 5")
    add("--threads", metavar="N")
    add("--devices", metavar="LIST")
    add("--cache", metavar="warm|cold")
    add("--seed", metavar="N")


def _flags(options: argparse.Namespace, *names: str) -> list[str]:
    return [f"--{name}={value}" for name in names if (value := getattr(options, name)) is not None]


def _subjects(program: Program, options: argparse.Namespace) -> dict[Subject, list[Key]]:
    listed = program.list_rows(_flags(options, "types", "steps"))
    subjects: dict[Subject, list[Key]] = {}
    for key in listed:
        if key.workload == options.workload:
            if options.steps is not None and key.steps is None:
                raise UsageError(f"--steps: {key.workload} has no steps")
            steps = None if options.steps is None else key.steps
            subjects.setdefault(Subject(key.workload, key.type, steps), []).append(key)
    if not subjects:
        known = ", ".join(dict.fromkeys(key.workload for key in listed)) or "none"
        in_types = f" in {options.types}" if options.types else ""
        raise UsageError(f"there is no workload '{options.workload}'{in_types}; the program has {known}")
    if not any(RESIDENT.includes(key.variant) for keys in subjects.values() for key in keys):
        raise UsageError(f"{options.workload} has no gpu_ variant")
    return subjects


def _check_destination(path: Path) -> None:
    if path.is_dir():
        raise UsageError(f"--out: {path} is a folder")
    if not os.access(path if path.exists() else path.parent, os.W_OK) or not path.parent.is_dir():
        raise UsageError(f"--out: cannot write {path}")


def _save(found: Run, program: Program, options: argparse.Namespace) -> None:
    """The context names the search, since no one start of the program made the file."""
    flags = _flags(options, "types", "steps", "max_size") + program.flags
    origin = {
        "executable": Path(program.path).name,
        "breakeven_arguments": ["search", options.workload, *flags],
    }
    options.out.write_text(json_text(replace(found, context=found.context | origin)), "utf-8")


def run(options: argparse.Namespace) -> int:
    if options.out:
        _check_destination(options.out)
    program = Program(find_program(options.bench), _flags(options, *_PASSED_ON))
    results: list[Run] = []
    for subject, listed in _subjects(program, options).items():
        search = Search(program, subject, candidates(listed), options.time_limit)
        search.run(options.max_size or max(key.n for key in listed))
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
