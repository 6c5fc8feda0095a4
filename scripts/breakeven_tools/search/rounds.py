"""One search: a screening of the variants, a sweep of the sizes, then rounds that close in on the crossings.

Starting the program is slow, so a round measures many sizes in one start.
"""

import math
import time
from dataclasses import dataclass

from breakeven_tools.errors import say
from breakeven_tools.keys import Axes, Key
from breakeven_tools.merge import merged
from breakeven_tools.program import Program, Refusal, filter_flag, literal
from breakeven_tools.runs import Run
from breakeven_tools.search import screening, sizes
from breakeven_tools.search.screening import Contender, contender, contenders_of
from breakeven_tools.series import Case, Series, series_of
from breakeven_tools.sides import GPU_SIDES
from breakeven_tools.text import counted

MOST_CLOSING_ROUNDS = 5
SWEEP_SHARE = 0.6  # of the time that is left: the largest sizes must not starve the closing rounds

Plan = dict[int, set[Contender]]  # what to measure, by size


@dataclass(frozen=True)
class Subject:
    """What one search is about. It covers every setting of the problem's axes."""

    workload: str
    type: str
    steps: int | None  # None leaves them to the workload


class Search:
    def __init__(self, program: Program, subject: Subject, listed: list[Key], seconds: float) -> None:
        self._program = program
        self._subject = subject
        self._candidates = screening.candidates(listed)
        self._largest_default = max(key.n for key in listed)
        self._deadline = time.monotonic() + seconds
        self._screened: dict[Axes, list[Case]] = {}
        self._tried: set[tuple[int, Contender]] = set()
        self.runs: list[Run] = []

    def run(self, max_size: int | None) -> None:
        max_size = max_size or self._largest_default
        # Only the workload's own sizes say what is cheap: n may be the side of a matrix.
        cheap = sizes.screening(min(max_size, self._largest_default))
        self._measure(dict.fromkeys(cheap, self._candidates))
        self._screened = {series.problem: series.cases for series in self._series()}
        growth = max((series.growth for series in self._series()), default=1)
        self._measure(
            {n: self._candidates - self._outsiders(n) for n in sizes.sweep(max_size, growth)}, SWEEP_SHARE
        )
        for _ in range(MOST_CLOSING_ROUNDS):
            if not self._measure(self._closing_plan()):
                break

    def _series(self) -> list[Series]:
        return series_of(merged(self.runs)) if self.runs else []

    def _outsiders(self, n: int) -> set[Contender]:
        return {one for cases in self._screened.values() for one in screening.outsiders(cases, n)}

    def _closing_plan(self) -> Plan:
        plan: Plan = {}
        for series in self._series():
            for n, crossing in sizes.closer(series).items():
                idle = [side for side in GPU_SIDES if side not in crossing]
                rows = [r for r in series.rows() if r.key and not any(side.includes(r.key) for side in idle)]
                plan.setdefault(n, set()).update(contenders_of(rows) - self._outsiders(n))
        return plan

    def _measure(self, wanted: Plan, share: float = 1) -> bool:
        """False if there was nothing new to measure, or no time."""
        plan = {
            n: new for n in sorted(wanted) if (new := {c for c in wanted[n] if (n, c) not in self._tried})
        }
        if not plan:
            return False
        what = f"{counted(len(plan), 'size')} from {min(plan):,} to {max(plan):,}"
        seconds = share * (self._deadline - time.monotonic())
        if seconds <= 0:
            say(f"left out {what}: the time limit was reached")
            return False
        subject = self._subject
        flags = [f"--types={subject.type}", f"--sizes={','.join(map(str, plan))}"]
        flags += [] if subject.steps is None else [f"--steps={subject.steps}"]
        try:
            names = self._new_rows(plan, flags)
            if not names:
                return False
            say(f"{subject.workload} {subject.type}: measuring {what}")
            self.runs.append(self._program.measure([*flags, filter_flag(names)], seconds))
        except Refusal as refusal:
            say(f"left out {what}: {refusal}")
        return True

    def _new_rows(self, plan: Plan, flags: list[str]) -> list[str]:
        """The program is asked for the names, since a workload may round a size, as to a square."""
        earlier = set(self._tried)
        self._tried.update((n, one) for n, contenders in plan.items() for one in contenders)
        listed = self._program.list_rows([*flags, f"--benchmark_filter=^{literal(self._subject.workload)}/"])
        names = []
        for name, key in listed.items():
            asked = min(plan, key=lambda n: abs(math.log(n / key.n)))
            if contender(key) in plan[asked] and (key.n, contender(key)) not in earlier:
                self._tried.add((key.n, contender(key)))
                names.append(name)
        return names
