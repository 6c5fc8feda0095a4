"""A run's rows as series: one problem of one workload in one type, over sizes."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property

from breakeven import machine
from breakeven.grouping import grouped
from breakeven.keys import Axes, Key, Subject, axes_text
from breakeven.notices import Notice
from breakeven.rows import Row
from breakeven.runs import Run
from breakeven.text import counted, significant

NS_AN_HOUR = 3.6e12
LEAST_GROWTH = 0.25  # a power of n. Arrays that grow more slowly are taken never to fill a GPU


class Basis(StrEnum):
    """Where a series' GPU side comes from."""

    MEASURED = "measured"
    ESTIMATE = "estimate"
    BEST_CASE = "best case"


@dataclass(frozen=True)
class Prices:
    """Of an hour of each machine."""

    cpu: float
    gpu: float


def cost_of_a_million(ns: float, price: float) -> float:
    return 1e6 * ns / NS_AN_HOUR * price


@dataclass(frozen=True)
class Case:
    n: int
    steps: int | None
    every_row: list[Row]  # those that passed, in every tuning setting
    over_steps: bool = False  # it is in a series over steps, at one size

    @property
    def position(self) -> int:
        """Along its series."""
        return (self.steps or 0) if self.over_steps else self.n

    @property
    def bytes(self) -> float:
        """As the workload declares. A variant may declare more."""
        return min((row.bytes for row in self.every_row if row.bytes > 0), default=0)

    @property
    def steps_taken(self) -> int:
        """Fewer than `steps` if the workload converges. An estimated row has no steps, so it is left out."""
        return min(
            (row.steps for row in self.every_row if row.key and row.key.steps), default=self.steps or 1
        )

    @property
    def step_bytes(self) -> float:
        """A kernel may keep its data on the chip between steps, so only one step's bytes need ever move."""
        return self.bytes / self.steps_taken

    @property
    def array_bytes(self) -> float:
        """What the GPU must hold, without scratch memory. Older files tell only what crosses the bus."""
        crossing = (self.declared("upload_bytes") or 0) + (self.declared("download_bytes") or 0)
        return self.declared("device_bytes") or crossing

    @property
    def operations(self) -> float:
        return min((row.operations for row in self.every_row if row.operations > 0), default=0)

    def declared(self, counter: str) -> float | None:
        return min((row.counters[counter] for row in self.every_row if counter in row.counters), default=None)

    @cached_property
    def rows(self) -> dict[str, Row]:
        """By variant. The best tuning setting stands for its variant."""
        settings = grouped((row.key.variant, row) for row in self.every_row if row.key)
        return {variant: min(rows, key=lambda row: row.call_ns) for variant, rows in settings.items()}

    @property
    def searched(self) -> bool:
        return any(row.searched for row in self.every_row)


@dataclass(frozen=True)
class Series:
    workload: str
    type: str
    problem: Axes
    cases: list[Case]  # by size
    failed: list[Key]
    gpu_start_ns: float | None  # what a process pays once, before its first use of the GPU
    empty_kernel_ns: float | None = None  # by the device's clock
    gpu: str = ""  # its name
    gpu_bytes: float | None = None  # of memory
    basis: Basis = Basis.MEASURED
    origin: Notice | None = None  # where a GPU side comes from that was not measured
    from_data_sheet: bool = False
    notices: list[Notice] = field(default_factory=list)  # what else a reader must know of that side
    among_others: bool = False  # the same problem has a series for another GPU
    prices: Prices | None = None

    @property
    def shapes(self) -> dict[str, list[int]]:
        return self.cases[0].every_row[0].shapes if self.cases[0].every_row else {}

    @property
    def too_large_from(self) -> int | None:
        """The size from which the arrays do not fit in the GPU's memory, if they grow as they last did."""
        if not self.gpu_bytes or self.over_steps:
            return None
        sizes = [(case.n, case.array_bytes) for case in self.cases if case.array_bytes]
        beyond = next((i for i, (_, held) in enumerate(sizes) if held > self.gpu_bytes), len(sizes) - 1)
        if beyond < 1:
            return sizes[0][0] if sizes and sizes[0][1] > self.gpu_bytes else None
        (small, less), (large, more) = sizes[beyond - 1 : beyond + 1]
        power = math.log(more / less, large / small)
        fills = more > self.gpu_bytes or power > LEAST_GROWTH
        return significant(large * (self.gpu_bytes / more) ** (1 / power), 3) if fills else None

    @property
    def subject(self) -> Subject:
        return self.workload, self.type, self.problem

    @property
    def over_steps(self) -> bool:
        return self.cases[0].over_steps

    @property
    def marked_title(self) -> str:
        return self.marked(self.title)

    def marked(self, text: str) -> str:
        """Adds where the GPU side comes from, if it was not measured."""
        return text + ("" if self.basis == Basis.MEASURED else f" ({self.basis})")

    @property
    def title(self) -> str:
        parts = [f"{self.workload} {self.type}", axes_text(self.problem)]
        first, last = self.cases[0].steps, self.cases[-1].steps
        if self.over_steps:
            parts.append(f"n={self.cases[0].n:,}")
        elif first is not None and last is not None:
            falling = f"{first:,} steps, falling to {last:,} as n grows"
            parts.append(counted(first, "step") if first == last else falling)
        return ", ".join(filter(None, parts)) + (f" on {self.gpu}" if self.among_others else "")

    @property
    def iterated(self) -> bool:
        return all(case.steps for case in self.cases)

    @property
    def growth(self) -> float:
        """The power of n with which a step's declared work grows: 3 for a product of matrices."""
        if len(self.cases) < 2 or self.over_steps:
            return 1
        small, large = self.cases[-2:]
        pairs = [(small.bytes, large.bytes), (small.operations, large.operations)]
        steps = large.steps_taken / small.steps_taken
        powers = [math.log(more / less / steps, large.n / small.n) for less, more in pairs if less > 0 < more]
        return max([1, *powers])

    def rows(self) -> list[Row]:
        return [row for case in self.cases for row in case.every_row]

    def deciding_cases(self) -> list[Case]:
        """A search has its range to itself: sizes from another time would bring the machine's drift in."""
        reach = max((case.n for case in self.cases if case.searched), default=0)
        return [case for case in self.cases if case.searched or case.n > reach]

    def variants(self) -> list[str]:
        """In the program's order, which the fullest case shows best."""
        fullest_first = sorted(self.cases, key=lambda case: -len(case.rows))
        return list(dict.fromkeys(variant for case in fullest_first for variant in case.rows))


