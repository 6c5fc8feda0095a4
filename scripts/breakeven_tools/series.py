"""A run's rows as series: one workload in one type, over sizes."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

from breakeven_tools.rows import Row
from breakeven_tools.runs import Run
from breakeven_tools.text import counted


@dataclass(frozen=True)
class Case:
    n: int
    steps: int | None
    rows: dict[str, Row]  # those that passed, by variant

    @property
    def searched(self) -> bool:
        return any(row.searched for row in self.rows.values())


@dataclass(frozen=True)
class Series:
    workload: str
    type: str
    cases: list[Case]  # by size
    failed: set[str]  # the variants that failed at some size

    @property
    def title(self) -> str:
        first, last = self.cases[0].steps, self.cases[-1].steps
        if first is None or last is None:
            return f"{self.workload} {self.type}"
        steps = (
            counted(first, "step") if first == last else f"{first:,} steps, falling to {last:,} as n grows"
        )
        return f"{self.workload} {self.type}, {steps}"

    @property
    def iterated(self) -> bool:
        return all(case.steps for case in self.cases)

    def deciding_cases(self) -> list[Case]:
        """A search has its range to itself: sizes from another time would bring the machine's drift in."""
        reach = max((case.n for case in self.cases if case.searched), default=0)
        return [case for case in self.cases if case.searched or case.n > reach]

    def variants(self) -> list[str]:
        """In the program's order, which the fullest case shows best."""
        fullest_first = sorted(self.cases, key=lambda case: -len(case.rows))
        return list(dict.fromkeys(variant for case in fullest_first for variant in case.rows))


@dataclass(frozen=True)
class Side:
    """One party to a comparison. Its time on a case is that of its best row."""

    title: str
    includes: Callable[[str], bool]
    # Where its own variants were measured, these compete too: threads are not always worth starting.
    may_use: Callable[[str], bool] = lambda variant: False

    def admits(self, variant: str) -> bool:
        return self.includes(variant) or self.may_use(variant)

    def best(self, case: Case) -> Row | None:
        if not any(map(self.includes, case.rows)):
            return None
        rows = [row for variant, row in case.rows.items() if self.admits(variant)]
        return min(rows, key=lambda row: row.call_ns)


ONE_CORE = Side("one core", lambda variant: variant in ("cpu_scalar", "cpu_simd"))
ANY_CPU = Side("the best CPU row", lambda variant: variant.startswith("cpu_"))
ALL_CORES = Side(
    "all cores",
    lambda variant: ANY_CPU.includes(variant) and not ONE_CORE.includes(variant),
    ONE_CORE.includes,
)
RESIDENT = Side("data on the GPU", lambda variant: variant.startswith("gpu_"))
TRANSFERS = Side("with transfers", lambda variant: variant in ("e2e_pageable", "e2e_staged"))
SIDES = (ONE_CORE, ALL_CORES, RESIDENT, TRANSFERS)


def series_of(run: Run) -> list[Series]:
    grouped: dict[tuple[str, str], dict[tuple[int, int | None], dict[str, Row]]] = defaultdict(dict)
    for row in run.passed():
        if (key := row.key) and not key.of_machine:
            grouped[key.workload, key.type].setdefault((key.n, key.steps), {})[key.variant] = row
    failed: dict[tuple[str, str], set[str]] = defaultdict(set)
    for row in run.failed():
        if key := row.key:
            failed[key.workload, key.type].add(key.variant)
    return [
        Series(workload, type_name, cases, failed[workload, type_name])
        for (workload, type_name), rows in grouped.items()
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
