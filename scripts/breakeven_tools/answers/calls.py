"""Many calls on data that stays on the GPU: after how many are the transfers repaid, and the GPU's start?"""

import math
from dataclasses import dataclass

from breakeven_tools.series import Series
from breakeven_tools.sides import RESIDENT, TRANSFERS, strongest_cpu


@dataclass(frozen=True)
class CallCosts:
    """The costs at one size. Further calls are queued without waiting, so each adds only its device time."""

    n: int
    cpu_ns: float
    first_call_ns: float  # with the upload and the download
    further_call_ns: float

    def speedup(self, calls: float, start_ns: float = 0) -> float:
        return calls * self.cpu_ns / (start_ns + self.first_call_ns + (calls - 1) * self.further_call_ns)

    def calls_to_repay(self, start_ns: float = 0) -> int | None:
        """The fewest calls with which the GPU finishes first, or None if no number of them will do."""
        behind, gain = start_ns + self.first_call_ns - self.cpu_ns, self.cpu_ns - self.further_call_ns
        if behind <= 0:
            return 1
        return 1 + math.ceil(behind / gain) if gain > 0 else None


def call_costs(series: Series) -> list[CallCosts]:
    """Against all cores, at each size that has a CPU row and both GPU sides."""
    cpu = strongest_cpu(series)
    return [
        CallCosts(case.n, cpu_ns, first_ns, min(row.ns for _, row in resident))
        for case in ([] if series.over_steps else series.deciding_cases())
        if (cpu_ns := cpu.ns(case))
        and (first_ns := TRANSFERS.ns(case))
        and (resident := RESIDENT.times(case))
    ]
