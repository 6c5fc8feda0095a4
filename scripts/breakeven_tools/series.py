"""A run's rows as series: one problem of one workload in one type, over sizes."""

import math
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

from breakeven_tools.keys import Axes, Key, axes_text
from breakeven_tools.rows import Row
from breakeven_tools.runs import Run
from breakeven_tools.text import counted


@dataclass(frozen=True)
class Case:
    n: int
    steps: int | None
    every_row: list[Row]  # those that passed, in every tuning setting

    @cached_property
    def rows(self) -> dict[str, Row]:
        """By variant. The best tuning setting stands for its variant."""
        best: dict[str, Row] = {}
        for row in self.every_row:
            if row.key:
                best[row.key.variant] = min(best.get(row.key.variant, row), row, key=lambda r: r.call_ns)
        return best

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

    @property
    def title(self) -> str:
        parts = [f"{self.workload} {self.type}", axes_text(self.problem)]
        first, last = self.cases[0].steps, self.cases[-1].steps
        if first is not None and last is not None:
            falling = f"{first:,} steps, falling to {last:,} as n grows"
            parts.append(counted(first, "step") if first == last else falling)
        return ", ".join(filter(None, parts))

    @property
    def iterated(self) -> bool:
        return all(case.steps for case in self.cases)

    @property
    def growth(self) -> float:
        """The power of n with which a step's declared work grows: 3 for a product of matrices."""
        if len(self.cases) < 2:
            return 1
        small, large = self.cases[-2:]
        before, after = small.every_row[0], large.every_row[0]
        pairs = [(before.bytes, after.bytes), (before.operations, after.operations)]
        steps = (large.steps or 1) / (small.steps or 1)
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


def series_of(run: Run) -> list[Series]:
    grouped: dict[tuple[str, str, Axes], dict[tuple[int, int | None], list[Row]]] = defaultdict(dict)
    for row in run.passed():
        if (key := row.key) and not key.of_machine:
            grouped[key.workload, key.type, key.problem].setdefault((key.n, key.steps), []).append(row)
    failed: dict[tuple[str, str, Axes], list[Key]] = defaultdict(list)
    for row in run.failed():
        if key := row.key:
            failed[key.workload, key.type, key.problem].append(key)
    return [
        Series(*subject, cases, failed[subject])
        for subject, rows in grouped.items()
        for cases in _split_by_steps([Case(n, steps, found) for (n, steps), found in rows.items()])
    ]


def _split_by_steps(cases: list[Case]) -> list[list[Case]]:
    """By default the steps fall as n grows, and that staircase is one series.

    A step count that was also measured off the staircase is a series of its own.
    """
    staircase: list[Case] = []
    others: dict[int | None, list[Case]] = {}
    for case in sorted(cases, key=lambda case: (-(case.steps or 0), case.n)):
        if not staircase or case.n > staircase[-1].n:
            staircase.append(case)
        elif case.steps not in others:
            others[case.steps] = sorted((c for c in cases if c.steps == case.steps), key=lambda c: c.n)
    return [staircase, *others.values()]


def main_series(run: Run) -> list[Series]:
    """One for each workload: that with the most sizes, and of those the first."""
    chosen: dict[str, Series] = {}
    for series in series_of(run):
        chosen[series.workload] = max(chosen.get(series.workload, series), series, key=lambda s: len(s.cases))
    return list(chosen.values())
