"""What the tools predict, beside what an H100 then did. The tests bound the difference."""

import math
import statistics
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from breakeven.answers.calls import H100_QUEUE, CallCosts, Queue, call_costs
from breakeven.estimate.models import BestCase
from breakeven.keys import Kind
from breakeven.limits import limits_of
from breakeven.runs import Run, load
from breakeven.series import series_of
from breakeven.sides import RESIDENT, TRANSFERS
from manual import published

RECORDED = published.ROOT / "tests/tools/data/h100"
CALLS = (8, 64, 1024)
CALLED = ("add", "gemm", "spmv")
LAUNCH_BOUND = 4096  # cells


@dataclass(frozen=True)
class ManyCalls:
    """At one size."""

    device_ns: float  # of a lone call
    empty_ns: float
    predicted: CallCosts
    measured: CallCosts
    ratios: list[float]  # of the predicted time to the measured one, for each number of calls


def many_calls(workload: str, queue: Queue = H100_QUEUE) -> list[ManyCalls]:
    (series,) = series_of(load(RECORDED / f"calls/{workload}-1.json"))
    runs = {calls: load(RECORDED / f"calls/{workload}-{calls}.json").passed() for calls in CALLS}
    found = []
    for case, costs in zip(series.cases, call_costs(series, queue), strict=True):
        real = {calls: next(r for r in rows if r.key and r.key.n == case.n) for calls, rows in runs.items()}
        device_ns = {row.setting: row.ns for row in case.every_row if row.kind == Kind.GPU}
        # The prediction is for the best variant, and once the program wrapped a far slower one.
        fair = {k: row for k, row in real.items() if device_ns[row.around] < 2 * min(device_ns.values())}
        further_ns = (real[1024].ns - real[8].ns) / (1024 - 8)
        seen = replace(costs, first_call_ns=real[8].ns - 7 * further_ns, further_call_ns=further_ns)
        ratios = [costs.resident_ns(k) / row.ns for k, row in fair.items()]
        found.append(ManyCalls(min(device_ns.values()), series.empty_kernel_ns or 0, costs, seen, ratios))
    return found


def launch_intervals() -> list[float]:
    """In empty kernels' times: a step of the stencils whose pace the host's launches set, in each run."""

    def interval(suite: Run) -> float:
        rows = [(key, row) for key, row in suite.workload_rows() if key.variant == "gpu_launch"]
        steps_ns = [row.ns / key.steps for key, row in rows if key.steps and key.n <= LAUNCH_BOUND]
        return statistics.median(steps_ns) / (suite.empty_kernel_ns() or math.nan)

    earlier = map(load, sorted(RECORDED.parent.glob("release-1.0/h100/suite*.json")))
    return list(map(interval, [published.run("h100"), published.run("h200"), *earlier]))


def fitted_queue(workloads: Iterable[str]) -> Queue:
    """The overlap is fitted in tenths, by least squares on the logarithm of a further call's time."""
    found = [one for workload in workloads for one in many_calls(workload)]

    def error(queue: Queue) -> float:
        ratios = [queue.call_ns(one.device_ns, one.empty_ns) / one.measured.further_call_ns for one in found]
        return sum(math.log(ratio) ** 2 for ratio in ratios)

    least = statistics.median(launch_intervals())
    return min((Queue(least, tenths / 10) for tenths in range(11)), key=error)


def times_the_best_case(path: Path) -> list[float]:
    """The time of each GPU and transfer row in a run, over that of a perfect kernel."""
    run = load(path)
    limits, launch_ns = limits_of(load(RECORDED / "calls/add-1.json")), run.limit("gpu_launch", "call_ns")
    assert limits and launch_ns
    sides = {Kind.GPU: RESIDENT, Kind.TRANSFER: TRANSFERS}
    ratios = []
    for series in series_of(run):
        model = BestCase(replace(limits, launch_ns=launch_ns), series.type)
        for case in series.cases:
            for row in case.every_row:
                if row.kind in sides:
                    best = model.predict(sides[row.kind], case)
                    assert best
                    ratios.append(row.call_ns / best.ns)
    return ratios
