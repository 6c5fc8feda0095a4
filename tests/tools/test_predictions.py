"""What the tools predict, held against what an H100 then did."""

from dataclasses import replace

import pytest
from tool_support import DATA

from breakeven_tools.answers.calls import call_costs
from breakeven_tools.estimate.models import BestCase
from breakeven_tools.keys import Kind
from breakeven_tools.limits import limits_of
from breakeven_tools.runs import load
from breakeven_tools.series import series_of
from breakeven_tools.sides import RESIDENT, TRANSFERS

RECORDED = DATA / "h100"
CALLS = (8, 64, 1024)


@pytest.mark.parametrize("workload", ["add", "gemm", "spmv"])
def test_many_calls_between_the_transfers(workload):
    (series,) = series_of(load(RECORDED / "calls" / f"{workload}-1.json"))
    runs = {calls: load(RECORDED / "calls" / f"{workload}-{calls}.json") for calls in CALLS}
    assert len(call_costs(series)) >= 5
    for case, costs in zip(series.cases, call_costs(series), strict=True):
        real = {calls: next(r for r in run.passed() if r.key.n == case.n) for calls, run in runs.items()}
        device_ns = {row.setting: row.ns for row in case.every_row if row.kind == Kind.GPU}
        for calls, row in real.items():
            # The prediction is for the best variant, and once the program wrapped a far slower one.
            if device_ns[row.around] < 2 * min(device_ns.values()):
                assert costs.resident_ns(calls) == pytest.approx(row.ns, rel=0.25)
        further_ns = (real[1024].ns - real[8].ns) / (1024 - 8)
        seen = replace(costs, first_call_ns=real[8].ns - 7 * further_ns, further_call_ns=further_ns)
        assert costs.calls_to_repay() == pytest.approx(seen.calls_to_repay(), rel=0.25)


@pytest.mark.parametrize(
    "path",
    [*sorted(RECORDED.glob("examples/*.json")), *sorted(RECORDED.glob("calls/*-1.json"))],
    ids=lambda p: p.stem,
)
def test_no_example_beats_its_best_case(path):
    run = load(path)
    limits = limits_of(load(RECORDED / "calls" / "add-1.json"))
    limits = replace(limits, launch_ns=run.limit("gpu_launch", "call_ns"))
    sides = {Kind.GPU: RESIDENT, Kind.TRANSFER: TRANSFERS}
    shares = [
        row.call_ns / BestCase(limits, series.type).predict(sides[row.kind], case).ns
        for series in series_of(run)
        for case in series.cases
        for row in case.every_row
        if row.kind in sides
    ]
    assert len(shares) >= 10 and min(shares) >= 0.9
