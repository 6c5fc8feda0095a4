"""Judges each row of two saved runs, against its own noise and against the scatter of its peers."""

import math
from dataclasses import replace

from breakeven.comparing.judgement import (
    Judgement,
    Pair,
    by_each_clock,
    least_tolerance,
    scatter_share,
    shift_of,
)
from breakeven.comparing.scatter import allowing_for_scatter, median_deviation
from breakeven.keys import Kind
from breakeven.rows import Row, joint_noise
from breakeven.runs import Run

UNKNOWN_NOISE = 0.1  # of a row with fewer than five samples and no repetitions
NOISES_IN_MARGIN = 2
STEADY_DEVIATION = 0.0125
LEAST_TAIL_ON_HOST = 2
# With no gate, a step that is long enough to hold a launch moves with the host, however quiet its samples.
SHORTEST_LAUNCH_NS = 3000
SCATTER_OF_LAUNCH_NS = 700
# What a caller waits drifts by this time, or by this share of a shorter wait, between two saved runs.
DRIFT_OF_WAIT = (1500, 0.15)
U_TEST_REPETITIONS = 9
SIGNIFICANCE = 0.05


def own_tolerance(old: Row, new: Row) -> float:
    step_ns = min(old.ns, new.ns) / new.steps
    launches = old.counters.get("gated") == 0 and step_ns >= SHORTEST_LAUNCH_NS
    noise = NOISES_IN_MARGIN * joint_noise(old, new, UNKNOWN_NOISE)
    drift = scatter_share(DRIFT_OF_WAIT, old, new) if new.waited else 0
    return math.log1p(max(noise, drift, SCATTER_OF_LAUNCH_NS / step_ns if launches else 0))


def _long_tail(deviation: float, kind: Kind) -> float:
    """The worst rows stray further than the typical one suggests, above all on a busy host."""
    return max(1 if kind == Kind.GPU else LEAST_TAIL_ON_HOST, deviation / STEADY_DEVIATION)


def _differ(old: Row, new: Row) -> bool:
    """By the U test, if there are repetitions enough for it."""
    if min(len(old.times), len(new.times)) < U_TEST_REPETITIONS:
        return True
    from scipy.stats import mannwhitneyu  # it takes longer to load than most comparisons take

    return bool(mannwhitneyu(old.times, new.times).pvalue < SIGNIFICANCE)


def judge_rows(pairs: list[Pair]) -> list[Judgement]:
    """A row is judged by each of its clocks."""
    alone = [
        Judgement(pair[1].name, [pair], shift_of(*pair), max(least_tolerance(*pair), own_tolerance(*pair)))
        for rows in pairs
        for pair in by_each_clock(*rows)
    ]
    return [
        replace(one, significant=abs(one.change) <= one.margin or _differ(*one.pairs[0]))
        for one in allowing_for_scatter(alone, median_deviation, _long_tail)
    ]


def pairs_of(old: Run, new: Run) -> list[Pair]:
    passed = {row.name: row for row in new.passed()}
    return [(row, passed[row.name]) for row in old.passed() if row.name in passed]
