"""Measures a pipeline: every stage at each size, and then the whole chain as the planner places it."""

import time
from collections.abc import Callable, Iterable
from dataclasses import replace

from breakeven.estimate.choice import Choice
from breakeven.keys import Key, Kind
from breakeven.merge import merged
from breakeven.notices import Concern, Notice
from breakeven.pipelines.part import PLACEMENT_AXIS
from breakeven.pipelines.plans import plans_of, subject_of, word_of
from breakeven.program import LIMIT_ROWS, Program, Settings
from breakeven.runs import Run
from breakeven.searching.gpu_side import SECONDS_FOR_LIMITS, START_ROWS

STAGES_SHARE = 0.75  # of the time limit
MOST_CHAIN_ROUNDS = 2  # the favourite, and then its rivals, or the CPU if it has failed


def measure_pipeline(
    program: Program,
    whole: Key,
    sizes: Iterable[int],
    choice: Choice,
    seconds: float | None = None,
    tell: Callable[[Notice], object] = lambda notice: None,
) -> list[Run]:
    """`whole` is any row of the whole chain. A GPU here is used only if `choice` names none."""
    start = time.monotonic()
    settings = Settings(sorted(sizes), types=[whole.type], limits=False)
    stages = {
        name: key
        for name, key in program.list_rows(settings).rows.items()
        if key.part and key.part.stage and key.part.pipeline == whole.workload
        if key.kind == Kind.CPU or (not choice.profiles and key.variant != "e2e_page_locked")
    }
    runs: list[Run] = []
    warnings: list[str] = []

    def measure(what: str, settings: Settings, share: float) -> None:
        left = seconds and start + share * seconds - time.monotonic()
        if left is not None and left <= 0:
            return warnings.append(str(Concern.NO_TIME(what)))
        tell(Concern.MEASURING(whole.workload, whole.type, what))
        if (run := program.measure(settings, left)).context:
            runs.append(run)

    if not choice.profiles:
        unported = any(key.part and key.part.unported for key in stages.values())
        runs.append(program.measure(LIMIT_ROWS if unported else START_ROWS, SECONDS_FOR_LIMITS))
    # Size by size, so that the time limit cuts off sizes and not stages.
    for n in sorted({key.n for key in stages.values()}):
        rows = [name for name, key in stages.items() if key.n == n]
        measure(f"the stages at n={n:,}", replace(settings, rows=rows), STAGES_SHARE)
    for _ in range(MOST_CHAIN_ROUNDS):
        if runs and (chains := _chains_to_run(program, settings, merged(runs), choice)).rows:
            measure("the whole chain", chains, 1)
    return [
        replace(r, context=r.context | {"breakeven_warnings": r.program_warnings() + warnings}) for r in runs
    ]


def _chains_to_run(program: Program, settings: Settings, run: Run, choice: Choice) -> Settings:
    wanted = {
        ((plan.name, plan.type, plan.problem), one.n, timed.schedule.word)
        for plan in plans_of(run, choice)
        for one in plan.placements
        for timed in one.contenders
    }
    if words := sorted({word for _, _, word in wanted if "g" in word}):
        settings = replace(settings, axes={PLACEMENT_AXIS: words})
    rows = [
        name
        for name, key in program.list_rows(settings).rows.items()
        if (subject_of(key), key.n, word_of(key)) in wanted and name not in run.keys
    ]
    return replace(settings, rows=rows)
