"""A change in time, the margin within which it may be noise, and the verdict that follows from the two."""

import math
from dataclasses import dataclass
from enum import StrEnum

from breakeven.grouping import grouped
from breakeven.keys import Kind
from breakeven.rows import Row

LEAST_MARGIN = 0.02
LARGEST_CHANGE_OF_SAME = 0.05
WIDEST_MARGIN_OF_SAME = 0.1
# From one start of a program to the next a launch moves by this time, or by this share of a shorter row.
LAUNCH_SCATTER = (300, 0.08)
WAITED_LAUNCH_SCATTER = (1000, 0.1)

Pair = tuple[Row, Row]  # one row, in the old run and in the new


class Verdict(StrEnum):
    SLOWER = "slower"
    FASTER = "faster"
    NOISY = "too noisy to tell"
    SAME = "same"


@dataclass(frozen=True)
class Judgement:
    """Of one row, or of a variant across its sizes.

    A shift is the logarithm of the new time over the old, so that faster and slower are judged alike.
    """

    name: str
    pairs: list[Pair]
    shift: float
    tolerance: float  # the largest shift that may be noise
    significant: bool = True  # False where a statistical test finds no difference

    @property
    def change(self) -> float:
        return math.expm1(self.shift)

    @property
    def margin(self) -> float:
        """The tolerance as a change in this one's direction: 25% slower is as far as 20% faster."""
        return abs(math.expm1(math.copysign(self.tolerance, self.shift)))

    @property
    def verdict(self) -> Verdict:
        if abs(self.change) <= self.margin:
            close = abs(self.change) <= LARGEST_CHANGE_OF_SAME
            return Verdict.SAME if close and round(self.margin, 3) <= WIDEST_MARGIN_OF_SAME else Verdict.NOISY
        if not self.significant:
            return Verdict.NOISY
        return Verdict.SLOWER if self.change > 0 else Verdict.FASTER

    @property
    def kind(self) -> Kind:
        return self.pairs[0][1].kind

    @property
    def waited(self) -> bool:
        """It is of what the caller waits for a gpu_ row, and not of the device's time."""
        return self.pairs[0][1].waited

    @property
    def is_yardstick(self) -> bool:
        """The limit/, setup/ and bound_ rows are not code that anyone runs for its result."""
        return self.kind in (Kind.MACHINE, Kind.BOUND)


def shift_of(old: Row, new: Row) -> float:
    return math.log(new.ns) - math.log(old.ns)


def scatter_share(scatter: tuple[int, float], old: Row, new: Row) -> float:
    """A scatter is a time, and the largest share of a row that it may come to."""
    ns, share = scatter
    return min(ns / min(old.ns, new.ns), share)


def least_tolerance(old: Row, new: Row) -> float:
    scatter = WAITED_LAUNCH_SCATTER if new.waited else LAUNCH_SCATTER
    return math.log1p(max(LEAST_MARGIN, scatter_share(scatter, old, new) if new.kind == Kind.GPU else 0))


def by_each_clock(old: Row, new: Row) -> list[Pair]:
    """Work on the host can make a caller wait longer for a kernel whose own time is the same."""
    before, after = old.as_waited(), new.as_waited()
    return [(old, new), (before, after)] if before and after else [(old, new)]


def worst_of_each(judgements: list[Judgement]) -> list[Judgement]:
    """By the first clock, unless another shows more of a slow-down."""

    def gravity(one: Judgement) -> tuple[bool, float]:
        slower = one.verdict == Verdict.SLOWER
        return slower, one.change if slower or one.change > LARGEST_CHANGE_OF_SAME else 0

    return [max(each, key=gravity) for each in grouped((one.name, one) for one in judgements).values()]
