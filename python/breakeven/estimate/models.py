"""Two ways to tell how long a GPU's caller would wait on a case."""

import math
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass

from breakeven.keys import Kind
from breakeven.limits import FASTER_THAN_MEMORY, Limits
from breakeven.rows import Row
from breakeven.series import Case, Series
from breakeven.sides import RESIDENT, Side

# No core moves data faster than these rates, in GB/s, once the data has outgrown these caches.
CORE_CACHE_BYTES, CORE_RATE_FROM_CACHE = 2**22, 150
SHARED_CACHE_BYTES, CORE_RATE_FROM_MEMORY = 2**27, 60
MOST_GAIN_WITH_SIZE = 3  # nor does its rate rise with the size, if it touches all of the data
CORES_IF_UNKNOWN = 8


@dataclass(frozen=True)
class Prediction:
    ns: float
    like: Row | None = None  # the nearest measured row


@dataclass(frozen=True)
class BestCase:
    """A perfect kernel: one launch, and then memory, arithmetic and the bus all at work at once."""

    limits: Limits
    type: str
    reads_little: bool = False  # of its arguments, so that only its result need move

    def predict(self, side: Side, case: Case) -> Prediction | None:
        rate = self.limits.peak_rate(self.type) if case.operations else math.inf
        if not rate or not (case.bytes or case.operations):
            return None
        upload, download = case.declared("upload_bytes"), case.declared("download_bytes")
        moved = self._result(case) if self.reads_little else case.step_bytes
        times = [self.limits.least_memory_ns(moved), case.operations / rate]
        if side != RESIDENT:
            if upload is None or download is None:
                return None
            # What a call does not touch need not cross the bus.
            upload, download = (min(one, moved) if case.bytes else one for one in (upload, download))
            times += [0 if self.reads_little else upload / self.limits.upload_rate]
            times += [download / self.limits.download_rate]
        return Prediction(self.limits.launch_ns + max(times))

    @staticmethod
    def _result(case: Case) -> float:
        """A result that is much of the whole may be a table that was changed in a few places."""
        result = case.declared("download_bytes") or 0
        return result if 4 * result < case.step_bytes else 0


def reads_little(series: Series) -> bool:
    """Whether the CPU cannot have touched the declared bytes, as in a lookup or a search of a table."""
    rates = [
        (case.step_bytes, case.step_bytes / ns)
        for case in series.cases
        if case.step_bytes > CORE_CACHE_BYTES
        and (ns := min((_core_ns(row) for row in case.every_row if row.kind == Kind.CPU), default=0))
    ]
    if not rates:
        return False
    moved, rate = rates[-1]
    most = CORE_RATE_FROM_MEMORY if moved > SHARED_CACHE_BYTES else CORE_RATE_FROM_CACHE
    return rate > min(most, MOST_GAIN_WITH_SIZE * rates[0][1])


def _core_ns(row: Row) -> float:
    return row.one_core_ns or row.ns * max(row.threads, CORES_IF_UNKNOWN)


@dataclass(frozen=True)
class FromRows:
    """The rows of one problem on a GPU with the limits `source`, carried over to one with `limits`.

    A caller's time has three parts, which change separately: the launch, the kernel and the transfers.
    """

    measured: list[Series]  # they differ in their steps
    source: Limits
    limits: Limits

    def predict(self, side: Side, case: Case) -> Prediction | None:
        steps = case.steps_taken
        work = self._at(case.n, steps, RESIDENT, lambda near, row: self._work_there(near, row, steps))
        more = work if side == RESIDENT else self._at(case.n, steps, side, self._transfers_there)
        if not work or not more:
            return None
        ns = self.limits.launch_ns + work.ns + (0 if side == RESIDENT else more.ns)
        return Prediction(ns, more.like)

    def _at(self, n: int, steps: int, side: Side, part: Callable[[Case, Row], float]) -> Prediction | None:
        """Between two measured sizes a part is linear in the declared work. Beyond them it is unknown."""
        cases = [(c, row) for one in self.measured for c in one.deciding_cases() if (row := side.best(c))]
        cases.sort(key=lambda found: -abs(math.log(found[0].steps_taken / steps)))
        by_size = {case.n: (case, row) for case, row in cases}  # the nearest in steps comes last
        sizes = sorted(by_size)
        if not sizes or not sizes[0] <= n <= sizes[-1]:
            return None
        high = sizes[bisect_left(sizes, n)]
        low = high if high == n else sizes[bisect_left(sizes, n) - 1]
        power = max(one.growth for one in self.measured)
        share = 0 if low == high else (math.pow(n / low, power) - 1) / (math.pow(high / low, power) - 1)
        nearest = by_size[high if share > 0.5 else low][1]
        return Prediction((1 - share) * part(*by_size[low]) + share * part(*by_size[high]), nearest)

    def _work_here(self, case: Case, row: Row, steps: int) -> float:
        return max(0, row.call_ns - self.source.launch_ns) * steps / case.steps_taken

    def _work_there(self, case: Case, row: Row, steps: int) -> float:
        """What the memory's rate explains goes with that rate, and the rest with the rate of arithmetic."""
        work, moved = self._work_here(case, row, steps), case.step_bytes
        copying = moved * steps / self.source.copy_rate
        from_memory = moved > self.source.cache_bytes and copying < FASTER_THAN_MEMORY * work
        memory = min(work, copying) if from_memory else 0
        here, there = (one.fma_rate(self.measured[0].type) or math.inf for one in (self.source, self.limits))
        slower = here / there if max(here, there) < math.inf else self.source.f32_rate / self.limits.f32_rate
        scaled = memory * self.source.copy_rate / self.limits.copy_rate + (work - memory) * slower
        return max(scaled, moved / self.limits.rated_rate if moved > self.limits.cache_bytes else 0)

    def _transfers_there(self, case: Case, row: Row) -> float:
        """Only the time on the bus changes. The rest is the host's copying, which is taken as it was."""
        steps = case.steps_taken
        work = self._at(case.n, steps, RESIDENT, lambda near, best: self._work_here(near, best, steps))
        here = max(0, row.call_ns - self.source.launch_ns - (work.ns if work else 0))
        moved = row.counters.get("upload_bytes", case.step_bytes) + row.counters.get("download_bytes", 0)
        on_bus = min(here, moved / self.source.upload_rate)
        return here + on_bus * (self.source.upload_rate / self.limits.upload_rate - 1)
