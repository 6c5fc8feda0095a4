"""Holds the planner against the truth, by really running every placement of three pipelines on this GPU.

    scripts/python scripts/check_pipelines.py EDGES

EDGES is the built example of that name. The Python package and CuPy must be installed.
"""

import math
import runpy
import statistics
import sys
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

import breakeven
from breakeven import Stage, machine
from breakeven.document import Cell, Paragraph, as_plain_text, number, table_of
from breakeven.estimate.choice import Choice
from breakeven.functions.harness import Method
from breakeven.functions.stages import family_of
from breakeven.grouping import grouped
from breakeven.merge import merged
from breakeven.pipelines.measuring import measure_pipeline
from breakeven.pipelines.part import PLACEMENT_AXIS
from breakeven.pipelines.plans import Timed, plans_of, word_of
from breakeven.program import Executable, Program, Settings
from breakeven.runs import Run
from breakeven.text import duration

METHOD = Method(seed=7, seconds=0.03, threads=0)
CLOSE = 1.5  # times the fastest placement's time

Times = dict[str | None, float]  # of every placement


def on_both(function: Any) -> Stage:
    return Stage(cpu=function, gpu=breakeven.cupy(function))


# The first stage keeps an eighth of its input, so it saves more on the CPU than it could gain on the GPU.
QUANTILES: dict[str, Any] = {
    "name": "quantiles",
    "make": lambda n, rng: (rng.random(n),),
    "stages": {
        "sample": on_both(lambda x: x[: x.size // 8].copy()),
        "score": on_both(lambda x: np.sin(40 * x) ** 2 + np.log1p(x)),
        "sort": on_both(np.sort),
        "summarise": on_both(lambda x: x.reshape(32, -1).mean(axis=1)),
    },
    "sizes": [2**12, 2**15, 2**17, 2**19, 2**21],
}


@dataclass(frozen=True)
class Finding:
    pipeline: str
    n: int
    chosen: Timed
    times: Times  # measured afterwards

    @property
    def error(self) -> float:
        return self.chosen.schedule.ns / (self.chosen.measured_ns or math.nan) - 1

    @property
    def loss(self) -> float:
        return self.times[self.chosen.schedule.word] / min(self.times.values()) - 1

    def line(self) -> dict[str, Cell]:
        return {
            "pipeline": self.pipeline,
            "n": number(self.n),
            "chosen": self.chosen.schedule.word,
            "predicted": number(self.chosen.schedule.ns, duration),
            "measured": number(self.chosen.measured_ns, duration),
            "error": number(self.error, "{:+.1%}".format),
            "placements": number(len(self.times)),
            "fastest": str(min(self.times, key=self.times.__getitem__)),
            "chosen is slower by": number(self.loss, "{:.1%}".format),
        }


def print_failures(run: Run) -> None:
    for row in run.failed():
        print(f"{row.name} failed: {row.error}")


def times_of(program: Program, every: Settings, chosen: dict[int, str]) -> dict[int, Times]:
    """The least of many noisy times is too short, so the chosen and close ones get a median of three."""
    first = program.measure(every)
    print_failures(first)
    fastest = {n: min(ns) for n, ns in grouped((key.n, row.ns) for key, row in first.workload_rows()).items()}
    close = [
        row.name
        for key, row in first.workload_rows()
        if word_of(key) == chosen[key.n] or row.ns < CLOSE * fastest[key.n]
    ]
    runs = [first, *(program.measure(replace(every, rows=close)) for _ in range(2))]
    samples = grouped(((key.n, word_of(key)), row.ns) for run in runs for key, row in run.workload_rows())
    medians = grouped((n, (word, statistics.median(ns))) for (n, word), ns in samples.items())
    return {n: dict(each) for n, each in medians.items()}


def check(program: Program, sizes: list[int]) -> tuple[Run, list[Finding]]:
    """A stage with no GPU code stays on the CPU."""
    keys = [key for key in program.list_rows(Settings(sizes)).rows.values() if word_of(key)]
    run = merged(measure_pipeline(program, keys[0], sizes, Choice()))
    print_failures(run)
    (plan,) = plans_of(run, Choice())
    sides = ["cg" if step.part.library else "c" for step in plan.placements[0].steps]
    _, *words = map("".join, product(*sides))
    every = Settings(sizes, filter=f"^{plan.name}/", axes={PLACEMENT_AXIS: words}, limits=False)
    times = times_of(program, every, {one.n: one.today.schedule.word for one in plan.placements})
    return run, [Finding(plan.name, one.n, one.today, times[one.n]) for one in plan.placements]


def main(edges: str) -> None:
    checked = [
        check(Executable(edges, [f"--benchmark_min_time={METHOD.seconds}s"]), [32, 128, 256, 512, 1024])
    ]
    spectra = runpy.run_path(str(Path(__file__).parents[1] / "examples/python/spectra.py"))["SPECTRA"]
    for given in (spectra, QUANTILES):
        with family_of(**given, method=METHOD) as family:
            checked.append(check(family, given["sizes"]))
    found = [one for _, findings in checked for one in findings]
    errors, losses = [abs(one.error) for one in found], [one.loss for one in found]
    summary = (
        f"The error is {statistics.median(errors):.1%} at the median, and {max(errors):.1%} at worst. "
        f"The chosen placement is slower than the fastest by {max(losses):.1%} at worst."
    )
    table = table_of([one.line() for one in found])
    run = checked[0][0]
    title = f"{machine.headline(run)}, at commit {run.setting('commit')}"
    print(as_plain_text([Paragraph(title), table, Paragraph(summary)]), end="")


if __name__ == "__main__":
    main(*sys.argv[1:])
