"""The answers for a run's pipelines: a placement at each size, on each GPU."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

from breakeven import machine
from breakeven.answers.caveats import caveats
from breakeven.estimate.choice import Choice
from breakeven.estimate.profile import profile_of
from breakeven.grouping import grouped
from breakeven.keys import Axes, Json, Key, Kind, Subject, axes_text
from breakeven.notices import Concern, Notice
from breakeven.pipelines.part import PLACEMENT_AXIS
from breakeven.pipelines.planner import HOST, Option, Schedule, Step, fastest, leaders
from breakeven.pipelines.stages import Costs, StageRows
from breakeven.rows import Row
from breakeven.runs import Run
from breakeven.series import Basis, Prices, series_of
from breakeven.text import listed

MOST_CONTENDERS = 3


@dataclass(frozen=True)
class Timed:
    schedule: Schedule
    measured_ns: float | None  # of the whole chain

    def as_json(self) -> Json:
        return {
            "on_gpu": self.schedule.on_gpu,
            "predicted_ns": self.schedule.ns,
            "measured_ns": self.measured_ns,
        }


@dataclass(frozen=True)
class Placement:
    n: int
    steps: list[Step]
    all_cpu: Timed
    best: Timed
    today: Timed  # the best that needs no estimate
    contenders: list[Timed]  # the placements that are worth running whole
    port_next: list[tuple[str, float]]

    @property
    def all_cpu_ns(self) -> float:
        """Where the CPU was run whole and lost, it is the measured time that explains why."""
        if self.today.schedule.on_gpu and self.all_cpu.measured_ns:
            return self.all_cpu.measured_ns
        return self.all_cpu.schedule.ns


@dataclass(frozen=True)
class Plan:
    name: str
    type: str
    problem: Axes
    gpu: str
    measured: bool  # that GPU ran the stages' own code
    prices: Prices | None
    placements: list[Placement]
    notices: list[Notice]
    gpu_start_ns: float | None

    @property
    def title(self) -> str:
        subject = ", ".join(filter(None, [f"{self.name} {self.type}", axes_text(self.problem)]))
        return subject if self.measured else f"{subject} on {self.gpu} ({Basis.BEST_CASE})"

    @property
    def cheaper_from_n(self) -> int | None:
        """The first size from which on it uses the GPU, and a call costs less on that machine."""
        found = None
        for one in reversed(self.placements):
            schedule, prices = one.best.schedule, self.prices
            if not (prices and schedule.on_gpu and schedule.ns * prices.gpu < one.all_cpu_ns * prices.cpu):
                break
            found = one.n
        return found

    def as_json(self) -> list[Json]:
        shared = {"pipeline": self.name, "type": self.type, "axes": dict(self.problem), "gpu": self.gpu}
        return [
            {"n": one.n, **one.best.as_json(), "all_cpu_ns": one.all_cpu_ns, "port_next": one.port_next}
            | {"best_case": one.best.schedule.estimated or not self.measured, "today": one.today.as_json()}
            | {"cheaper_from_n": self.cheaper_from_n, **shared}
            for one in self.placements
        ]


def subject_of(key: Key) -> Subject:
    """It is equal for all the rows of one pipeline."""
    return (key.part.pipeline, key.part.type or key.type, key.problem) if key.part else key.subject


def word_of(key: Key) -> str | None:
    """The placement that a row of a whole chain runs."""
    if not key.part or key.part.stage:
        return None
    return "c" * key.part.stages if key.kind == Kind.CPU else str(dict(key.tuning).get(PLACEMENT_AXIS))


def plans_of(run: Run, choice: Choice) -> list[Plan]:
    """One for each pipeline and GPU. A pipeline gets none unless all its stages have rows."""
    found = grouped(
        (subject_of(key), StageRows(key.part, series))
        for series in series_of(run, in_pipelines=True)
        if (key := series.rows()[0].key) and key.part and key.part.stage
    )
    chains = grouped(
        (subject_of(key), ((key.n, word), row))
        for row in run.rows.values()
        if (key := row.key) and (word := word_of(key))
    )
    wait_ns = (run.limit("gpu_launch", "call_ns") or 0) - (run.empty_kernel_ns() or 0)
    threads = machine.quantity(run, "threads") or 1
    plans = []
    for subject, stages in found.items():
        stages.sort(key=lambda one: one.part.position)
        if any(one.part.position != i or one.part.stages != len(stages) for i, one in enumerate(stages)):
            continue
        ran_on_gpu = any(row.kind == Kind.GPU for one in stages for row in one.series.rows())
        profiles = [] if choice.gives_way and ran_on_gpu else choice.profiles
        here = Costs(stages, profile_of(run), True, threads, wait_ns)
        for costs in [Costs(stages, one, False, threads) for one in profiles] or [here]:
            gpu = str(run.setting("gpu") or "") if costs.measured else costs.profile.label
            whole = dict(chains.get(subject, []))
            placements = [one for case in stages[0].series.cases if (one := _placement(costs, case.n, whole))]
            notices, prices, start_ns = _notices(costs, whole), choice.prices_of(gpu), costs.profile.start_ns
            plans.append(Plan(*subject, gpu, costs.measured, prices, placements, notices, start_ns))
    return [plan for plan in plans if plan.placements]


def _only(keeps: Callable[[Option], bool], every: list[list[Step]]) -> list[list[Step]]:
    return [[replace(step, options=list(filter(keeps, step.options))) for step in steps] for steps in every]


def _placement(costs: Costs, n: int, whole: dict[tuple[int, str], Row]) -> Placement | None:
    if not (every := costs.steps_by_threads(n)):
        return None
    on_cpu = [fastest(steps)[0] for steps in _only(lambda option: option.place == HOST, every)]
    all_cpu, steps = min(zip(on_cpu, every, strict=True), key=lambda found: found[0].ns)
    best, losses = min(map(fastest, every), key=lambda found: found[0].ns)

    def timed(schedule: Schedule) -> Timed:
        row = whole.get((n, schedule.word))
        return Timed(schedule, row.ns if row and not row.error else None)

    favourite, *rivals = leaders(_only(lambda option: not option.estimated, every), MOST_CONTENDERS)
    failed = _failed(whole)
    today = timed(all_cpu if favourite.word in failed else favourite)
    contenders = [today]
    # Predictions tend to be too short, so any placement that is predicted to beat a measured one may do so.
    if today.measured_ns and favourite.word not in failed:
        contenders += [timed(one) for one in rivals if one.word not in failed and one.ns < today.measured_ns]
        today = min(contenders, key=lambda one: one.measured_ns or math.inf)

    # A port saves the most when all the other stages are ported too.
    savings = [(one.part.stage, losses[one.part.stage, HOST]) for one in costs.stages if one.part.unported]
    port_next = sorted(savings, key=lambda one: -one[1])
    return Placement(
        n, steps, timed(all_cpu), Timed(best, None) if best.estimated else today, today, contenders, port_next
    )


def _failed(whole: dict[tuple[int, str], Row]) -> list[str]:
    return list(dict.fromkeys(word for (_, word), row in whole.items() if row.error and "g" in word))


def _notices(costs: Costs, whole: dict[tuple[int, str], Row]) -> list[Notice]:
    stages, estimates = costs.stages, costs.best_cases
    notices = [Concern.BEST_STAGES(costs.profile.name)] if any(s.origin for s in estimates.values()) else []
    concerned = grouped(
        (Concern.FREE_BUS() if caveat.kind == Concern.NO_BUS_RATE else caveat, one.part.stage)
        for one in stages
        for caveat in caveats(estimates.get(one.part.stage, one.series))
        if caveat.kind != Concern.OVERRULED  # which is of crossings
    )
    notices += [
        caveat if len(names) == len(stages) else Concern.OF_STAGES(listed(names), caveat)
        for caveat, names in concerned.items()
    ]
    for one in stages:
        if not one.part.cpu_only and not one.may_move:
            notices.append(Concern.STAGE_FAILED(one.part.stage))
        elif one.part.unported and one.part.stage not in estimates:
            notices.append(Concern.NO_LIMITS(one.part.stage))
    if any(not row.error and row.counters.get("verified") == 0 for row in whole.values()):
        notices.append(Concern.OF_STAGES("the whole chain", Concern.UNCHECKED()))
    return notices + list(map(Concern.PLACEMENT_FAILED, _failed(whole)))
