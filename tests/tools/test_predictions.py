"""What the tools predict, held against what an H100 then did."""

import statistics

import pytest

from breakeven.answers.calls import H100_QUEUE
from manual.predictions import (
    CALLED,
    RECORDED,
    fitted_queue,
    launch_intervals,
    many_calls,
    times_the_best_case,
)


def test_the_queue_is_the_one_that_the_runs_give():
    assert H100_QUEUE.hidden == fitted_queue(CALLED).hidden
    intervals = launch_intervals()
    assert H100_QUEUE.least == pytest.approx(statistics.median(intervals), rel=0.05)
    assert all(one == pytest.approx(H100_QUEUE.least, rel=0.15) for one in intervals)


@pytest.mark.parametrize("workload", CALLED)
@pytest.mark.parametrize("held_out", [False, True], ids=["as_shipped", "fitted_to_the_others"])
def test_many_calls_between_the_transfers(workload, held_out):
    found = many_calls(workload, fitted_queue(set(CALLED) - {workload}) if held_out else H100_QUEUE)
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
