"""What the tools predict, held against what an H100 then did."""

import pytest

from manual.predictions import RECORDED, many_calls, times_the_best_case


@pytest.mark.parametrize("workload", ["add", "gemm", "spmv"])
def test_many_calls_between_the_transfers(workload):
    found = many_calls(workload)
    assert len(found) >= 5
    for one in found:
        assert all(ratio == pytest.approx(1, rel=0.25) for ratio in one.ratios)
        assert one.predicted.calls_to_repay() == pytest.approx(one.measured.calls_to_repay(), rel=0.25)


@pytest.mark.parametrize(
    "path",
    [*sorted(RECORDED.glob("examples/*.json")), *sorted(RECORDED.glob("calls/*-1.json"))],
    ids=lambda p: p.stem,
)
def test_no_example_beats_its_best_case(path):
    shares = times_the_best_case(path)
    assert len(shares) >= 10 and min(shares) >= 0.9
