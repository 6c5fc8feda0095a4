"""The fastest placement of a chain of stages, as a shortest path.

All that the later stages need to know of the earlier ones is which arrays are on the GPU. So the work is
linear in the stages, though it grows quickly with the number of arrays that are kept for later at one time.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum

from breakeven.grouping import grouped
from breakeven.pipelines.part import Part

HOST = ""


class Work(StrEnum):
    CPU = "on the CPU"
    GPU = "on the GPU"
    UPLOAD = "upload"
    DOWNLOAD = "download"


@dataclass(frozen=True)
class Option:
    """One place for a stage, and its times there. Data passes between two libraries through the host."""

    place: str  # HOST or a library
    ns: float
    uploads: Mapping[str, float] = field(default_factory=dict)  # of each array that it reads
    downloads: Mapping[str, float] = field(default_factory=dict)  # of each that it writes
    estimated: bool = False


@dataclass(frozen=True)
class Step:
    part: Part
    options: Sequence[Option]  # the host comes first, and wins a tie


@dataclass(frozen=True)
class Span:
    work: Work
    stage: str
    ns: float
    estimated: bool = False


@dataclass(frozen=True)
class Schedule:
    spans: list[Span]

    @property
    def ns(self) -> float:
        return sum(span.ns for span in self.spans)

    @property
    def on_gpu(self) -> list[str]:
        return [span.stage for span in self.spans if span.work == Work.GPU]

    @property
    def estimated(self) -> bool:
        return any(span.estimated for span in self.spans)

    @property
    def word(self) -> str:
        """As the whole chain's row has it."""
        return "".join({Work.CPU: "c", Work.GPU: "g"}.get(span.work, "") for span in self.spans)


# The arrays on the GPU, by name and library. One that the host lacks comes with its download.
_Held = frozenset[tuple[tuple[str, str], Span | None]]


@dataclass(frozen=True)
class _Move:
    before: _Held
    place: str
    schedule: Schedule
    after: _Held


def _move(before: _Held, part: Part, option: Option, needed_later: set[str]) -> _Move:
    """An array is copied only when a stage reads it where it is not, or when it is a result."""
    held, place = dict(before), option.place
    spans: list[Span] = []

    def to_host(array: str) -> None:
        for key, download in held.items():
            if key[0] == array and download:
                spans.append(download)
                held[key] = None

    def span(work: Work, ns: float) -> Span:
        return Span(work, part.stage, ns, option.estimated)

    for array in part.reads:
        if (array, place) not in held:
            to_host(array)
            if place != HOST:
                spans.append(span(Work.UPLOAD, option.uploads[array]))
                held[array, place] = None
    spans.append(span(Work.CPU if place == HOST else Work.GPU, option.ns))
    held = {key: download for key, download in held.items() if key[0] not in part.writes}
    held |= {(array, place): span(Work.DOWNLOAD, ns) for array, ns in option.downloads.items()}
    for array in part.results:
        to_host(array)
    after = frozenset(item for item in held.items() if item[0][0] in needed_later)
    return _Move(before, place, Schedule(spans), after)


def _moves(steps: Sequence[Step]) -> list[list[_Move]]:
    """For each stage, every option from every state that the stages before it can leave."""
    needed: list[set[str]] = [set()]
    for step in reversed(steps):
        needed.append(needed[-1].difference(step.part.writes).union(step.part.reads))
    needed.pop()
    layers: list[list[_Move]] = []
    states: dict[_Held, None] = {frozenset(): None}
    for step, later in zip(steps, reversed(needed), strict=True):
        layers.append([_move(held, step.part, option, later) for held in states for option in step.options])
        states = dict.fromkeys(move.after for move in layers[-1])
    return layers


def _least(ways: list[tuple[_Held, float]]) -> dict[_Held, float]:
    least: dict[_Held, float] = {}
    for state, ns in ways:
        least[state] = min(ns, least.get(state, math.inf))
    return least


def fastest(steps: Sequence[Step]) -> tuple[Schedule, dict[tuple[str, str], float]]:
    """And for each stage and place, the time that would be lost if that stage had to run there."""
    layers = _moves(steps)
    to_go: list[dict[_Held, float]] = [{frozenset(): 0}]
    for moves in reversed(layers):
        to_go.append(_least([(move.before, move.schedule.ns + to_go[-1][move.after]) for move in moves]))
    to_go.pop()
    state: _Held = frozenset()
    so_far = {state: 0.0}
    spans: list[Span] = []
    losses = {}
    for step, moves, rest in zip(steps, layers, reversed(to_go), strict=True):
        through = [(so_far[move.before] + move.schedule.ns + rest[move.after], move) for move in moves]
        best_ns = min(ns for ns, _ in through)
        for option in step.options:
            there = min(ns for ns, move in through if move.place == option.place)
            losses[step.part.stage, option.place] = there - best_ns
        _, chosen = min((way for way in through if way[1].before == state), key=lambda way: way[0])
        spans += chosen.schedule.spans
        state = chosen.after
        so_far = _least([(move.after, so_far[move.before] + move.schedule.ns) for move in moves])
    return Schedule(spans), losses


def runners_up(steps: Sequence[Step], count: int) -> list[Schedule]:
    """The quickest few of the placements that are the fastest with one stage moved, the second best first."""

    def held_to(stage: str, place: str) -> list[Step]:
        return [
            replace(step, options=[o for o in step.options if step.part.stage != stage or o.place == place])
            for step in steps
        ]

    # Stages that move together lose the same time.
    moves = {round(loss): move for move, loss in fastest(steps)[1].items() if round(loss) > 0}
    return [fastest(held_to(*moves[loss]))[0] for loss in sorted(moves)[:count]]


def leaders(alternatives: Sequence[Sequence[Step]], rivals: int) -> list[Schedule]:
    """The fastest placement under any of several sets of costs, and then so many of its rivals."""
    found = [one for steps in alternatives for one in (fastest(steps)[0], *runners_up(steps, rivals))]
    by_word = grouped((one.word, one) for one in sorted(found, key=lambda one: one.ns))
    return [each[0] for each in by_word.values()][: 1 + rivals]