def _cases(rows: Iterable[tuple[Key, Row]], over_steps: bool) -> list[tuple[Subject, Case]]:
    by_case = grouped(((key.subject, key.n, key.steps), row) for key, row in rows)
    return [(subject, Case(n, steps, found, over_steps)) for (subject, n, steps), found in by_case.items()]


def series_of(run: Run, in_pipelines: bool = False) -> list[Series]:
    """A pipeline's workloads are kept apart, since a verdict on one stage alone would mislead."""
    rows = [(key, row) for key, row in run.workload_rows() if bool(key.part) == in_pipelines]
    every = _cases(((key, row) for key, row in rows if not row.over_steps), over_steps=False)
    failed = grouped((row.key.subject, row.key) for row in run.failed() if row.key)
    start_ns, empty_ns = run.gpu_start_ns(), run.empty_kernel_ns()
    gpu, gpu_bytes = str(run.setting("gpu") or ""), machine.quantity(run, "gpu_memory_bytes")
    return [
        Series(*subject, cases, failed.get(subject, []), start_ns, empty_ns, gpu, gpu_bytes)
        for subject, found in grouped(every).items()
        for cases in _split_by_steps(found)
    ]


def step_series_of(run: Run) -> list[Series]:
    """One for each problem and size at which a search varied the steps."""
    every = _cases(((key, row) for key, row in run.workload_rows() if key.steps), over_steps=True)
    gpu = str(run.setting("gpu") or "")
    return [
        Series(*subject, sorted(cases, key=lambda case: case.position), [], None, gpu=gpu)
        for (subject, _), cases in grouped(((subject, case.n), case) for subject, case in every).items()
        if any(row.over_steps for case in cases for row in case.every_row)
    ]


def _split_by_steps(cases: list[Case]) -> list[list[Case]]:
    """By default the steps fall as n grows, and that staircase is one series.

    A step count that was also measured off the staircase is a series of its own. If a search measured it,
    its cases do not extend a staircase that was not searched, since they would hide that one's smaller sizes.
    """
    staircase: list[Case] = []
    others: dict[int | None, list[Case]] = {}
    for case in sorted(cases, key=lambda case: (-(case.steps or 0), case.n)):
        is_apart = case.searched and case.steps in others and not staircase[-1].searched
        if not staircase or (case.n > staircase[-1].n and not is_apart):
            staircase.append(case)
        elif case.steps not in others:
            others[case.steps] = sorted((c for c in cases if c.steps == case.steps), key=lambda c: c.n)
    return [staircase, *others.values()]


def main_series(run: Run) -> list[Series]:
    return one_for_each_workload(series_of(run))


def one_for_each_workload(every_series: list[Series]) -> list[Series]:
    """That with the most sizes, and of those the first."""
    by_workload = grouped((series.workload, series) for series in every_series if not series.over_steps)
    return [max(each, key=lambda series: len(series.cases)) for each in by_workload.values()]
