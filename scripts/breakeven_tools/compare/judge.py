"""A verdict for each row that passed in both runs.

A change is real when it exceeds a margin, which is the larger of two measures of noise. One is the row's own.
The other is how much its peers scatter between the two runs, since a row can be quiet within each run and
still move from one start of the program to the next. A shift that the peers all share is no scatter.
"""

import math
import statistics
from dataclasses import dataclass
from enum import StrEnum

from breakeven_tools.rows import Row, is_bound, joint_noise
from breakeven_tools.text import one_line

LEAST_MARGIN = 0.02
LAUNCH_SCATTER_NS = 300  # from one start of the program to the next
MOST_LAUNCH_SCATTER = 0.08  # that, as a share of the shortest real row
LARGEST_CHANGE_OF_SAME = 0.05
WIDEST_MARGIN_OF_SAME = 0.1
UNKNOWN_NOISE = 0.1  # of a row with fewer than five samples and no repetitions
NOISES_IN_MARGIN = 2
LEAST_PEERS = 5
DEVIATIONS_IN_MARGIN = 6  # median absolute deviations: four standard deviations of a normal scatter
STEADY_DEVIATION = 0.0125
LEAST_TAIL_ON_HOST = 2
# Real changes to many rows scatter too, so there is a limit to what scatter excuses.
MOST_SCATTER = math.log(2)
MOST_SCATTER_ON_GPU = math.log(1.2)
U_TEST_REPETITIONS = 9
SIGNIFICANCE = 0.05


class Verdict(StrEnum):
    SLOWER = "slower"
    FASTER = "faster"
    NOISY = "too noisy to tell"
    SAME = "same"


@dataclass(frozen=True)
class Judgement:
    old: Row
    new: Row
    margin: float  # on the logarithm of the ratio, so that faster and slower are judged alike
    p_value: float | None

    @property
    def change(self) -> float:
        return self.new.ns / self.old.ns - 1

    @property
    def verdict(self) -> Verdict:
        if abs(_shift(self.old, self.new)) <= self.margin:
            same = abs(self.change) <= LARGEST_CHANGE_OF_SAME and self.margin <= math.log1p(
                WIDEST_MARGIN_OF_SAME
            )
            return Verdict.SAME if same else Verdict.NOISY
        if self.p_value is not None and self.p_value >= SIGNIFICANCE:
            return Verdict.NOISY
        return Verdict.SLOWER if self.change > 0 else Verdict.FASTER

    @property
    def of_machine(self) -> bool:
        return bool(self.new.key and self.new.key.of_machine)

    def regressed(self, limit: float) -> bool:
        """The limit/, setup/ and bound_ rows are yardsticks, not code that anyone runs for its result."""
        yardstick = self.of_machine or bool(self.new.key and is_bound(self.new.key.variant))
        return self.verdict == Verdict.SLOWER and self.change > limit and not yardstick


def _shift(old: Row, new: Row) -> float:
    return math.log(new.ns) - math.log(old.ns)


def _family(row: Row) -> tuple[str, str]:
    """The row's kind (cpu, gpu, e2e and so on), and the code that it runs at whatever size."""
    if not row.key or row.key.of_machine:
        return "", row.name.split("/")[0]
    return row.key.variant.split("_")[0], f"{row.key.workload}/{row.key.variant}"


def _scatter(family: tuple[str, str], shifts: dict[tuple[str, str], list[float]]) -> float:
    """Peers are of the same kind, which a busy host disturbs alike, and run other code."""
    peers = [
        shift for other in shifts if other[0] == family[0] and other != family for shift in shifts[other]
    ]
    if len(peers) < LEAST_PEERS:
        return 0
    middle = statistics.median(peers)
    deviation = statistics.median(abs(shift - middle) for shift in peers)
    least_tail, most = (1, MOST_SCATTER_ON_GPU) if family[0] == "gpu" else (LEAST_TAIL_ON_HOST, MOST_SCATTER)
    # The worst rows stray further than the typical one suggests, above all on a busy host.
    long_tail = max(least_tail, deviation / STEADY_DEVIATION)
    return min(most, DEVIATIONS_IN_MARGIN * deviation * long_tail)


def _least_margin(old: Row, new: Row) -> float:
    launch = min(LAUNCH_SCATTER_NS / min(old.ns, new.ns), MOST_LAUNCH_SCATTER)
    return max(LEAST_MARGIN, math.log1p(launch) if _family(new)[0] == "gpu" else 0)


def judge(pairs: list[tuple[Row, Row]], p_values: dict[str, float]) -> list[Judgement]:
    shifts: dict[tuple[str, str], list[float]] = {}
    for old, new in pairs:
        shifts.setdefault(_family(new), []).append(_shift(old, new))
    scatter = {family: _scatter(family, shifts) for family in shifts}
    judgements = []
    for old, new in pairs:
        own = math.log1p(NOISES_IN_MARGIN * joint_noise(old, new, UNKNOWN_NOISE))
        tested = min(len(old.times), len(new.times)) >= U_TEST_REPETITIONS
        p_value = p_values.get(one_line(new.name)) if tested else None
        margin = max(_least_margin(old, new), own, scatter[_family(new)])
        judgements.append(Judgement(old, new, margin, p_value))
    return judgements
